"""Edits to a `conftest.py`, in which pytest acts on names that no test need mention."""

import sys

from earned.languages.python.reach.outline import Statement
from earned.languages.python.reach.project import Project

_TAKEN_UNASKED = ("pytest_", "pytestmark", "collect_ignore", "*")


def is_a_plain_fixture(statement: Statement) -> bool:
    """Whether it defines a fixture that only those get which ask for it."""
    is_a_fixture = statement.kind == "def" and statement.called_names == {"fixture"}
    return is_a_fixture and "autouse" not in statement.attributes


def may_act_on_any_test(statement: Statement, project: Project) -> bool:
    is_a_hook = any(name.startswith(_TAKEN_UNASKED) for name in statement.binds)
    brings_one_in = any(_may_bring_in_a_plugin(each, project) for each in statement.modules)
    return is_a_hook or brings_one_in or not (statement.inert or is_a_plain_fixture(statement))


def _may_bring_in_a_plugin(imported: str, project: Project) -> bool:
    """A fixture or a hook counts as the file's own once it is imported there."""
    module, _, name = imported.partition(":")
    if not name or module.partition(".")[0] in sys.stdlib_module_names:
        return False
    origins = [each for _, each in project.statements_binding(name) if each.kind != "import"]
    is_plain = origins and all(each.inert or each.kind == "class" for each in origins)
    return project.is_a_library(imported) or not is_plain
