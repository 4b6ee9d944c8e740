"""One instruction file's Markdown into rules."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce

from earned.config.drift import Severity
from earned.drift.document import Document
from earned.drift.prose.allowances import (
    allowance,
    allows,
    named_places,
    own_places,
    permitted_verbs,
)
from earned.drift.prose.bans import find_bans
from earned.drift.prose.blocks import Block, read_blocks
from earned.drift.prose.embedded import add_fenced_rules, is_rule_fence, split_front_matter
from earned.drift.prose.examples import shown_rules
from earned.drift.prose.lengths import length
from earned.drift.prose.names import naming, naming_of_tests
from earned.drift.prose.objects import NEVER, Ban
from earned.drift.prose.paths import at_any_depth, is_file_name
from earned.drift.prose.protected import marked_in_tree, protection
from earned.drift.prose.purposes import require_unconditional
from earned.drift.prose.spans import SPAN, NotCheckable, mark, marked, pattern, sentences, spans
from earned.drift.prose.statements import MAX_PARAGRAPH, MOST_NOTES, Statement, scope_of, statements
from earned.drift.prose.terms import checks_for, name_of
from earned.drift.rule import Check, Import, Protected, Rule, Scope, Unchecked

_MAX_QUOTE = 240
_ABSOLUTE = pattern(rf"\b(?:{NEVER}|must|always)\b")
_INSTRUCTS = pattern(rf"{_ABSOLUTE.pattern}|\b(?:avoid|prefer|instead of|should)\b|^(?:no|use) ")
_NEGATES = pattern(rf"\b(?:{NEVER}|avoid|no|not)\b(?! apply)")
_HAS_OWN_BAN = pattern(rf"(?:[\w ]+:)?\W*(?:{NEVER}|avoid|no) .*⟨")
_ABOUT_SECTION = pattern(
    r"\b(?:these|this section|(?:rules|bans|of the) above|all of them|from (?:both|either|them))\b"
    r"|^[^(;]* (?:is|are) exempt$"
)
_GENERATES = pattern(r"generat|codegen|rebuil|\bbuilt from|compiled from|\bthen run\b")
_INCLUDE = re.compile(r"`[^`]*`|(?<![\w`])@((?:\.{1,2}/)*[\w.-][\w./-]*\w)")


def read_prose(path: str, text: str) -> Document:
    document = Document()
    blocks = read_blocks(split_front_matter(document, text.replace("\r", "\n")))
    _Reader(document, path, blocks).read()
    return document


class _Reader:
    def __init__(self, document: Document, path: str, blocks: list[Block]) -> None:
        self.document = document
        self.path = path
        self.blocks = blocks
        self.allowances: dict[str | int, list[str]] = defaultdict(list)
        """Sentences that allow something, by the rule id or the section that they speak of."""

    def read(self) -> None:
        for block in self.blocks:
            if block.kind != "fence" and len(block.text) <= MAX_PARAGRAPH and allows(block.text):
                self._note_allowances(block)
        for index, block in enumerate(self.blocks):
            if block.kind == "fence":
                self._read_fence(block)
                continue
            self.document.imports += filter(None, _INCLUDE.findall(block.text))
            try:
                for statement in statements(self.blocks, index):
                    self._read_statement(statement)
            except NotCheckable as doubt:
                if _INSTRUCTS.search(block.text[:MAX_PARAGRAPH]):
                    self._leave(block.text, block.line, str(doubt))
        self._read_examples()

    def _note_allowances(self, block: Block) -> None:
        for _, sentence in sentences(marked(block.text)):
            if not allows(sentence):
                continue
            if block.kind == "paragraph" and _ABOUT_SECTION.search(sentence):
                self.allowances[block.section].append(sentence)
            elif not _NEGATES.search(sentence) and not any(find_bans(sentence)):
                for name in map(name_of, (*spans(sentence), *permitted_verbs(sentence))):
                    self.allowances[name].append(sentence)
                    self.document.permits.append(name)

    def _read_statement(self, statement: Statement) -> None:
        count, doubts = len(self.document.rules), []
        found = list(find_bans(statement.sentence))
        doubts += [each for each in found if isinstance(each, NotCheckable)]
        bans = [each for each in found if isinstance(each, Ban)]
        instead = _recommended(statement, bans) if bans else []
        if any(_is_also_advised(statement, code) for ban in bans for code in ban.codes):
            bans, doubts = [], [NotCheckable("it also says when to use what it bans")]
        for ban, code in ((each, code) for each in bans for code in each.codes):
            try:
                self._add_ban(statement, ban, code, instead)
            except NotCheckable as doubt:
                doubts.append(doubt)
        try:
            self._add_file_rules(statement)
        except NotCheckable as doubt:
            doubts.append(doubt)
        if len(self.document.rules) == count and (doubts or _INSTRUCTS.search(statement.sentence)):
            reason = str(doubts[0]) if doubts else "it names no code or path that could be checked"
            self._leave(statement.quote, statement.line, reason)

    def _after_exceptions(self, statement: Statement, scope: Scope, code: str, rest: str) -> Scope:
        notes = (
            rest,
            *_remarks(statement),
            *self.allowances[statement.block.section][:MOST_NOTES],
            *self.allowances[name_of(code)][:MOST_NOTES],
        )
        return reduce(
            Scope.narrowed, (allowance(note, code) for note in dict.fromkeys(notes)), scope
        )

    def _add_ban(self, statement: Statement, ban: Ban, code: str, instead: list[str]) -> None:
        where = (ban.severity, statement.quote, statement.line)
        is_built = any(
            map(_GENERATES.search, (*statement.earlier, statement.sentence, *statement.later))
        )
        if protected := protection(ban, code, instead if is_built else ()):
            # The path says where the rule holds, whatever the headings above it are about.
            kept = [path for path in instead if path.startswith(code) and is_file_name(path)]
            place = Scope(globs=ban.scope.globs, exclude=(*ban.scope.exclude, *kept))
            scope = self._after_exceptions(statement, place, code, ban.rest)
            self._add(_protection_name(code), (protected,), scope, *where)
            return
        require_unconditional(ban, code, statement.block.above)
        place = statement.scope.narrowed(ban.scope)
        place = place.narrowed(named_places(ban.rest, _remarks(statement), code, place))
        place = place.narrowed(own_places(statement.sentence, statement.earlier, code))
        scope = self._after_exceptions(statement, place, code, ban.rest)
        if ban.module and ban.verb == "import":
            checks: tuple[Check, ...] = (Import(ban.module, name=code),)
        else:
            checks = checks_for(code, ban.verb, scope.languages, instead)
        self._add(name_of(code), checks, scope, *where, instead)

    def _add_file_rules(self, statement: Statement) -> None:
        sentence, outer = statement.sentence, statement.scope
        severity: Severity = "error" if _ABSOLUTE.search(sentence) else "warning"
        readers = (naming, naming_of_tests, length)
        for name, check, scope in (rule for read in readers for rule in read(sentence, outer)):
            scope = self._after_exceptions(statement, scope, "", sentence)
            self._add(name, (check,), scope, severity, statement.quote, statement.line)

    def _read_fence(self, block: Block) -> None:
        if is_rule_fence(block.info):
            add_fenced_rules(self.document, block.text, f"{self.path}:{block.line}")
            return
        for offset, glob, quote in marked_in_tree(block.text):
            line = block.line + 1 + offset
            self._add(_protection_name(glob), (Protected(glob),), Scope(), "error", quote, line)

    def _read_examples(self) -> None:
        """Where prose speaks of the same code, enforced or not, the prose decides."""
        spoken = {rule.id for rule in self.document.rules}
        spoken |= {
            name_of(c) for each in self.document.unchecked for c in spans(marked(each.message))
        }
        for shown in shown_rules(self.blocks):
            if name_of(shown.code) in spoken:
                continue
            with suppress(NotCheckable):
                scope = scope_of(shown.block).narrowed(Scope(languages=shown.languages))
                checks = checks_for(shown.code, shown.verb, scope.languages, shown.instead)
                quote = f"The example marks `{shown.code}` as wrong"
                self._add(
                    name_of(shown.code), checks, scope, "warning", quote, shown.line, shown.instead
                )

    def _add(
        self,
        name: str,
        checks: tuple[Check, ...],
        scope: Scope,
        severity: Severity,
        quote: str,
        line: int,
        instead: Sequence[str] = (),
    ) -> None:
        rule = Rule(
            id=name,
            checks=checks,
            scope=scope,
            severity=severity,
            message=_shortened(quote),
            source=f"{self.path}:{line}",
            replacements=tuple(instead),
        )
        self.document.rules.append(rule)

    def _leave(self, quote: str, line: int, reason: str) -> None:
        self.document.unchecked.append(Unchecked(_shortened(quote), f"{self.path}:{line}", reason))


def _remarks(statement: Statement) -> list[str]:
    return [note for note in statement.later if not _HAS_OWN_BAN.match(note)]


def _protection_name(path: str) -> str:
    return name_of(path).replace("no-", "protect-", 1)


def _shortened(text: str) -> str:
    text = " ".join(text[:MAX_PARAGRAPH].split())
    return text if len(text) <= _MAX_QUOTE else text[: _MAX_QUOTE - 1] + "…"


def _is_also_advised(statement: Statement, code: str) -> bool:
    advice = (
        rf"(?i)(?:^|[;,] (?:and |but )?)(?:only )?(?:use|reserve|keep) {mark(code)} (?:only )?"
        rf"(?:for|when|if|to)\b"
    )
    said = (*statement.earlier, statement.sentence, *statement.later)
    return any(re.search(advice, each) for each in said if mark(code) in each)


def _recommended(statement: Statement, bans: list[Ban]) -> list[str]:
    """The other code that the block names, but for examples of the ban and its places."""
    banned = {code for ban in bans for code in ban.codes}
    names = set(map(name_of, banned))
    places = {glob for ban in bans for group in ban.scope.globs for glob in group}
    around = (each for each in (*statement.earlier, *statement.later) if not _NEGATES.search(each))
    text = " ".join((statement.sentence, *around))
    text = re.sub(rf"(?i)\b(?:in|under|inside|within|like|such as|e\.g\.,?|bad:) {SPAN}", "", text)
    return [
        code
        for code in dict.fromkeys(spans(text))
        if code not in banned
        and at_any_depth(code) not in places
        and not (name_of(code) in names and code.endswith("()"))
    ]
