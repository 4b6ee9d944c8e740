"""Regexes that find a name or a run of tokens in source code, however it is spaced."""

import re
from collections.abc import Sequence

from earned.drift.prose.spans import NotCheckable
from earned.drift.prose.vocabulary import GLOBALS, METHODS, UNCLEAR
from earned.drift.rule import Tokens
from earned.syntax.languages import JS

_NAME = r"[A-Za-z_$][\w$]*"
CHAIN = re.compile(rf"(\.|->|::|@)?({_NAME}(?:(?:\.|::|->|\\|#){_NAME})*)([.:]*\*|\.|!)?(\(\))?")
_TOKEN = re.compile(r"""\.\.\.|…|"[^"]*"|'[^']*'|[\w$]+|[=!]==?|::|->|=>|\S""")
_PLACEHOLDER = re.compile(r"\.\.\.|…|[A-Z]|[xyz]|foo|bar|Foo|Type")
_CLOSERS = {"(": ")", "[": "]", "<": ">", "{": "}"}
_MAX_TOKENS = 14


def chain(code: str) -> Tokens:
    """A name, perhaps qualified: `a.b`, `.b()`, `@A`, `a!`, `a.*`."""
    found = CHAIN.fullmatch(code)
    assert found
    lead, name, trail, call = found.groups()
    parts = re.split(r"\.|::|->|\\|#", name)
    body = r"\s*(?:\??\.|::(?:<[^()\n]*>::)?|->|\\)\s*".join(map(re.escape, parts))
    called = r"(?=\s*(?:::<[^()\n]*>|<[^()\n]*>)?\()"
    if lead == "@":
        return Tokens(rf"@{body}(?![\w$])", parts[-1])
    if trail == "!":
        return Tokens(rf"(?<![\w$]){body}!(?!=)", parts[-1])
    if trail:
        more = r"\w*" if trail == "*" else r"(?:\.|::)\w+"
        return Tokens(rf"(?<![\w$]){body}{more}", parts[-1])
    has_sample_receiver = len(parts) == 2 and call and parts[0] in ("e", "ex", "x", "obj", "foo")
    if lead or has_sample_receiver or ("#" in name and parts[0][0].isupper()):
        ending = called if call and name not in METHODS else r"(?![\w$])"
        return Tokens(rf"(?:\.|->|::)\s*(?P<at>{re.escape(parts[-1])}){ending}", parts[-1])
    alone = r"(?:(?<![\w$.@])(?<!->)(?<!::)|(?<=\bwindow\.)|(?<=\bglobalThis\.)|(?<=\bstd::))"
    if name in GLOBALS:
        # Ruby and shell-like calls have no parentheses; Rust's are macros.
        used = r"""(?=!?\s*\(|[ \t]+["'$:@]|[ \t]+(?!(?:in|as|is|if|or|and|of|for|else)\b)\w|;)"""
        return Tokens(rf"{alone}{name}{used}", name, word=name, is_builtin=True)
    if name == "byebug":
        return Tokens(rf"{alone}{name}\b", name)
    if name in METHODS:
        bare = "" if name in ("sleep", "reduce") else r"(?<=[.:])"
        return Tokens(rf"{bare}\b{name}{called}", name)
    if re.fullmatch(r"[a-z]+", name) and not call:
        return Tokens(rf"{alone}{name}(?=!?\(|\.\w|::)", name, word=name)
    if re.fullmatch(r"[A-Z][a-z]+", name) and not call:
        return Tokens(rf"(?:(?<![\w$.])(?<!::)|(?<=typing\.)){name}(?![\w$])", name, word=name)
    ending = (
        called if call and len(parts) == 1 and name.isalpha() and name.islower() else r"(?![\w$])"
    )
    return Tokens(rf"(?<![\w$]){body}{ending}", parts[-1])


def snippet(code: str, instead: Sequence[str]) -> Tokens:
    """Any other run of tokens. Its arguments are mere examples, unless they are the point."""
    tokens = _TOKEN.findall(code.rstrip(";"))
    words = [token for token in tokens if re.fullmatch(_NAME, token)]
    named = [word for word in words if not _PLACEHOLDER.fullmatch(word)]
    if not named or len(tokens) > _MAX_TOKENS or (tokens[0][0] in "\"'#" and "#" not in tokens[:1]):
        raise NotCheckable(UNCLEAR)
    if tag := re.fullmatch(r"<(\w+)(?: \.\.\.)? ?/?>", code):
        return Tokens(rf"(?<![\w$])<{tag[1]}(?=[\s/>])", f"<{tag[1]}", languages=JS)
    # `new Date()` reads the clock; with an argument it is a conversion.
    attempts = [tokens] if code == "new Date()" else [_without_examples(tokens, instead), tokens]
    for attempt in attempts:
        check = Tokens(_joined(attempt), named[0])
        if not any(re.search(check.regex, other) for other in instead):
            return check
    raise NotCheckable("what it bans cannot be told from what it recommends")


def _without_examples(tokens: list[str], instead: Sequence[str]) -> list[str]:
    """Cut off the last brackets' content when nothing in it is particular to the ban."""
    openers = [n for n, token in enumerate(tokens) if _CLOSERS.get(token) == tokens[-1]]
    if not openers or tokens[0] == "#" or tokens == ["interface", "{", "}"]:
        return tokens
    start = openers[0]
    shared = {token for other in instead for token in _TOKEN.findall(other)}
    inner = [token for token in tokens[start + 1 : -1] if token != ","]
    is_call = tokens[start] == "(" and not {"=", ":", "=>", "("} & set(inner)
    if (
        all(
            _PLACEHOLDER.fullmatch(token)
            or token in shared
            or (is_call and token.islower() and token[0].isalpha())
            for token in inner
        )
        and not {"any", "true", "false", "null"} & set(inner) - shared
    ):
        return tokens[: start + 1]
    return tokens


def _joined(tokens: list[str]) -> str:
    regex, previous = "", ""
    for token in tokens:
        if re.fullmatch(r"\.\.\.|…", token):
            piece = r"[^\n]{0,200}?"
        elif _PLACEHOLDER.fullmatch(token):
            piece = r"[\w$.]+"
        elif token[0] in "\"'" and len(token) > 1:
            piece = (
                r"""["'][^"'\n]*["']"""
                if "..." in token
                else rf"""["']{re.escape(token[1:-1])}["']"""
            )
        else:
            piece = re.escape(token)
        both_words = re.match(r"\w", token) and re.match(r"\w", previous)
        regex += (r"\s+" if both_words else r"\s*" if previous else "") + piece
        previous = token
    start = r"(?<![\w$])" if re.match(r"[\w$]", tokens[0]) else ""
    if _PLACEHOLDER.fullmatch(tokens[0]):
        start = r"(?<![\w$.])"
    return start + regex + (r"(?![\w$])" if re.match(r"\w", previous) else "")
