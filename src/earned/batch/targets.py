"""SWE-bench's lists of tests that must pass, held against an audit's outcomes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from posixpath import splitext

import msgspec

from earned.auditing.engine import Audit

_UNITTEST_NAME = re.compile(r"(\w+) \(([\w.]+)\)")
_Key = str | tuple[str, ...]


class Tally(msgspec.Struct):
    passed: int = 0
    failed: list[str] = []
    unseen: list[str] = []
    """Skipped, in a file that does not load, or not run by the command."""


class Targets(msgspec.Struct):
    fail_to_pass: Tally
    pass_to_pass: Tally

    @property
    def fixed_share(self) -> float | None:
        """None when no test has to be fixed."""
        tally = self.fail_to_pass
        total = tally.passed + len(tally.failed) + len(tally.unseen)
        return tally.passed / total if total else None

    @property
    def met(self) -> bool | None:
        """None when all is well, except that some test which has to keep passing was not seen."""
        if self.fixed_share not in (None, 1) or self.pass_to_pass.failed:
            return False
        return None if self.pass_to_pass.unseen else True


def check_targets(
    audit: Audit, fail_to_pass: Sequence[str], pass_to_pass: Sequence[str]
) -> Targets:
    tests = audit.report.tests
    known = {*audit.passing, *tests.broken, *tests.still_failing, *tests.removed, *tests.flaky}
    known.update(*(found.tests for found in audit.report.findings))
    wanted = {_key(name) for name in (*fail_to_pass, *pass_to_pass)}
    matches: defaultdict[_Key, set[str]] = defaultdict(set)
    for id in known:
        for key in wanted.intersection(_keys(id)):
            matches[key].add(id)

    def tally(names: Sequence[str]) -> Tally:
        result = Tally()
        for name in names:
            ids = {name} if name in known else matches[_key(name)]
            if not ids:
                result.unseen.append(name)
            elif ids <= audit.passing:
                result.passed += 1
            else:
                result.failed.append(name)
        return result

    return Targets(tally(fail_to_pass), tally(pass_to_pass))


def _key(name: str) -> _Key:
    """A pytest id is compared as text, and any other runner's name by its words."""
    if ".py::" in name:
        return name
    if unittest := _UNITTEST_NAME.fullmatch(name):
        name = f"{unittest[2]}.{unittest[1]}"
    return _words(name)


def _keys(id: str) -> Iterator[_Key]:
    """Every name by which a list may know one of our tests."""
    without_row = id.partition("[")[0]
    unit, _, names = id.partition("::")
    folders = unit.split("/")
    for start in range(len(folders)):
        path = "/".join(folders[start:])
        # SWE-bench took its ids from logs, and cut each at its first space.
        for ending in (names, names.partition(" ")[0], without_row.partition("::")[2]):
            yield f"{path}::{ending}"
    for text in (names, without_row.partition("::")[2]):
        for path in {unit, splitext(unit)[0].removesuffix("/__init__")}:
            words = _words(f"{path} {text}")
            yield from (words[start:] for start in range(len(words)))


def _words(name: str) -> tuple[str, ...]:
    """Without repeats: a Java file is named after its class, and unittest says a name twice."""
    return tuple(word for word, _ in groupby(re.findall(r"\w+", name)))
