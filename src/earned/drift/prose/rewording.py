"""Putting a sentence's idioms into the plain words that the grammar reads."""

from earned.drift.prose.idioms import CHOICES, NAMED_CONSTRUCTS, ORDERS, VERDICTS
from earned.drift.prose.place_idioms import CONFINEMENTS, PATHS
from earned.drift.prose.spans import pattern

_IDIOMS = (*ORDERS, *VERDICTS, *CHOICES, *CONFINEMENTS, *PATHS, *NAMED_CONSTRUCTS)


def in_plain_words(sentence: str) -> str:
    lowered = sentence.lower()
    for cues, said, plain in _IDIOMS:
        if any(cue in lowered for cue in cues.split("|")):
            sentence = pattern(said).sub(plain, sentence)
            lowered = sentence.lower()
    return sentence
