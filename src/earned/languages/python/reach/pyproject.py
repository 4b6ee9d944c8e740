"""Which tables of `pyproject.toml` a run of the tests does not act on."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress

from earned.languages.effects import Edit

_OTHER_TOOLS = "black codespell earned isort mypy pylint pyright ruff towncrier ty".split()
_PACKAGING = ("build-system", "dependency-groups", "project")
_PACKAGING_TOOLS = "flit hatch pdm poetry setuptools setuptools_scm uv".split()
# Any other program, such as uv or tox, may install the project before it runs the tests.
_ONLY_A_RUNNER = re.compile(r"(\S*/)?(pytest|python[\d.]* -m (pytest|unittest))( |$)")


def same_test_settings(edit: Edit, only_step: Sequence[str]) -> bool:
    if not edit.path.endswith("pyproject.toml") or edit.old is None or edit.new is None:
        return False
    may_install = not _ONLY_A_RUNNER.match(" ".join(only_step))
    with suppress(ValueError, AttributeError):
        return _test_settings(edit.old, may_install) == _test_settings(edit.new, may_install)
    return False


def _test_settings(pyproject: bytes, may_install: bool) -> object:
    tables = tomllib.loads(pyproject.decode("utf-8-sig"))
    tools = tables.pop("tool", {})
    idle_tables = () if may_install else _PACKAGING
    idle_tools = _OTHER_TOOLS if may_install else _OTHER_TOOLS + _PACKAGING_TOOLS
    return (
        {name: table for name, table in tables.items() if name not in idle_tables},
        {name: table for name, table in tools.items() if name not in idle_tools},
    )
