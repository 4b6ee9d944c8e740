# mypy: ignore-errors
"""Writing a runner's events. Probes run in the project's Python: standard library only, 3.6 up."""

import io
import json
import os
import sys
import time

import _earned_garbage
import _earned_trace

VARIABLE = "EARNED_PROBE"
HOME = os.path.dirname(os.path.abspath(__file__))
_KEEP_GOING = "EARNED_KEEP_GOING"
_CHOOSING = ("units", "tests", "spare", "shared")
_LONGEST_MESSAGE = 4000


def claim(runner):
    """The report for the outermost runner, and None for any that its tests start."""
    folder = os.environ.get(VARIABLE)
    return Report(folder, runner) if folder and os.path.isdir(folder) else None


def relative(path, cell):
    return os.path.relpath(os.path.realpath(str(path)), cell).replace(os.sep, "/")


def documented_item(name, unit):
    """A doctest's name without its module; empty for the module's own docstring."""
    parts, module = name.split("."), os.path.splitext(unit)[0].split("/")
    if module[-1] == "__init__":
        module.pop()
    for length in range(min(len(parts), len(module)), 0, -1):
        if unit.endswith(".py") and parts[:length] == module[-length:]:
            return ".".join(parts[length:])
    return name


def name_in_unit(identity):
    """A test's id without its unit."""
    row = f"[{identity['row']}]" if identity.get("row") else ""
    return "::".join(identity["names"]) + row + (" (doctest)" if identity.get("doctest") else "")


def id_of(identity):
    return identity["unit"] + "::" + name_in_unit(identity)


class Choice:
    """The tests to run, as `earned.runners.install` writes them down."""

    def __init__(self, settings):
        self.as_given = settings
        self.everything = settings["units"] is None
        self._units = set(settings["units"] or ())
        self._tests = settings["tests"]
        self._chosen = {(unit, name) for unit, names in self._tests.items() for name in names}
        self._rows = {}
        for unit, name in self._chosen:
            self._rows.setdefault((unit, name.partition("[")[0]), set()).add(name)
        self._spare = set(settings["spare"])
        # A `conftest.py` may act on the tests of any folder, so each is still found.
        self._on_the_way = {
            "/".join(parts[:length])
            for parts in (path.split("/") for path in (*self._units, *settings["shared"]))
            for length in range(1, len(parts) + 1)
        }

    def count(self):
        """How many tests were chosen, or 0 if whole units were."""
        return len(self._chosen) if self._units <= self._tests.keys() else 0

    def leads_to_a_test(self, path):
        return path in self._on_the_way or path.startswith(".")

    def wants(self, unit):
        return self.everything or unit in self._units

    def members_of(self, unit):
        """The functions and classes that hold a unit's chosen tests. Empty if all of it is."""
        names = self._tests.get(unit, ())
        return {name.partition("::")[0].partition("[")[0] for name in names}

    def keep(self, identities):
        """For each of all the tests that were found, whether to run it."""
        names = [(test["unit"], name_in_unit(test)) for test in identities]
        functions = {(unit, name.partition("[")[0]) for unit, name in names}
        found = set(names)
        # An id may differ from run to run, as with random parameters. Then more is run.
        wider = {(unit, name.partition("[")[0]) for unit, name in self._chosen - found}
        in_part = set(self._tests) - {unit for unit, _ in wider - functions}
        spared = self._spared_among(identities)

        def is_wanted(unit, name):
            if unit in in_part:
                return (unit, name) in self._chosen or (unit, name.partition("[")[0]) in wider
            return self.wants(unit) and f"{unit}::{name}" not in spared

        return [is_wanted(unit, name) for unit, name in names]

    def keep_rows(self, function, rows):
        """For each of the rows of one function, whether it may have to run."""
        identities = [dict(function, row=row) for row in rows]
        chosen = self._rows.get((function["unit"], name_in_unit(function)))
        if chosen:
            are_found = chosen.issubset(map(name_in_unit, identities))
            return [not are_found or name_in_unit(each) in chosen for each in identities]
        spared = self._spared_among(identities)
        return [id_of(each) not in spared for each in identities]

    def _spared_among(self, identities):
        spared = self._spare.intersection(map(id_of, identities))
        if spared and _earned_trace.tracer:
            _earned_trace.tracer.tell("spared", spared)
        return spared


class Report:
    def __init__(self, folder, runner):
        with open(os.path.join(folder, "settings.json")) as file:
            self._settings = json.load(file)
        self.cell = os.path.realpath(os.path.join(folder, self._settings["cell"]))
        self.choice = Choice({key: self._settings[key] for key in _CHOOSING})
        if not self.choice.everything:
            _earned_garbage.leave_at_exit()
        self._runner = runner
        self._units_by_path = {}
        self._hidden = self._hide_variables()
        self.keep_going = _KEEP_GOING in self._hidden
        self.failed_otherwise = False
        self._pid = os.getpid()
        name = f"{time.time():.6f}-{self._pid}.events"
        self._file = open(os.path.join(folder, name), "ab", buffering=0)  # noqa: SIM115
        # Tests may patch anything, so what is needed later is bound now.
        self._encode, self._getpid = json.JSONEncoder().encode, os.getpid
        self.write("start", runner=runner)

    def _hide_variables(self):
        hidden = {VARIABLE: os.environ.pop(VARIABLE)}
        if os.environ.get(_KEEP_GOING):
            hidden[_KEEP_GOING] = os.environ.pop(_KEEP_GOING)
        for name, prefix in self._settings["prefixes"].items():
            value = os.environ.get(name, "")
            if prefix[:-1] in value:
                hidden[name] = os.environ.pop(name)
                rest = value.replace(prefix, "").replace(prefix[:-1], "").rstrip(prefix[-1])
                if rest:
                    os.environ[name] = rest
        return hidden

    def unit(self, path):
        if path not in self._units_by_path:
            self._units_by_path[path] = relative(path, self.cell)
        return self._units_by_path[path]

    def write(self, event, **fields):
        if self._getpid() != self._pid:
            return
        if "message" in fields:
            fields["message"] = fields["message"][:_LONGEST_MESSAGE]
        line = self._encode(dict(fields, event=event))
        if "\\ud" in line:
            line = json.dumps(dict(fields, event=event), ensure_ascii=False)
        self._file.write(line.encode("utf-8", "replace") + b"\n")

    def failure(self, message):
        """Report a failure that no red test accounts for."""
        self.failed_otherwise = True
        self.write("failure", message=message)

    def end(self, complete):
        copies = {relative(own, self.cell): _differ(own, copy) for own, copy in self._copies()}
        if _earned_trace.tracer:
            # What a copy runs is not traced, so a change to its original may reach any test.
            for path in copies:
                _earned_trace.tracer.mark("runs " + path)
            _earned_trace.tracer.finish(self._runner)
        stale = sorted(path for path, differs in copies.items() if differs)
        self.write("escaped", paths=self._escaped(), stale=stale)
        self.write("end", complete=complete)
        self._file.close()
        os.environ.update(self._hidden)

    def _escaped(self):
        checkout = self._settings["checkout"] + os.sep
        allowed = (self.cell, self._settings["cache"], HOME, sys.prefix, sys.base_prefix)
        allowed = tuple(path + os.sep for path in allowed if not checkout.startswith(path + os.sep))
        return sorted(
            relative(path, checkout)
            for path in _loaded_files()
            if path.startswith(checkout)
            and not path.startswith(allowed)
            and "site-packages" not in path
        )

    def _copies(self):
        """Each of the cell's files in whose place an installed one was loaded, with that one."""
        loaded = set(_loaded_files())
        for path in loaded:
            _, is_installed, inside = path.rpartition("-packages" + os.sep)
            for folder in ("src", "lib", "") if is_installed else ():
                own = os.path.join(self.cell, folder, inside)
                if own not in loaded and os.path.isfile(own) and os.path.isfile(path):
                    yield own, path


def _loaded_files():
    # Asking a lazy module for an attribute would load it.
    modules = [module for module in list(sys.modules.values()) if type(module) is type(sys)]
    files = (vars(module).get("__file__") for module in modules)
    return [path for path in files if isinstance(path, str)]


def _differ(one, other):
    # A test may have left `open` patched.
    with io.FileIO(one) as first, io.FileIO(other) as second:
        return first.readall() != second.readall()
