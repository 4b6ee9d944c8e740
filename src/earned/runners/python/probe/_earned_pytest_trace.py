# mypy: ignore-errors
"""Tells the tracer what pytest is doing: collecting a file, running a test or a shared fixture.

PYTEST_DONT_REWRITE
"""

import _earned_garbage
import pytest


class Scopes:
    def __init__(self, tracer, unit_of, id_of):
        self._tracer = tracer
        self._unit_of = unit_of
        self._id_of = id_of
        # By a fixture's name, those of its values that were made for one class, file or package.
        self._instances = {}
        self._torn_down = []
        tracer.become_runner()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector):
        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        own_scope = is_file or isinstance(collector, pytest.Class)
        if own_scope:
            self._tracer.enter("unit " + self._unit_of(collector))
        yield
        if own_scope:
            self._tracer.leave()

    def pytest_collection_finish(self):
        _earned_garbage.set_aside()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item):
        self._tracer.enter("test " + self._id_of(item))
        # pytest lets go of it when the test is over.
        request = getattr(item, "_request", None)
        yield
        # These include the fixtures that the test got with `getfixturevalue`.
        names = {*getattr(item, "fixturenames", ()), *getattr(request, "_fixture_defs", ())}
        names.update(*[self._instances[name].values() for name in names if name in self._instances])
        if names:
            self._tracer.mark(*["uses " + name for name in names])
        self._tracer.leave()
        while self._torn_down:
            name, key = self._torn_down.pop()
            del self._instances[name][key]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef, request):
        if fixturedef.scope == "function":
            yield
            return
        name = instance = fixturedef.argname
        if fixturedef.scope != "session":
            instance = f"{name} {request.node.nodeid}"
        key, owner = object(), "fixture " + instance
        self._instances.setdefault(name, {})[key] = instance
        self._tracer.enter(owner)
        # Finalizers run last to first, so these two come on either side of its tear-down.
        fixturedef.addfinalizer(self._tracer.leave)
        yield
        fixturedef.addfinalizer(lambda: self._tear_down(fixturedef, key, owner))
        self._tracer.leave()

    def _tear_down(self, fixturedef, key, owner):
        if self._tracer.memory and fixturedef.cached_result:
            instance = self._instances[fixturedef.argname][key]
            self._tracer.memory.note_fixture(instance, fixturedef.cached_result[0])
        self._torn_down.append((fixturedef.argname, key))
        self._tracer.enter(owner)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self):
        """A worker of xdist's writes no report of its own."""
        self._tracer.finish_noting_memory()
