# mypy: ignore-errors
"""The probe for pytest. It records each outcome after the project's own hooks have had their say.

PYTEST_DONT_REWRITE
"""

import itertools
import os
import sys

import _earned_errors as errors
import _earned_report as reporting
import _earned_trace
import pytest
from _earned_pytest_shortcut import Shortcut
from _earned_pytest_trace import Scopes

_TESTS_FAILED = 1
_NO_TESTS_COLLECTED = 5
_FIRST_WITH_FOLDERS = 8  # Before it, packages are collected by way of their `__init__.py`.

if sys.version_info >= (3, 7):  # noqa: UP036
    import _earned_bytecode

    _earned_bytecode.serve_pytest(sys.modules["_pytest.assertion.rewrite"])
if _earned_trace.tracer:
    _earned_trace.tracer.functions.join_pytest(sys.modules["_pytest.assertion.rewrite"])


def _remember_statements(code):
    """pytest parses a whole file for each line of each traceback, so a wide break takes minutes."""
    find, known = code.getstatementrange_ast, {}

    def find_once(lineno, source, *args, **kwargs):
        key = (lineno, hash(tuple(source.lines)))
        if key not in known:
            # The tree is only handed back so that pytest need not parse it again.
            known[key] = (None, *find(lineno, source, *args, **kwargs)[1:])
        return known[key]

    code.getstatementrange_ast = find_once


if hasattr(sys.modules.get("_pytest._code.code"), "getstatementrange_ast"):
    _remember_statements(sys.modules["_pytest._code.code"])


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config):
    report = reporting.claim("pytest")
    if report:
        early_config.pluginmanager.register(_Recorder(report))
        _examine(early_config, report.cell, report.choice)
        # Nobody reads the coverage of a few tests that are run again.
        if report.choice.count() and not _earned_trace.tracer:
            early_config.known_args_namespace.no_cov = True
    raised = (yield).excinfo
    if report and raised and isinstance(raised[1], Exception):
        cause = raised[1].__cause__ or raised[1]
        report.write(
            "unbuilt",
            unit="*",
            message=errors.describe(cause),
            lacks=errors.lack_of(cause, report.cell),
        )
        report.end(complete=True)


def pytest_configure(config):
    given = getattr(config, "workerinput", {}).get("earned")
    if given:
        _examine(config, given[0], reporting.Choice(given[1]))


def _examine(config, cell, choice):
    examiner = _Examiner(cell, choice)
    config.pluginmanager.register(examiner)
    is_recent = int(pytest.__version__.partition(".")[0]) >= _FIRST_WITH_FOLDERS
    if is_recent and not choice.everything:
        config.pluginmanager.register(Shortcut(choice, examiner.unit_at, examiner.identity_of))
    if _earned_trace.tracer:
        scopes = Scopes(_earned_trace.tracer, examiner.unit_of, examiner.id_of)
        config.pluginmanager.register(scopes)


def _path(node):
    return str(getattr(node, "path", None) or node.fspath)


class _Examiner:
    """Works where the tests run, which under xdist is not where they are recorded."""

    def __init__(self, cell, choice):
        self._cell = cell
        self._choice = choice
        self._by_path = {}
        self._last_item = self._last_identity = None

    def unit_at(self, path):
        if path not in self._by_path:
            self._by_path[path] = reporting.relative(path, self._cell)
        return self._by_path[path]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector):
        if isinstance(collector, pytest.File) and not self._wants(collector):
            collector.collect = list
        report = (yield).get_result()
        if report.failed:
            path = _path(collector)
            report.earned_unit = self.unit_at(path) if os.path.isfile(path) else "*"
            # Older pytests do not keep the call, and then the message is read instead.
            raised = getattr(getattr(report, "call", None), "excinfo", None)
            if raised:
                report.earned_lacks = errors.lack_of(raised.value, self._cell)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items):
        """Chooses last, so that the project's own hooks see and order all that was collected."""
        yield
        if not self._choice.everything:
            wanted = self._choice.keep([self.identity_of(item) for item in items])
            items[:] = itertools.compress(items, wanted)

    def unit_of(self, node):
        return self.unit_at(_path(node))

    def id_of(self, item):
        return reporting.id_of(self.identity_of(item))

    def identity_of(self, item):
        if item is not self._last_item:
            self._last_identity = _identity(item, self.unit_of(item), hasattr(item, "dtest"))
            self._last_item = item
        return self._last_identity

    def _wants(self, collector):
        path = _path(collector)
        # Before pytest 8, a package is a file whose children are the modules in its folder.
        is_package = isinstance(collector, pytest.Package)
        named = "::" in " ".join(collector.config.args)
        return is_package or named or self._choice.wants(self.unit_at(path))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item, call):
        report = (yield).get_result()
        if call.when == "setup":
            report.earned_test = self.identity_of(item)
        if not call.excinfo:
            return
        unit = self.unit_of(item)
        is_doctest = hasattr(item, "dtest")
        if report.failed:
            error = call.excinfo.value
            if call.when == "setup":
                report.earned_lacks = errors.lack_in_set_up(error, self._cell, unit)
            else:
                report.earned_lacks = errors.lack_of(error, self._cell)
        if call.when == "call":
            error = call.excinfo.value
            if is_doctest:
                error = getattr(error, "failures", [error])[0]
            if is_doctest and hasattr(error, "exc_info"):
                error = error.exc_info[1]
            elif is_doctest and hasattr(error, "got"):
                example = error.example
                report.earned_message = (
                    f">>> {example.source}Expected: {example.want}Got: {error.got}"
                )
                return
            report.earned_red = errors.outcome_of(error, self._cell, None if is_doctest else unit)


def _identity(item, unit, is_doctest):
    if is_doctest:
        return {
            "unit": unit,
            "names": [reporting.documented_item(item.name, unit)],
            "doctest": True,
        }
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    name, _, row = item.name.partition("[")
    return {"unit": unit, "names": [*classes, name], "row": row[:-1]}


def _message(report):
    if hasattr(report, "earned_message"):
        return report.earned_message
    if isinstance(report.longrepr, (tuple, list)):
        return str(report.longrepr[-1])
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        return crash.message
    lines = report.longreprtext.splitlines()
    marked = [line[1:].strip() for line in lines if line.startswith("E ")]
    return "\n".join(marked or lines[-10:])


def _verdict(report):
    if report.failed:
        red = getattr(report, "earned_red", "failed")
        return "unbuilt" if report.when in ("setup", "teardown") else red, _message(report)
    if hasattr(report, "wasxfail"):
        return "skipped", f"expected to fail: {report.wasxfail}".rstrip(": ")
    # A skipped subtest does not make its whole test skipped.
    if report.skipped and not hasattr(report, "context"):
        return "skipped", _message(report)
    return "passed", ""


class _RedTests(int):
    """The exit status as the tests left it, to be told from the same number set by a plugin."""


def _least_coverage(config):
    coverage = getattr(config.pluginmanager.getplugin("_cov"), "options", None)
    return getattr(coverage, "cov_fail_under", None)


def _plugin_failure(config):
    least = _least_coverage(config)
    return f"coverage is below {least}%" if least else "a plugin failed the run"


class _Recorder:
    def __init__(self, report):
        self._report = report
        self._root = ""
        self._running = {}
        self._announced = 0
        self._finished = 0
        self._red_reports = 0
        self._ended = True

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config):
        """Options that leave out tests because of how an earlier test, or run, ended."""
        for option in ("lf", "stepwise", "stepwise_skip", "stepwise_reset", "testmon"):
            if getattr(config.option, option, False):
                setattr(config.option, option, False)
        # A worker of xdist's that would get no test is not worth starting.
        most = self._report.choice.count()
        if most and hasattr(config.option, "maxprocesses"):
            config.option.maxprocesses = min(most, config.option.maxprocesses or most)
        yield

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config):
        self._root = str(getattr(config, "rootpath", None) or config.rootdir)
        config.option.maxfail = 0
        # For a traceback, pytest parses whole files. Only those of a whole run are ever shown.
        if not self._report.choice.everything:
            config.option.tbstyle = "no"
        config.option.continue_on_collection_errors = True

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node):
        node.workerinput["earned"] = [self._report.cell, self._report.choice.as_given]

    def pytest_sessionstart(self):
        self._ended = False

    def pytest_collectreport(self, report):
        if report.failed:
            self._red_reports += 1
            unit = getattr(report, "earned_unit", None) or self._unit_of(report.nodeid)
            lacks = getattr(report, "earned_lacks", None)
            self._report.write("unbuilt", unit=unit, message=_message(report), lacks=lacks)

    def _unit_of(self, nodeid):
        return self._report.unit(os.path.join(self._root, nodeid.partition("::")[0]))

    def pytest_collection_finish(self, session):
        self._announced = 0 if session.config.option.collectonly else len(session.items)
        if self._announced:
            self._report.write("planned", count=self._announced)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids):
        if not self._announced:
            self._report.write("planned", count=len(ids))
        self._announced = len(ids)

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report):
        test = self._running.get(report.nodeid)
        if test is None or (test.get("rerun") and report.when != "teardown"):
            test = self._running[report.nodeid] = {"outcome": "passed"}
        # Under pytest-rerunfailures, subtests are reported before their test's set-up.
        if hasattr(report, "earned_test") or "unit" not in test:
            test.update(getattr(report, "earned_test", None) or self._identity_of(report.nodeid))
        if report.outcome != "passed" or hasattr(report, "wasxfail"):
            self._note_outcome(test, report)
        test["seconds"] = test.get("seconds", 0) + getattr(report, "duration", 0)
        if report.when == "call":
            test["called"] = True
        if report.outcome == "rerun":
            test["rerun"] = True
        # A crashed xdist worker is reported in a phase of its own.
        if report.when not in ("setup", "call"):
            self._finish(self._running.pop(report.nodeid))

    def _note_outcome(self, test, report):
        outcome, message = _verdict(report)
        self._red_reports += report.failed
        if report.failed and report.when == "teardown" and test["outcome"] in ("failed", "unbuilt"):
            self._report.failure(f"an error in teardown: {message}")
        if errors.is_worse(outcome, test["outcome"]):
            test.update(outcome=outcome, message=message, lacks=getattr(report, "earned_lacks", ""))

    def _finish(self, test):
        test["seconds"] = round(test["seconds"], 5)
        ran = test.pop("called", False) or test["outcome"] != "passed"
        if ran and not test.pop("rerun", False):
            self._finished += 1
            self._report.write("test", **test)

    def _identity_of(self, nodeid):
        name, _, row = nodeid.partition("::")[2].partition("[")
        return {"unit": self._unit_of(nodeid), "names": name.split("::"), "row": row[:-1]}

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session, exitstatus):
        self._ended = exitstatus in (0, _TESTS_FAILED, _NO_TESTS_COLLECTED)
        if not self._report.choice.everything and exitstatus == _NO_TESTS_COLLECTED:
            session.exitstatus = 0
        # pytest-cov counts an unmet threshold as one more failed test.
        if session.testsfailed > self._red_reports:
            self._report.failure(_plugin_failure(session.config))
        if exitstatus == _TESTS_FAILED:
            session.exitstatus = _RedTests(_TESTS_FAILED)
        before = session.exitstatus
        yield
        if session.exitstatus is not before and session.exitstatus:
            self._report.failure("a plugin or conftest.py set pytest's exit status")
        if isinstance(session.exitstatus, _RedTests):
            only_red_tests = self._red_reports and not self._report.failed_otherwise
            session.exitstatus = 0 if only_red_tests and self._report.keep_going else exitstatus

    def pytest_keyboard_interrupt(self):
        """Also called for `pytest.exit`."""
        self._announced = float("inf")

    def pytest_unconfigure(self, config):
        if _earned_trace.tracer and _least_coverage(config):
            _earned_trace.tracer.mark("threshold")
        self._report.end(complete=self._ended and self._finished >= self._announced)
