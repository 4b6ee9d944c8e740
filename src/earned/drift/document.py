"""What one instruction file says, remembered by its content so that Markdown is parsed once."""

from collections.abc import Sequence

import msgspec

from earned.config.drift import RuleSettings
from earned.drift.memory import remembered
from earned.drift.rule import Rulebook, Scope
from earned.model.text import decode, uncoloured

MAX_DOCUMENT_BYTES = 1_000_000


class Permit(msgspec.Struct, frozen=True):
    """A sentence that allows some code, which limits any written ban on that code."""

    rule_id: str
    source: str
    rest: Scope | None
    """Where the ban still holds. None if the sentence names neither tests nor a path."""


class Document(Rulebook):
    imports: list[str] = []
    """The files that it includes with `@path`, as written."""
    permits: list[Permit] = []
    scope: Scope = Scope()
    """From its front matter. It holds for the files that it includes too."""
    words: str = ""
    """Its prose, in which to look for the sentences that explicit rules quote."""


def read_document(path: str, data: bytes) -> Document:
    if len(data) > MAX_DOCUMENT_BYTES:
        return Document(warnings=[f"{path} was not read: it is over 1 MB"])
    if b"\0" in data:
        return Document(warnings=[f"{path} was not read: save it as UTF-8 text"])
    text = uncoloured(decode(data))

    def read() -> Document:
        from earned.drift.prose.reader import read_prose

        return read_prose(path, text)

    document = remembered(Document, [path, text], read)
    if text.count("\ufffd") > data.count("\ufffd".encode()):
        document.warnings.append(f"{path} is not UTF-8, so rules in it may be missed")
    return document


def config_rules(rules: Sequence[RuleSettings]) -> Rulebook:
    """The config's explicit rules. Their examples are run only when the rules have changed."""

    def read() -> Rulebook:
        from earned.drift.explicit import add_explicit

        book = Rulebook()
        add_explicit(book, rules, "config")
        return book

    return remembered(Rulebook, [repr(rules)], read) if rules else Rulebook()
