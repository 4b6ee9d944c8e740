"""Finding the structured parts of a Markdown report: fenced blocks and front matter."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from earned.ledger.refusal import Refusal

_FENCE = re.compile(r"\s*(`{3,}+|~{3,}+)([^`]*)")
_FRONT_MATTER_CHARACTERS = 256 * 1024
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
# `key: value`, where the value starts with a sign that YAML reserves or holds another `: `.
_PROSE_VALUE = re.compile(r"(?m)^([ \t]*(?:- )?[\w-]+: +)([`@].*|[^\s\"'\[{|>#][^#\n]*: .*)$")


class Block(NamedTuple):
    text: str
    closed: bool


def fenced_blocks(text: str, labels: Collection[str]) -> Iterator[Block]:
    """The blocks with one of these labels, except those that another fence quotes."""
    opener, body = "", None
    for line in text.split("\n"):
        fence = _FENCE.fullmatch(line)
        mark, label = (fence[1], fence[2].strip().lower()) if fence else ("", "")
        if not mark or not mark.startswith(opener):
            if body is not None:
                body.append(line)
        elif label in labels:
            # A fence as long as the open one cannot be quoted by it: that one was never closed.
            opener, body = mark, list[str]()
        elif not opener:
            opener = mark
        elif not label:
            if body is not None:
                yield Block("\n".join(body), closed=True)
            opener, body = "", None
    if body is not None:
        yield Block("\n".join(body), closed=False)


def json_in(block: Block, name: str) -> Any:
    if not block.closed:
        raise Refusal("unterminated_block", f"{name} has no closing fence")
    try:
        return json.loads(block.text)
    except (ValueError, RecursionError) as error:
        raise Refusal("invalid_json", f"{name} is not JSON: {error}") from error


def front_matter(text: str, name: str) -> dict[str, Any]:
    """Empty when there is none. Every scalar is a string, so `04` and `no` stay as written."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return {}
    if len(found[1]) > _FRONT_MATTER_CHARACTERS:
        raise Refusal("input_too_large", f"the front matter of {name} is over the limit of 256 KB")
    import yaml

    try:
        try:
            fields = yaml.load(found[1], yaml.BaseLoader)
        except yaml.YAMLError:
            # Agents leave sentences such as `reason: Missing: the header` unquoted.
            fields = yaml.load(_PROSE_VALUE.sub(_quoted, found[1]), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at its line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "it cannot be parsed"
        message = f"the front matter of {name} is not valid YAML{place}: {problem}"
        raise Refusal("invalid_front_matter", message) from error
    return fields if isinstance(fields, dict) else {}


def _quoted(line: re.Match[str]) -> str:
    return line[1] + "'" + line[2].replace("'", "''") + "'"
