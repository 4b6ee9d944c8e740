"""A document's sentences, each made whole and placed: what the reader turns into rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce

from earned.drift.prose.blocks import Block
from earned.drift.prose.frames import completed, frame_of, one_order_each, row_sentences
from earned.drift.prose.objects import NEVER
from earned.drift.prose.paths import is_path
from earned.drift.prose.scopes import CONDITIONAL, title_scope
from earned.drift.prose.spans import SPAN, NotCheckable, marked, pattern, sentences, spans, unmarked
from earned.drift.rule import Scope

MAX_PARAGRAPH = 10_000
MOST_NOTES = 12
_MAX_TITLE = 600
_OPENS_EXCEPTION = pattern(
    r"\W*(?:(?:the )?(?:only |one |sole )?exceptions?(?::| is| are)"
    r"(?! *(?:never|always|use|raise|throw|catch|do)\b)|(?:except|however|but)\b"
    r"|test[\w ]* (?:may \w+ freely|(?:is|are) exempt)"
    r"|.{0,200}\b(?:(?:from|to) (?:this|that)\b(?! \w)|(?:this|that|previous) (?:rule|ban)"
    r"|(?:(?:is|are) allowed to|may|can)\.?$|ignore this|rule above"
    r"|(?:this|that) (?:does not|doesn't) apply))"
)
_EXCEPTIONS_LEAD = pattern(r"\W*(?:exceptions?|(?:only )?allowed(?: in)?)\W*")
_HAS_NO_OBJECT = pattern(
    rf"\W*(?:please |so )?(?:{NEVER}|avoid|hands off|leave (?:it|them))\b[^⟨;—]*(?:$|[;—])"
)
_PASSIVE_PRONOUN = pattern(
    r"^(?:it|they)(?= (?:must|should|may) (?:not|never) be| (?:is|are) (?:banned|forbidden))"
)
_TOPIC = pattern(rf"\W*?(?:the (?:\w+ \()?|everything in |code in )?({SPAN}|tests\b)")
_THERE = pattern(r"(⟩(?: \w+){0,3}?) (?:(?:from |in )?there(?! is| are)|(?:from|in) (?:it|them))\b")
_PLACE_AS_SUBJECT = pattern(
    r"(?:^|(?<=[;:—] )|(?<=so )|(?<=and ))(?:it|they|this (?:crate|package|module|folder|layer))"
    r"(?= (?:(?:must|should|may) (?:not|never)|cannot) (?!be))"
)
_ONLY_CODE = pattern(rf"\W*?{SPAN}[^\w⟨]*")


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


@lru_cache(maxsize=256)
def _title(text: str) -> str:
    """Of a lead-in, only the last sentence introduces what follows."""
    return "".join(sentence for _, sentence in sentences(marked(text))[-1:])[:_MAX_TITLE]


def scope_of(block: Block) -> Scope:
    return reduce(Scope.narrowed, (title_scope(_title(text)) for text in block.above), Scope())


def statements(blocks: Sequence[Block], index: int) -> Iterator[Statement]:
    """Raises NotCheckable when a heading above the block sets a condition."""
    block = blocks[index]
    if any(len(text) > MAX_PARAGRAPH for text in (block.text, *block.above)):
        raise NotCheckable(f"it is in or under a paragraph of over {MAX_PARAGRAPH:,} characters")
    is_listed = block.kind in ("item", "row")
    frame = frame_of([_title(text) for text in block.above]) if is_listed else None
    scope = scope_of(block).narrowed(frame.scope if frame else Scope())
    if block.kind == "row":
        cells = [(title, marked(text).rstrip(".")) for title, text in block.cells]
        said = row_sentences(cells, frame)
        written = [(0, marked(block.text))] * len(said)
    else:
        written = sentences(marked(block.text))
        written = [(offset, part) for offset, text in written for part in one_order_each(text)]
        said = [completed(text, None if n else frame) for n, (_, text) in enumerate(written)]
    notes = list(_notes_below(blocks, index))
    for n, (offset, original) in enumerate(written):
        sentence, quote = said[n], unmarked(original)
        if sentence != original and block.kind == "row":
            quote = "; ".join(f"{title}: {text}" for title, text in block.cells if text)
        elif sentence != original and frame:
            quote = f"{block.above[-1].rstrip(':')}: {quote}"
        previous = _antecedent(said[:n]) if n else _subject_above(block)
        if "⟨" in previous and _HAS_NO_OBJECT.match(sentence):
            # "Do not edit it" needs the sentence that says what "it" is.
            sentence, quote = f"{previous} — {sentence}", f"{unmarked(previous)}. {quote}"
        sentence = _with_place(sentence, previous if "⟨" in previous else _subject_above(block))
        later = [*said[n + 1 : n + MOST_NOTES], *notes]
        earlier = said[max(0, n - MOST_NOTES) : n]
        yield Statement(sentence, quote, block.line + offset, block, scope, earlier, later)


def _antecedent(earlier: Sequence[str]) -> str:
    """The sentence before, or past one that names no code, a sentence about generated files."""
    is_interrupted = len(earlier) > 1 and "⟨" not in earlier[-1] and "generated" in earlier[-2]
    return earlier[-2 if is_interrupted else -1]


def _subject_above(block: Block) -> str:
    """A heading or parent item that is nothing but a piece of code."""
    title = _title(block.above[-1]) if block.above else ""
    return title.rstrip(":") if _ONLY_CODE.fullmatch(title) else ""


def _with_place(sentence: str, previous: str) -> str:
    """Name the code or the folder that "there" or "it" stands for."""
    subject = _TOPIC.match(previous)
    if subject and previous.count("⟨") == 1 and not CONDITIONAL.search(previous):
        sentence = _PASSIVE_PRONOUN.sub(subject[1], sentence)
    topics = (found[1] for found in (_TOPIC.match(sentence), subject) if found)
    place = next((each for each in topics if each[0] != "⟨" or is_path(spans(each)[0])), None)
    if not place:
        return sentence
    return _PLACE_AS_SUBJECT.sub(place, _THERE.sub(rf"\1 in {place}", sentence))


def _notes_below(blocks: Sequence[Block], index: int) -> Iterator[str]:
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
