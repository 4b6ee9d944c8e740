"""Comments and attributes that tell a linter, type checker or coverage tool to look away."""

import re
from typing import NamedTuple

from earned.syntax.languages import language_of, parse
from earned.syntax.nodes import first_line, span

_SUPPRESSION = re.compile(
    r"""\#\s*(noqa|nosec|type:\s*ignore|pragma:?\s*no\s*(cover|branch)|(ruff|flake8):\s*noqa
            |pylint:\s*(disable|skip)|(pyright|ty):\s*ignore|mypy:\s*(ignore|disable|allow)
            |rubocop:disable|shellcheck\s+disable).*
    | (//|/\*)\s*(eslint-disable|@ts-(ignore|nocheck|expect-error)|(istanbul|c8|v8)\s+ignore
            |node:coverage|(biome|oxlint|deno-lint)-(ignore|disable)|nolint|lint:(file-)?ignore
            |\#nosec|NOPMD|NOSONAR|CHECKSTYLE:OFF).*
    | ^\#!?\[(allow|expect)\(.* | ^@(SuppressWarnings|(typing\.)?no_type_check)\b.*""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_CARRIERS = ("comment", "attribute_item", "inner_attribute_item", "annotation", "decorator")


class Suppression(NamedTuple):
    text: str
    line: int
    start: int
    end: int


def suppressions(path: str, text: str) -> list[Suppression]:
    language = language_of(path)
    if language is None or not _SUPPRESSION.search(re.sub(r"(?m)^\s+", "", text)):
        return []
    found = []
    for node in parse(text, language).find_all(regex=r"^(#|//|/\*|@)", pattern="$NODE"):
        if node.kind().endswith(_CARRIERS) and (match := _SUPPRESSION.search(node.text())):
            start, end = span(node)
            kept_newline = len(match[0]) - len(match[0].rstrip())
            found.append(
                Suppression(
                    match[0].strip(), first_line(node), start + match.start(), end - kept_newline
                )
            )
    return found


def without(text: str, unwanted: list[Suppression]) -> str:
    for each in sorted(unwanted, key=lambda each: each.start, reverse=True):
        before = text[: each.start].rstrip(" \t")
        after = text[each.end :]
        # A line that held nothing else goes too, so that no linter counts it as blank.
        alone = before.endswith("\n") or not before
        text = before + (after.removeprefix("\n") if alone else after)
    return text
