"""Putting back the code or the folder that "it", "they" or "there" stands for."""

from collections.abc import Sequence

from earned.drift.prose.lexicon.english import CONDITIONAL, NEVER
from earned.drift.prose.lexicon.marks import MARK, codes_in, has_code
from earned.drift.prose.lexicon.paths import is_path
from earned.drift.prose.lexicon.patterns import pattern

_HAS_NO_OBJECT = pattern(
    rf"\W*(?:please |so )?(?:{NEVER}|avoid|hands off|leave (?:it|them))\b[^⟨;—]*(?:$|[;—])"
)
_PASSIVE_PRONOUN = pattern(
    r"^(?:it|they)(?= (?:must|should|may) (?:not|never) be| (?:is|are) (?:banned|forbidden))"
)
# The code, or the tests, that a sentence starts by speaking of.
_TOPIC = pattern(rf"\W*?(?:the (?:\w+ \()?|everything in |code in )?({MARK}|tests\b)")
_THERE = pattern(r"(⟩(?: \w+){0,3}?) (?:(?:from |in )?there(?! is| are)|(?:from|in) (?:it|them))\b")
_PLACE_AS_SUBJECT = pattern(
    r"(?:^|(?<=[;:—] )|(?<=so )|(?<=and ))(?:it|they|this (?:crate|package|module|folder|layer))"
    r"(?= (?:(?:must|should|may) (?:not|never)|cannot) (?!be))"
)


def antecedent(earlier: Sequence[str]) -> str:
    """The sentence before, or past one that names no code, a sentence about generated files."""
    is_interrupted = len(earlier) > 1 and not has_code(earlier[-1]) and "generated" in earlier[-2]
    return earlier[-2 if is_interrupted else -1]


def has_no_object(sentence: str) -> bool:
    """As in "do not edit it", which needs the sentence that says what "it" is."""
    return bool(_HAS_NO_OBJECT.match(sentence))


def with_referents(sentence: str, previous: str) -> str:
    subject = _TOPIC.match(previous)
    if subject and len(codes_in(previous)) == 1 and not CONDITIONAL.search(previous):
        sentence = _PASSIVE_PRONOUN.sub(subject[1], sentence)
    topics = (found[1] for found in (_TOPIC.match(sentence), subject) if found)
    place = next(filter(_is_place, topics), None)
    if not place:
        return sentence
    return _PLACE_AS_SUBJECT.sub(place, _THERE.sub(rf"\1 in {place}", sentence))


def _is_place(topic: str) -> bool:
    return all(map(is_path, codes_in(topic)))
