"""Finding the bad and good examples of a document, and which of them belong together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from earned.drift.prose.lexicon.labels import calls_it_bad
from earned.drift.prose.lexicon.patterns import code_pattern, pattern
from earned.drift.prose.lexicon.permissions import allows
from earned.drift.prose.markdown.blocks import Block

_COMMENT = code_pattern(r"(?:^|\s)(?:#|//|--|/\*)\s(.*)")
# "Bad: `a()`", in a line of prose.
_INLINE = code_pattern(r"(?m)(?:^|(?<=`)[.,;]? )([^`\n]{0,24}?[:❌✅✗✓]) *`([^`]+)`(?! \w+ )")
_NOT_CODE = pattern(r"(?:ba|z)?sh|console|shell|te?xt|markdown|md|ya?ml|json|toml")
# Prose with one of these says that its examples are about one situation, or about names.
_SITUATION = pattern(r"\b(?:when|if|inside|untrusted|user input|loops?|async|nam(?:es?|ing))\b")
_ADVISES = pattern(r"\b(?:use|prefer|instead|avoid|never|don't|do not)\b")
_MAX_LABEL_TITLE = 40
_MAX_LABEL_PARAGRAPH = 79


class Example(NamedTuple):
    is_bad: bool | None
    label: str
    rows: list[str]
    line: int
    block: Block

    @property
    def code(self) -> str:
        return "\n".join(self.rows)


class Topic(NamedTuple):
    examples: list[Example]
    is_general: bool
    """False when the prose around them sets a condition or makes an exception."""


def topics(blocks: Sequence[Block]) -> list[Topic]:
    """A section's examples belong together, as do those under "Bad" and "Good" subheadings."""
    examples: dict[tuple[str, ...], list[Example]] = defaultdict(list)
    limited = set()
    for index, block in enumerate(blocks):
        titles = _titles_of(block)
        if block.kind == "fence":
            examples[titles] += _fenced(block, blocks[index - 1].text if index else "")
        else:
            examples[titles] += _inline(block)
            if _SITUATION.search(block.text) or allows(block.text):
                limited |= {titles, (*titles, block.text)}

    def is_general(titles: tuple[str, ...]) -> bool:
        is_lead_in = bool(titles) and titles[-1].endswith(":")
        return titles not in limited and not (is_lead_in and titles[:-1] in limited)

    return [Topic(found, is_general(titles)) for titles, found in examples.items()]


def _titles_of(block: Block) -> tuple[str, ...]:
    titles = (*block.above, block.text) if block.kind == "heading" else block.above
    return tuple(t for t in titles if len(t) > _MAX_LABEL_TITLE or calls_it_bad(t) is None)


def _inline(block: Block) -> Iterator[Example]:
    for found in _INLINE.finditer(block.text):
        if (is_bad := calls_it_bad(found[1])) is not None:
            yield Example(is_bad, found[1], [found[2]], block.line, block)


def _fenced(block: Block, text_above: str) -> list[Example]:
    """Split a code block at its "bad" and "good" comments."""
    if _NOT_CODE.match(block.info):
        return []
    if block.info == "diff":
        is_advice = _ADVISES.search(" ".join((*block.above[-1:], text_above)))
        return _sides(block) if is_advice else []
    label = text_above if len(text_above) <= _MAX_LABEL_PARAGRAPH else ""
    examples = [Example(calls_it_bad(label), label, [], block.line + 1, block)]
    for line, row in enumerate(block.text.split("\n"), block.line + 1):
        comment = _COMMENT.search(row)
        if comment and (is_bad := calls_it_bad(comment[1])) is not None:
            examples.append(Example(is_bad, comment[1], [], line, block))
        if code := (row[: comment.start()] if comment else row).strip():
            examples[-1].rows.append(code)
    return [example for example in examples if example.is_bad is not None and example.rows]


def _sides(diff: Block) -> list[Example]:
    rows = diff.text.split("\n")
    sides = {sign: [row[1:].strip() for row in rows if row.startswith(sign)] for sign in "-+"}
    return [Example(sign == "-", "", side, diff.line + 1, diff) for sign, side in sides.items()]
