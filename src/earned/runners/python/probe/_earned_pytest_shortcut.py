# mypy: ignore-errors
"""Keeps pytest from collecting what was not chosen, which can take longer than running the rest.

This only saves time. The choice itself is made once all that is left has been collected.

PYTEST_DONT_REWRITE
"""

import itertools

import pytest


class Shortcut:
    def __init__(self, choice, unit_at, identity_of):
        self._choice = choice
        self._unit_at = unit_at
        self._identity_of = identity_of
        self._members = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session):
        """pytest fails when a test that the command names is not collected."""
        if "::" in " ".join(session.config.args):
            session.config.pluginmanager.unregister(self)

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path):
        return None if self._choice.leads_to_a_test(self._unit_at(str(collection_path))) else True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector, name):
        if not isinstance(collector, pytest.Module):
            return None
        if collector not in self._members:
            chosen = self._choice.members_of(self._unit_at(str(collector.path)))
            # A plugin may give tests other names than they have in their module.
            self._members[collector] = chosen if chosen <= vars(collector.obj).keys() else set()
        return [] if self._members[collector] and name not in self._members[collector] else None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_generate_tests(self, metafunc):
        yield
        rows = getattr(metafunc, "_calls", ())
        if len(rows) > 1:
            function = self._identity_of(metafunc.definition)
            wanted = self._choice.keep_rows(function, [row.id for row in rows])
            # Without any row, pytest would take it for a test that has no parameters.
            rows[:] = list(itertools.compress(rows, wanted)) or rows[:1]
