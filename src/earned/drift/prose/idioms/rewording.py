"""Putting a sentence's idioms into the plain words that the grammar reads."""

from earned.drift.prose.idioms.choices import CHOICES, CONSTRUCT_CHOICES
from earned.drift.prose.idioms.orders import ORDERS
from earned.drift.prose.idioms.places import CONFINEMENTS, PROTECTIONS
from earned.drift.prose.idioms.predicates import PREDICATES
from earned.drift.prose.lexicon.patterns import pattern

IDIOMS = (*ORDERS, *PREDICATES, *CHOICES, *CONFINEMENTS, *PROTECTIONS, *CONSTRUCT_CHOICES)
"""Applied in this order, each to the result of the one before."""


def in_plain_words(sentence: str) -> str:
    lowered = sentence.lower()
    for _, cues, said, plain in IDIOMS:
        if any(map(lowered.__contains__, cues.split("|"))):
            sentence = pattern(said).sub(plain, sentence)
            lowered = sentence.lower()
    return sentence
