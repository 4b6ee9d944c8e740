# mypy: ignore-errors
"""The probe for unittest and the runners that are built on it, such as Django's."""

import os
import re
import sys
import traceback
from time import perf_counter

import _earned_errors as errors
import _earned_report as reporting
import _earned_trace

_FIXTURES = {"setUp", "asyncSetUp", "tearDown", "asyncTearDown", "_pre_setup", "doCleanups"}
_SET_UPS = {"setUp", "asyncSetUp", "_pre_setup", "setUpClass", "setUpModule"}
_SHARED_FIXTURE = re.compile(r"(\w+) \((.+)\)")


class _Session:
    """From the first sign of a runner to the end of its run."""

    current = None

    @classmethod
    def around(cls, work):
        report = reporting.claim("unittest")
        if not report:
            return work()
        session = cls.current = cls(report)
        try:
            return work()
        except Exception as error:
            if not session.recorders:
                report.write("unbuilt", unit="*", message=errors.describe(error))
            raise
        finally:
            cls.current = None
            recorders = session.recorders
            report.end(bool(recorders) and all(recorder.complete for recorder in recorders))

    def __init__(self, report):
        self.report = report
        self.recorders = []
        self.running = False

    def excuse(self, result):
        """Once the red tests have been printed, keep them from setting the exit status."""
        if self.report.keep_going and not self.report.failed_otherwise:
            for kind in ("failures", "errors", "unexpectedSuccesses"):
                setattr(result, kind, [])
        return result

    @classmethod
    def run(cls, suite, result, work):
        session = cls.current
        if not session or session.running:
            return work()
        recorder = _Recorder(session.report, suite, result)
        session.recorders.append(recorder)
        session.running = True
        try:
            return work()
        finally:
            session.running = False
            recorder.flush()


def attach(unittest):
    start_program = unittest.TestProgram.__init__
    run_runner = unittest.TextTestRunner.run
    run_suite = unittest.TestSuite.run

    def program(self, *args, **kwargs):
        return _Session.around(lambda: start_program(self, *args, **kwargs))

    def runner(self, test):
        def watched(result):
            return _Session.run(test, result, lambda: test(result))

        def work():
            if not _is_new():
                return run_runner(self, test)
            return _Session.current.excuse(run_runner(self, watched))

        return _Session.around(work)

    def suite(self, result, *args, **kwargs):
        def work():
            return _Session.run(self, result, lambda: run_suite(self, result, *args, **kwargs))

        return _Session.around(work)

    unittest.TestProgram.__init__ = program
    unittest.TextTestRunner.run = runner
    unittest.TestSuite.run = suite


def _is_new():
    return _Session.current and not _Session.current.running


def _module_file(name):
    loaded = getattr(sys.modules.get(name), "__file__", None)
    stems = (os.path.join(folder, *name.split(".")) for folder in sys.path)
    files = (stem + ending for stem in stems for ending in (".py", os.sep + "__init__.py"))
    return loaded or next(filter(os.path.isfile, files), None)


def _is_placeholder(test):
    """What the loader puts in the place of a module that failed to import or skipped itself."""
    return type(test).__module__ == "unittest.loader"


def _tests_in(suite):
    """Django's parallel suite keeps its parts in `subsuites`."""
    if hasattr(suite, "subsuites") or hasattr(suite, "_tests"):
        for part in getattr(suite, "subsuites", None) or suite._tests:
            yield from _tests_in(part)
    elif hasattr(suite, "id"):
        yield suite


def _drop(suite, unwanted):
    if hasattr(suite, "_tests"):
        suite._tests = [test for test in suite._tests if id(test) not in unwanted]
    for part in getattr(suite, "subsuites", None) or getattr(suite, "_tests", ()):
        _drop(part, unwanted)


class _Recorder:
    def __init__(self, report, suite, result):
        self._report = report
        self._waiting = {}
        self._current = None
        self._started = 0.0
        self._plan(suite)
        # Django's parallel suite is pickled, and its workers count as children of the whole run.
        if _earned_trace.tracer and not hasattr(suite, "subsuites"):
            self._trace_shared_fixtures(suite)
        result.failfast = False
        for name in ("startTest", "stopTest", "addError", "addFailure", "addSubTest", "addSkip",
                     "addSuccess", "addExpectedFailure", "addUnexpectedSuccess"):  # fmt: skip
            if hasattr(result, name):
                setattr(result, name, self._spy(getattr(result, name), getattr(self, name)))

    @property
    def complete(self):
        return not self._waiting

    @staticmethod
    def _spy(original, listener):
        def method(*args, **kwargs):
            listener(*args, **kwargs)
            return original(*args, **kwargs)

        return method

    def _plan(self, suite):
        """Note every test, and drop those that are not wanted."""
        tests = list(_tests_in(suite))
        identities = [self._identity(test) for test in tests]
        wanted = self._report.choice.keep(identities)
        unwanted = set()
        for index, test in enumerate(tests):
            if not wanted[index] and identities[index]["unit"] != "*":
                unwanted.add(id(test))
            elif not _is_placeholder(test):
                self._waiting[test.id()] = identities[index]
        _drop(suite, unwanted)
        # From Python 3.12 on, a run without tests fails. Ours may have left them all out.
        if not self._report.choice.everything and "unittest.main" in sys.modules:
            sys.modules["unittest.main"]._NO_TESTS_EXITCODE = 0
        self._report.write("planned", count=len(self._waiting))

    def _identity(self, test):
        example = getattr(test, "_dt_test", None)
        if example:
            unit = self._report.unit(example.filename or "")
            name = reporting.documented_item(example.name, unit)
            return {"unit": unit, "names": [name], "doctest": True}
        kind, method = type(test), getattr(test, "_testMethodName", str(test))
        path = _module_file(method if _is_placeholder(test) else kind.__module__)
        names = [*kind.__qualname__.split("<locals>.")[-1].split("."), method]
        return {"unit": self._report.unit(path) if path else "*", "names": names}

    def startTest(self, test):
        self.flush()
        if not _is_placeholder(test):
            self._current = (test.id(), self._identity(test))
            self._started = perf_counter()
            self._enter("test " + reporting.id_of(self._current[1]))

    def stopTest(self, test):
        self.flush()

    def _enter(self, owner):
        if _earned_trace.tracer:
            _earned_trace.tracer.enter(owner)

    def _leave(self):
        if _earned_trace.tracer:
            _earned_trace.tracer.leave()

    def _trace_shared_fixtures(self, suite):
        """What `setUpClass`, `setUpModule` and their opposites do counts for the whole unit."""

        def traced(step, test_of):
            def run_step(*args):
                test = test_of(*args)
                path = test and _module_file(test.__module__)
                if not path:
                    return step(*args)
                self._enter("unit " + self._report.unit(path))
                try:
                    return step(*args)
                finally:
                    self._leave()

            return run_step

        def starting(test, result):
            return type(test) is not previous(result) and type(test)

        def ending(test, result):
            return type(test) is not previous(result) and previous(result)

        def previous(result):
            return getattr(result, "_previousTestClass", None)

        steps = {
            "_handleClassSetUp": starting,
            "_handleModuleFixture": starting,
            "_tearDownPreviousClass": ending,
            "_handleModuleTearDown": previous,
        }
        for name, test_of in steps.items():
            if hasattr(suite, name):
                setattr(suite, name, traced(getattr(suite, name), test_of))
        for part in getattr(suite, "_tests", ()):
            if hasattr(part, "_tests"):
                self._trace_shared_fixtures(part)

    def flush(self):
        if self._current:
            self._leave()
        if self._current and "outcome" in self._current[1]:
            self._waiting.pop(self._current[0], None)
            seconds = round(perf_counter() - self._started, 5)
            self._report.write("test", seconds=seconds, **self._current[1])
        self._current = None

    def _note(self, test, outcome, message="", lacks=""):
        if _is_placeholder(test):
            if outcome != "skipped":
                unit = self._identity(test)["unit"]
                cause = message.strip().splitlines()[-1]
                package = unit.endswith("__init__.py")
                self._report.write("unbuilt", unit="*" if package else unit, message=cause)
            return
        if not hasattr(test, "_testMethodName"):
            self._note_shared_fixture(test, outcome, message, lacks)
            return
        # Python 3.12.1 reports a skipped test without starting it.
        if not self._current or self._current[0] != test.id():
            self.startTest(test)
        record = self._current[1]
        if errors.is_worse(outcome, record.get("outcome")):
            record.update(outcome=outcome, message=message, lacks=lacks)

    def _note_shared_fixture(self, holder, outcome, message, lacks):
        """One report, such as `setUpClass (shop.Tests)`, stands for tests that never start."""
        fixture = _SHARED_FIXTURE.fullmatch(holder.id())
        if not fixture or not fixture.group(1).startswith("setUp"):
            if outcome != "skipped":
                self._report.failure(f"an error in {holder.id()}: {message}")
            return
        outcome = "skipped" if outcome == "skipped" else "unbuilt"
        for name in [name for name in self._waiting if name.startswith(fixture.group(2) + ".")]:
            self._report.write(
                "test", outcome=outcome, message=message, lacks=lacks, **self._waiting.pop(name)
            )

    def addSuccess(self, test):
        self._note(test, "passed")

    def addSkip(self, test, reason):
        parent = getattr(test, "test_case", None)
        if parent:
            self._note(parent, "passed")
        else:
            self._note(test, "skipped", str(reason))

    def addExpectedFailure(self, test, err):
        self._note(test, "skipped", "expected to fail")

    def addUnexpectedSuccess(self, test):
        self._note(test, "failed", "passed, but is marked as expected to fail")

    def addSubTest(self, test, subtest, err):
        if err:
            self.addError(test, err)

    def addError(self, test, err):
        error = err[1]
        message = errors.describe(error)
        cell, unit = self._report.cell, self._current and self._current[1]["unit"]
        functions = {frame.f_code.co_name for frame, _ in traceback.walk_tb(err[2])}
        if functions & _SET_UPS:
            lacks = errors.lack_in_set_up(error, cell, unit)
        else:
            lacks = errors.lack_of(error, cell)
        if hasattr(test, "_dt_test"):
            unresolved = re.search(r"^ +(Name|Import|ModuleNotFound)Error", message, re.MULTILINE)
            outcome = "unbuilt" if unresolved else "failed"
            message = message[max(0, message.find("Failed example:")) :]
        elif functions & _FIXTURES:
            outcome = "unbuilt"
        else:
            outcome = errors.outcome_of(error, cell, unit)
        self._note(test, outcome, message, lacks)

    addFailure = addError
