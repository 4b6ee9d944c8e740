"""From a banned piece of code to the checks that find it."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from earned.drift.prose.constructs import CONSTRUCTS, caught
from earned.drift.prose.paths import is_file_name, is_path
from earned.drift.prose.spans import CONSTRUCT_PREFIX, NotCheckable
from earned.drift.prose.tokens import CHAIN, chain, snippet
from earned.drift.prose.vocabulary import (
    DIRECTIVE,
    EVERYDAY,
    GLOBALS,
    KEYWORDS,
    METHODS,
    SHELL,
    UNCLEAR,
    construct_of,
    is_command,
    is_well_known,
)
from earned.drift.rule import Check, Import, Tokens, Use
from earned.syntax.languages import JS


def name_of(code: str) -> str:
    """The id of the rule that bans this code."""
    if construct := construct_of(code):
        return f"no-{construct}"
    operators = {"==": "loose-equals", "!=": "loose-not-equals", "++": "increment"}
    return "no-" + ("-".join(re.findall(r"\w+", code)[:6]) or operators.get(code, "operator"))


def checks_for(
    code: str, verb: str, languages: Sequence[str], instead: Sequence[str]
) -> tuple[Check, ...]:
    """`instead` is the code that the rule recommends, which no check may find."""
    if code == "any" and tuple(languages) == ("go",):
        return (Tokens(r"(?<![\w.])any\b(?!\()", "any"),)
    if code == "var" and {"let", "const"} & set(instead):
        return (replace(CONSTRUCTS["var"].checks[0], languages=JS),)
    if f"node:{code}" in instead:
        bare = rf"""\b(?:from|require\()\s*["']{re.escape(code)}["'/]"""
        return (Tokens(bare, code, languages=JS),)
    if verb == "import" and not code.startswith(CONSTRUCT_PREFIX) and " " not in code:
        return (_import(code, instead),)
    if construct := construct_of(code):
        return _spoken_in(CONSTRUCTS[construct].checks, code, languages)
    if directive := DIRECTIVE.fullmatch(code):
        return (_directive(directive[1], instead),)
    if code not in KEYWORDS or not languages:
        is_word = bool(re.fullmatch(r"[a-z-]+", code)) and not is_well_known(code)
        if is_command(code) or (is_word and any(map(is_command, instead))):
            raise NotCheckable(SHELL)
    handler = re.fullmatch(
        r"(?:catch|except|rescue) ?\(?(?:\w+: )?([A-Z][\w.]*)( as)?( \w+)?\)?:?", code
    )
    if handler or (verb == "catch" and re.fullmatch(r"[A-Z][\w.]*", code)):
        return caught(handler[1] if handler else code)
    if verb in ("raise", "throw") and (error := re.match(r"(?:new )?([A-Z][\w.]*)", code)):
        return (Tokens(rf"\b(?:raise|throw)\s+(?:new\s+)?{re.escape(error[1])}\b", error[1]),)
    if verb == "instantiate" and (made := re.fullmatch(r"([A-Z][\w.]*)(\(\))?", code)):
        return (Tokens(rf"\b{re.escape(made[1])}(?:<[^()\n]*>)?\s*\(", made[1]),)
    if verb == "extend" and re.fullmatch(r"[A-Za-z][\w.]*", code):
        return (_extension(code),)
    if verb in ("catch", "raise", "throw", "extend", "define") or (
        verb == "return" and code != "null"
    ):
        raise NotCheckable(UNCLEAR)
    return _checks_for_use("return null" if verb == "return" else code, languages, instead)


def _spoken_in(checks: tuple[Check, ...], code: str, languages: Sequence[str]) -> tuple[Check, ...]:
    """`var` and `enum` mean what they say in any language that a rule is expressly about."""
    known = {language for check in checks for language in getattr(check, "languages", ())}
    if code in ("var", "enum") and languages and known.isdisjoint(languages):
        return (Tokens(rf"(?<![\w.$]){code}\s+\w", code),)
    return checks


def _checks_for_use(
    code: str, languages: Sequence[str], instead: Sequence[str]
) -> tuple[Check, ...]:
    if code in KEYWORDS:
        follows = r"\b" if code in ("else", "lambda") else r"(?=[ \t]+[\w$({\[\"'!]|\()"
        own = () if languages else KEYWORDS[code]
        keyword = Tokens(rf"(?<![\w.$@]){code}{follows}", code, languages=own)
        return (keyword, *_named(code, instead)) if code == "assert" and not own else (keyword,)
    if code == "null" and (
        "undefined" in instead or (languages and set(languages) <= {*JS, "scala"})
    ):
        return (Tokens(r"(?<![\w$.])null\b", code, languages=tuple(languages) or JS),)
    if code.lower() in EVERYDAY and code != "NULL":
        raise NotCheckable(UNCLEAR)
    if header := re.fullmatch(r"(?:#include )?<([\w/]+\.h|cstd\w+|[a-z]*stream|regex)>", code):
        return (Import(header[1]),)
    if code in ("==", "!="):
        return (Tokens(rf"(?<![=!<>]){code}(?!=)", code, languages=(*JS, "php")),)
    if statement := re.fullmatch(r"""import \{ ?(\w+) ?\} from ["'](\S+)["'];?""", code):
        return (Import(statement[2], name=statement[1]),)
    if re.fullmatch(r"""import React from ["']react["'];?""", code):
        # The name is unwanted, not the library.
        return (Tokens(r"\bimport\s+React\b", "React", languages=JS),)
    if statement := re.fullmatch(r"from (\S+) import (\w+)", code):
        return (Import(statement[1], name=statement[2]),)
    if statement := re.fullmatch(r"""import (?:\S+ from )?["']?([\w@./-]+)["']?;?""", code):
        return (_import(statement[1], instead),)
    if re.fullmatch(r"[@~]?[\w.:/*-]+", code) and re.search(r"/|\w-\w|^node:", code):
        if is_file_name(code) and "/" not in code:
            raise NotCheckable(UNCLEAR)
        return (_import(code, instead),)
    if code.lower() == "guava":
        return (Import("com.google.common"),)
    if re.fullmatch(r"(?i)(moment|underscore)\.?js", code):
        return (Import(re.sub(r"\.?js$", "", code.lower())),)
    if is_path(code) and not re.fullmatch(r"[a-z]+\.(json|sum|lock|html|key|mod|sql)", code):
        raise NotCheckable(UNCLEAR)
    code = re.sub(
        r"^(?:String|Array)(?:\.prototype(?=\.)|(?=\.(?:forEach|substr|trim|reduce)))", "", code
    )
    call = re.sub(r"\((?:\.\.\.|…|\*?[a-z_]\w*(?:, ?(?:[a-z_]\w*|\.\.\.))*)\);?$", "()", code)
    if CHAIN.fullmatch(call) and not _clashes(chain(call), instead):
        return _named(call, instead)
    return (snippet(code, instead),)


def _import(code: str, instead: Sequence[str]) -> Import:
    module = code.strip("\"'<>")
    if not re.search(r"[A-Za-z]|^\.\.", module):
        raise NotCheckable(UNCLEAR)
    inner = any(re.match(rf"{re.escape(module)}[/.:]", other) for other in instead)
    return Import(module, submodules=not inner)


def _extension(parent: str) -> Tokens:
    name = parent.rpartition(".")[2]
    parents = r"(?:\s+extends\s|\s*[(:<])[^\n{):]*?"
    return Tokens(rf"\bclass\s+\w+(?:<[^<>\n]*>)?{parents}\b{name}\b(?!\.)", name)


def _directive(text: str, instead: Sequence[str]) -> Tokens:
    regex = r"\s*".join(map(re.escape, re.findall(r"[\w@-]+|\S", text)))
    narrower = any(re.search(regex, other) for other in instead)
    opener = r"(?:#|//|/\*|\*)\s*@?"
    ending = r"(?![\w\[:-])" if narrower else ""
    return Tokens(rf"{opener}{regex}{ending}", re.findall(r"\w+", text)[0], within="comments")


def _clashes(check: Tokens, instead: Sequence[str]) -> bool:
    return any(re.search(check.regex, f"{other}(") for other in instead)


def _named(code: str, instead: Sequence[str]) -> tuple[Check, ...]:
    checks: list[Check] = [chain(code)]
    name = code.removesuffix("()").rstrip(".*")
    if re.fullmatch(r"[\w.:\\]+", name) and name[0].isalpha():
        if re.search(r"[.:]", name):
            checks.append(Use(name))
        is_function = code.endswith("()") or name in GLOBALS or name in METHODS
        if not is_function and (name.islower() or re.search(r"[.:\\]", name)):
            checks.append(_import(name, instead))
        elif re.fullmatch(r"[A-Z][a-z]+|jQuery", code) and code not in ("Any", "Date", "Random"):
            checks.append(Import(name.lower()))
    return tuple(checks)
