"""A block's sentences, each made whole and given its context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import NamedTuple

from earned.drift.prose.lexicon.doubts import NotCheckable
from earned.drift.prose.lexicon.marks import MARK, has_code, marked, unmarked
from earned.drift.prose.lexicon.patterns import pattern
from earned.drift.prose.limits.titles import title_scope
from earned.drift.prose.markdown.blocks import Block
from earned.drift.prose.sentences.lists import Prohibition, as_sentence, prohibition_in
from earned.drift.prose.sentences.pronouns import antecedent, has_no_object, with_referents
from earned.drift.prose.sentences.splitting import one_order_each, sentences
from earned.drift.prose.sentences.tables import row_sentences
from earned.drift.rule import Scope

MAX_PARAGRAPH = 10_000
MOST_NOTES = 12
"""How many sentences or blocks on either side can bear on a statement."""

_MAX_TITLE = 600
_ONLY_CODE = pattern(rf"\W*?{MARK}[^\w⟨]*")
_ONLY_A_LIST = pattern(rf"{MARK}(?:, {MARK})+\.?")
# A later block that starts like this takes back part of the rule above it.
_OPENS_EXCEPTION = pattern(
    r"\W*(?:(?:the )?(?:only |one |sole )?exceptions?(?::| is| are)"
    r"(?! *(?:never|always|use|raise|throw|catch|do)\b)|(?:except|however|but|that said|note)\b"
    r"|test[\w ]* (?:may \w+ freely|(?:is|are) exempt)"
    r"|.{0,200}\b(?:(?:from|to) (?:this|that)\b(?! \w)|(?:this|that|previous) (?:rule|ban)"
    r"|(?:(?:is|are) allowed to|may|can)\.?$|ignore this|rule above"
    r"|(?:this|that) (?:does not|doesn't) apply))"
)
_EXCEPTIONS_LEAD = pattern(r"\W*(?:exceptions?|(?:only )?allowed(?: in)?)\W*")


@dataclass
class Statement:
    sentence: str
    """Marked, and completed from its list's heading or its table's columns."""
    quote: str
    line: int
    block: Block
    scope: Scope
    earlier: Sequence[str]
    """The block's sentences before it."""
    later: Sequence[str]
    """The block's sentences after it, then those of its sub-items and of any exception below."""

    @property
    def passage(self) -> tuple[str, ...]:
        return (*self.earlier, self.sentence, *self.later)


class _Sentence(NamedTuple):
    offset: int
    """The number of lines of its block before it."""
    text: str
    quote: str


def statements(blocks: Sequence[Block], index: int) -> Iterator[Statement]:
    """Raises NotCheckable when a heading above the block sets a condition."""
    block = blocks[index]
    if any(len(text) > MAX_PARAGRAPH for text in (block.text, *block.above)):
        raise NotCheckable(f"it is in or under a paragraph of over {MAX_PARAGRAPH:,} characters")
    is_listed = block.kind in ("item", "row") or _ONLY_A_LIST.fullmatch(marked(block.text))
    prohibition = prohibition_in([_title(text) for text in block.above]) if is_listed else None
    scope = scope_of(block).narrowed(prohibition.scope if prohibition else Scope())
    found = list((_of_row if block.kind == "row" else _of_text)(block, prohibition))
    texts = [each.text for each in found]
    notes, subject = list(_notes_below(blocks, index)), _subject_above(block)
    for n, (offset, sentence, quote) in enumerate(found):
        earlier, later = texts[max(0, n - MOST_NOTES) : n], texts[n + 1 : n + MOST_NOTES]
        previous = antecedent(earlier) if earlier else subject
        if has_code(previous) and has_no_object(sentence):
            sentence, quote = f"{previous} — {sentence}", f"{unmarked(previous)}. {quote}"
        sentence = with_referents(sentence, previous if has_code(previous) else subject)
        yield Statement(sentence, quote, block.line + offset, block, scope, earlier, later + notes)


def scope_of(block: Block) -> Scope:
    """What the headings and lead-ins above it say."""
    return reduce(Scope.narrowed, (title_scope(_title(text)) for text in block.above), Scope())


def _of_row(row: Block, prohibition: Prohibition | None) -> Iterator[_Sentence]:
    cells = [(title, marked(text).rstrip(".")) for title, text in row.cells]
    with_titles = "; ".join(f"{title}: {text}" for title, text in row.cells if text)
    written = marked(row.text)
    for sentence in row_sentences(cells, prohibition):
        yield _Sentence(0, sentence, unmarked(written) if sentence == written else with_titles)


def _of_text(block: Block, prohibition: Prohibition | None) -> Iterator[_Sentence]:
    """A list's prohibition bears on the first sentence of an item only."""
    for offset, text in sentences(marked(block.text)):
        for written in one_order_each(text):
            sentence, quote = as_sentence(written, prohibition), unmarked(written)
            if prohibition and sentence != written:
                quote = f"{block.above[-1].rstrip(':')}: {quote}"
            yield _Sentence(offset, sentence, quote)
            prohibition = None


@lru_cache(maxsize=256)
def _title(text: str) -> str:
    """Of a lead-in, only the last sentence introduces what follows."""
    return "".join(sentence for _, sentence in sentences(marked(text))[-1:])[:_MAX_TITLE]


def _subject_above(block: Block) -> str:
    """A heading or parent item that is nothing but a piece of code."""
    title = _title(block.above[-1]) if block.above else ""
    return title.rstrip(":") if _ONLY_CODE.fullmatch(title) else ""


def _notes_below(blocks: Sequence[Block], index: int) -> Iterator[str]:
    """The sentences of the following blocks that still speak of this one."""
    block = blocks[index]
    for distance, other in enumerate(blocks[index + 1 : index + MOST_NOTES]):
        if other.section != block.section and block.kind != "heading":
            return
        if other.kind == "fence" or len(other.text) > MAX_PARAGRAPH:
            continue
        is_child = block.text in other.above[len(block.above) :]
        goes_on = not distance and other.kind == "paragraph" and block.kind != "item"
        if not (is_child or goes_on or _OPENS_EXCEPTION.match(other.text)):
            return
        if _EXCEPTIONS_LEAD.fullmatch(other.text):
            continue
        is_excepted = other.above and _EXCEPTIONS_LEAD.fullmatch(other.above[-1])
        for _, sentence in sentences(marked(other.text)):
            yield f"Exception: {sentence}" if is_excepted else sentence
