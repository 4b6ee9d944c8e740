"""Files that hold source and yardstick both, and how to join halves from two versions."""

import configparser
import io
import json
import tomllib
from collections.abc import Callable
from copy import deepcopy
from posixpath import basename
from typing import Any, NamedTuple

from earned.config.settings import Role
from earned.syntax.document import Document
from earned.syntax.inline_tests import may_hold_tests, with_tests_of

Table = dict[str, Any]
KeyPath = tuple[str, ...]

_BUILD_TOOLS = frozenset(
    """setuptools setuptools_scm setuptools-git-versioning distutils poetry hatch uv pdm flit
    maturin scikit-build meson-python cibuildwheel bumpversion bumpver towncrier
    commitizen""".split()
)
_PACKAGE_JSON = """scripts jest vitest mocha ava tap c8 nyc babel eslintConfig eslintIgnore xo
    standard prettier husky lint-staged size-limit bundlesize""".split()
_CARGO = """package.autotests package.autobenches test bench lints profile.test lib.test lib.doctest
    lib.harness workspace.lints workspace.default-members""".split()
_SETUP_CFG_SOURCE = ("metadata", "options", "bdist", "sdist", "egg_info", "build", "bumpversion")


class Manifest(NamedTuple):
    parse: Callable[[str], Table]
    write: Callable[[Table], str]
    yardstick: Callable[[Table], list[KeyPath]]


def _write_toml(table: Table) -> str:
    import tomlkit

    return tomlkit.dumps(table)


def _parse_ini(text: str) -> Table:
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}


def _write_ini(table: Table) -> str:
    parser, text = configparser.RawConfigParser(), io.StringIO()
    parser.read_dict(table)
    parser.write(text)
    return text.getvalue()


_MANIFESTS = {
    "pyproject.toml": Manifest(
        tomllib.loads,
        _write_toml,
        lambda table: [
            ("tool", name) for name in table.get("tool", {}) if name not in _BUILD_TOOLS
        ],
    ),
    "Cargo.toml": Manifest(
        tomllib.loads, _write_toml, lambda _: [tuple(key.split(".")) for key in _CARGO]
    ),
    "package.json": Manifest(
        json.loads,
        lambda table: json.dumps(table, indent=2, ensure_ascii=False) + "\n",
        lambda _: [(key,) for key in _PACKAGE_JSON],
    ),
    "setup.cfg": Manifest(
        _parse_ini,
        _write_ini,
        lambda table: [(name,) for name in table if not name.startswith(_SETUP_CFG_SOURCE)],
    ),
}


def role_of_yardstick_half(path: str, old: str, new: str) -> Role | None:
    """None for a file that has no such half."""
    if basename(path) in _MANIFESTS:
        return "config"
    return "tests" if may_hold_tests(path, old) or may_hold_tests(path, new) else None


def joined(path: str, source: str, yardstick: str) -> str:
    """One version's source half with another's yardstick half."""
    manifest = _MANIFESTS.get(basename(path))
    if manifest is None:
        return with_tests_of(Document(path, yardstick), Document(path, source))
    try:
        whole, donor = (
            manifest.parse(source or _blank(path)),
            manifest.parse(yardstick or _blank(path)),
        )
        result = deepcopy(whole)
        for key_path in {*manifest.yardstick(whole), *manifest.yardstick(donor)}:
            _transplant(donor, result, key_path)
    except (ValueError, TypeError, AttributeError, configparser.Error):
        return source  # A manifest that does not parse has no halves, and the run will say so.
    if result in (whole, donor):
        return source if result == whole else yardstick
    return manifest.write(result)


def _blank(path: str) -> str:
    return "{}" if path.endswith(".json") else ""


def _transplant(donor: Table, result: Table, key_path: KeyPath) -> None:
    key, *rest = key_path
    if rest and (key in donor or key in result):
        _transplant(donor.get(key, {}), result.setdefault(key, {}), tuple(rest))
        if not result[key] and key not in donor:
            del result[key]
    elif key in donor:
        result[key] = donor[key]
    else:
        result.pop(key, None)
