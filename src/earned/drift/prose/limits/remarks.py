"""What the rest of a passage, and of the document, adds to a ban: exceptions and successors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from earned.drift.prose.bans.ban import Ban
from earned.drift.prose.bans.forms import find_bans
from earned.drift.prose.checks.code import rule_id
from earned.drift.prose.lexicon.code import GLOBALS
from earned.drift.prose.lexicon.english import NEVER
from earned.drift.prose.lexicon.marks import MARK, codes_in, mark, marked
from earned.drift.prose.lexicon.paths import at_any_depth
from earned.drift.prose.lexicon.patterns import pattern
from earned.drift.prose.lexicon.permissions import allows, permitted_verbs
from earned.drift.prose.limits.exceptions import after_exception
from earned.drift.prose.markdown.blocks import Block
from earned.drift.prose.sentences.splitting import sentences
from earned.drift.prose.sentences.statements import MAX_PARAGRAPH, MOST_NOTES, Statement
from earned.drift.rule import Scope

_NEGATES = pattern(rf"\b(?:{NEVER}|avoid|no|not)\b(?! apply)")
_HAS_OWN_BAN = pattern(rf"(?:[\w ]+:)?\W*(?:{NEVER}|avoid|no) .*⟨")
_ABOUT_SECTION = pattern(
    r"\b(?:these|this section|(?:rules|bans|of the) above|all of them|from (?:both|either|them))\b"
    r"|^[^(;]* (?:is|are) exempt$"
)
# `§` stands for the banned code.
_RESERVES_IT = pattern(
    r"(?m)(?:^|[;,] (?:and |but )?)(?:only )?(?:use|reserve|keep) § (?:only )?(?:for|when|if|to)\b"
)
_ADVISES_A_NAMESAKE = pattern(
    r"(?m)(?:^|[;,:—–-] )(?:(?:use|prefer) (?:\w+'s|our(?: own)?) §|(?:use )?§ from ⟨\w*⟩$)"
)
_PLACE_OR_EXAMPLE = pattern(rf"\b(?:in|under|inside|within|like|such as|e\.g\.,?|bad:) {MARK}")


class Exceptions:
    """The sentences of a document that allow something, wherever they stand."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.by_rule: dict[str, list[str]] = defaultdict(list)
        self._by_section: dict[int, list[str]] = defaultdict(list)
        for block in blocks:
            if block.kind != "fence" and len(block.text) <= MAX_PARAGRAPH and allows(block.text):
                for _, sentence in sentences(marked(block.text)):
                    if allows(sentence):
                        self._add(block, sentence)

    def _add(self, block: Block, sentence: str) -> None:
        if block.kind == "paragraph" and _ABOUT_SECTION.search(sentence):
            self._by_section[block.section].append(sentence)
        elif not _NEGATES.search(sentence) and not any(find_bans(sentence)):
            for code in (*codes_in(sentence), *permitted_verbs(sentence)):
                self.by_rule[rule_id(code)].append(sentence)

    def applied_to(self, scope: Scope, statement: Statement, code: str, rest: str) -> Scope:
        """What is left of the scope of a ban on `code`. `rest` is the end of its sentence."""
        notes = (
            rest,
            *remarks_on(statement),
            *self._by_section[statement.block.section][:MOST_NOTES],
            *self.by_rule.get(rule_id(code), ())[:MOST_NOTES],
        )
        for note in dict.fromkeys(notes):
            scope = scope.narrowed(after_exception(note, code))
        return scope


def remarks_on(statement: Statement) -> list[str]:
    return [note for note in statement.later if not _HAS_OWN_BAN.match(note)]


def is_also_advised(statement: Statement, code: str) -> bool:
    """As in "use `b`, not `a`. Reserve `a` for large files", or "use Paper's `a`, not theirs"."""
    passage = "\n".join(statement.passage).replace(mark(code), "§")
    # The check for a built-in spares a file that imports a namesake.
    has_namesake = code not in GLOBALS and _ADVISES_A_NAMESAKE.search(passage)
    return passage.count("§") > 1 and bool(has_namesake or _RESERVES_IT.search(passage))


def recommended_code(statement: Statement, bans: Sequence[Ban]) -> list[str]:
    """The other code that the passage names, but for examples of the ban and its places."""
    banned = {code for ban in bans for code in ban.codes}
    ids = set(map(rule_id, banned))
    places = {glob for ban in bans for group in ban.scope.globs for glob in group}
    nearby = (each for each in (*statement.earlier, *statement.later) if not _NEGATES.search(each))
    text = _PLACE_OR_EXAMPLE.sub("", " ".join((statement.sentence, *nearby)))
    return [
        code
        for code in dict.fromkeys(codes_in(text))
        if code not in banned
        and at_any_depth(code) not in places
        and not (rule_id(code) in ids and code.endswith("()"))
    ]
