"""Knowing the caches and reports that test runners write, wherever a project has them put."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

# A project can name these folders as it likes, so they are known by a file that the tool puts in.
_SIGN_OF_A_TOOLS_FOLDER = re.compile(
    r"""(?x)
      (.*/vitest/)(?:\w+/)?results\.json
    | (.*/deps\w*/)_metadata\.json
    | (.*/)(?:v/cache/nodeids|block-navigation\.js|coverage_html\w*\.js|processinfo/index\.json
           |\.last-run\.json|html\.meta\.json\.gz)
    """
)
_TOOLS_FILE = re.compile(
    r"(^|/)((haste-map|perf-cache|jest-transform-cache)-[0-9a-f]{32}"
    r"|(lcov\.info|coverage-(final|summary|\d+-\d+-\d+)\.json)$)"
)
_START_OF_A_REPORT = re.compile(
    rb'\s*(<[?!][^>]*>\s*)*<(testsuites?|coverage)[\s>]|\{\s*"num(Total|Failed)TestSuites"'
)
_LONGEST_START = 512


def written_by_test_runs(root: Path, files: Collection[str]) -> set[str]:
    """Those of the files that are a runner's cache or reports, which each run writes anew."""
    signs = filter(None, map(_SIGN_OF_A_TOOLS_FOLDER.fullmatch, files))
    folders = tuple("".join(sign.groups("")) for sign in signs)
    return {
        file
        for file in files
        if file.startswith(folders) or _TOOLS_FILE.search(file) or _is_a_report(root / file)
    }


def _is_a_report(file: Path) -> bool:
    if file.suffix in (".xml", ".json"):
        with suppress(OSError), file.open("rb") as content:
            return bool(_START_OF_A_REPORT.match(content.read(_LONGEST_START)))
    return False
