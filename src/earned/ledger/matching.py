"""Recognising a reviewer's earlier finding in new words."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from earned.ledger.fold import Entry, file_of
from earned.ledger.judgement import Claim
from earned.ledger.rows import CODE_FACT, WAIVERS
from earned.ledger.verifier import JOINER

_SIMILAR = 0.5
# Scripts that put no spaces between words.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+"
# What marks a word as code: a digit, a sign, a dot or a capital inside it, or a leading `--`.
_CODE_NAME = r"[\d_`(/]|\w\.\w|\p{Ll}\p{Lu}|^--"
# Two sentences that differ only by words of one group are about different things.
_CONTRASTS = [
    frozenset(group.split())
    for group in """
    width height depth length, min max minimum maximum, x y z, left right top bottom, row column,
    rows columns, start end, first last, read write, reads writes, input output, import export,
    upload download, login logout, request response, client server, source target destination,
    get set post put patch delete create update, open close, encode decode, encrypt decrypt,
    latitude longitude, username password email phone name address, key value, upper lower,
    in out, add remove, enable disable, before after
    """.split(",")
]


class _Summary(NamedTuple):
    head: str
    words: list[str]
    tokens: frozenset[str]


def rematch(
    claims: Sequence[Claim], earlier: Sequence[Entry], answered: Collection[str]
) -> dict[str, Entry]:
    """The earlier finding that each new claim rewords, by the claim's own id.

    Exact ids are settled first and then the best overlaps, so the order of a report cannot make
    one finding take another's place.
    """
    exact = {claim.id for claim in claims} & {entry.id for entry in earlier}
    neighbours = defaultdict(list)
    for entry in earlier:
        if entry.id not in exact and not entry.is_measured:
            neighbours[_place(entry.class_, entry.where)].append(entry)
    pairs = []
    for claim in claims:
        if claim.id in exact or (claim.wording.where or "").startswith(CODE_FACT):
            continue
        for entry in neighbours[_place(claim.class_, claim.wording.where)]:
            # A wrong match would waive or close the new finding, so ask more of these.
            cautious = entry.status in WAIVERS or entry.id in answered
            if score := _likeness(claim.wording.summary, entry, cautious):
                rank = (score, entry.where == claim.wording.where, entry.status == "open")
                pairs.append((rank, claim.id, entry))
    matches: dict[str, Entry] = {}
    taken = set()
    for _, id, entry in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if id not in matches and entry.id not in taken:
            matches[id] = entry
            taken.add(entry.id)
    return matches


def by_summary(summary: str, earlier: Sequence[Entry]) -> Entry | None:
    """The finding that an answer without an id is about."""
    scored = [
        (score, entry) for entry in earlier if (score := _likeness(summary, entry, cautious=True))
    ]
    best = max(scored, key=lambda pair: (pair[0] > 1, pair[1].is_debt, pair[0]), default=None)
    return best[1] if best else None


def _place(class_: str, where: str | None) -> tuple[str, str]:
    return "missing" if class_ == "partial" else class_, file_of(where).removeprefix("./")


def _likeness(summary: str, entry: Entry, cautious: bool) -> float:
    """0 for another finding, up to 1 for similar words, and over 1 for an equal head."""
    wordings = [entry.summary, *([entry.first_worded.summary] if entry.first_worded else [])]
    return max(_compare(_tokenised(summary), _tokenised(earlier), cautious) for earlier in wordings)


def _compare(new: _Summary, old: _Summary, cautious: bool) -> float:
    shared = len(new.tokens & old.tokens)
    overlap = shared / (len(new.tokens | old.tokens) or 1)
    if new.head == old.head:
        return 2 + overlap
    if overlap < _SIMILAR:
        return 0
    swap = _only_swap(new.words, old.words)
    return 0 if swap and (cautious or _name_different_things(*swap)) else overlap


def _only_swap(new: list[str], old: list[str]) -> tuple[str, str] | None:
    """The two words, when one sentence is the other with a single word replaced."""
    if len(new) != len(old) or len(new) < 2:
        return None
    swaps = {(a, b) for a, b in zip(new, old, strict=True) if a.lower() != b.lower()}
    return swaps.pop() if len(swaps) == 1 else None


def _name_different_things(one: str, other: str) -> bool:
    if one.isdigit() and other.isdigit():
        # A count or a line number moves between reports of one finding.
        return False
    if regex.search(_CODE_NAME, one) and regex.search(_CODE_NAME, other):
        return True
    return any({one.lower(), other.lower()} <= group for group in _CONTRASTS)


@lru_cache(maxsize=65536)
def _tokenised(summary: str) -> _Summary:
    lowered = summary.lower()
    tokens = set(regex.findall(r"[\p{L}\p{M}\p{N}]{3,}", regex.sub(_UNSPACED, " ", lowered)))
    # Scripts without spaces between words are compared by pairs of characters.
    for run in regex.findall(_UNSPACED, lowered):
        tokens.update(run[start : start + 2] for start in range(len(run) - 1))
    words = [word.strip(".,;:!\"'") for word in summary.split()]
    return _Summary(lowered.partition(JOINER)[0].strip(), words, frozenset(tokens))
