"""From a banned piece of code to the checks that find it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from earned.drift.prose.constructs import CONSTRUCTS, caught
from earned.drift.prose.paths import is_file_name, is_path
from earned.drift.prose.spans import CONSTRUCT_PREFIX, NotCheckable
from earned.drift.rule import JS, TS, Check, Import, Tokens, Use

SHELL = "it is about a command, not about code"
_UNCLEAR = "what it bans is not a construct that can be searched for"

_COMMANDS = frozenset(
    """amend apt awk bash black brew build bun bundle bunx cargo cat cd checkout cherry-pick
    chmod cmake commit conda cp curl deno deploy dev docker dotnet echo eslint find
    flake8 gh git go gradle gradlew grep head isort just kill kubectl ls main make
    master merge mvn mv mypy node npm npx pip pip3 pipenv pipx pnpm poetry prettier push
    pyright python python3 rails rake rebase reset rg rm ruff sed serve sh squash stash
    sudo tail terraform tox tsc uv uvx wget yarn""".split()
)
# Called on an object, these are someone else's methods: `model.eval()`, `job.print()`.
_GLOBALS = frozenset(
    """alert assert breakpoint compile confirm dd die dump eval exec exit fetch filter
    format getattr globals hasattr input isFinite isNaN map open p panic parseFloat parseInt pp
    print printf println prompt puts quit recover require setattr setInterval setTimeout
    sprintf type""".split()
)
_METHODS = frozenset("clone expect only reduce skip sleep then unwrap".split())
# Where no language is stated, a keyword is taken to be that of the languages that shun it.
_KEYWORDS = {
    "assert": ("python", "java"),
    "auto": ("cpp",),
    "class": JS,
    "defer": ("go",),
    "delete": (*JS, "cpp"),
    "dynamic": ("dart", "csharp"),
    "echo": ("php",),
    "else": (),
    "global": ("python", "php"),
    "goto": (),
    "interface": TS,
    "lambda": ("python",),
    "lateinit": ("kotlin",),
    "let": JS,
    "namespace": TS,
    "new": ("cpp",),
    "nonlocal": ("python",),
    "private": TS,
    "switch": (),
    "synchronized": ("java",),
    "throw": (),
    "typedef": ("cpp",),
    "volatile": (),
}
_EVERYDAY = frozenset(
    """and async await bool catch const def dict int list set str false fn for from function
    id if import in is nil none not null object or raise return self static string this
    true try undefined while with""".split()
)
_DIRECTIVE = re.compile(
    r"(?:(?://|#|/\*)\s*)?(@?ts-(?:ignore|nocheck|expect-error)|"
    r"(?:eslint|oxlint|stylelint|tslint)-disable[\w-]*|noqa\b.*"
    r"|(?:type|pyright|ty): ?ignore.*|nolint\b.*|(?:biome|prettier)-ignore|NOSONAR|nosec"
    r"|(?:pylint|rubocop|swiftlint|pragma|fmt|ruff|mypy): ?[\w -]+|(?:istanbul|c8|v8) ignore.*"
    r"|HACK|XXX|@phpstan-ignore[\w-]*)(?:\s*\*/)?"
)
_NAME = r"[A-Za-z_$][\w$]*"
_CHAIN = re.compile(rf"(\.|->|::|@)?({_NAME}(?:(?:\.|::|->|\\|#){_NAME})*)([.:]*\*|\.|!)?(\(\))?")
_TOKEN = re.compile(r"""\.\.\.|…|"[^"]*"|'[^']*'|[\w$]+|[=!]==?|::|->|=>|\S""")
_PLACEHOLDER = re.compile(r"\.\.\.|…|[A-Z]|[xyz]|foo|bar|Foo|Type")
_CLOSERS = {"(": ")", "[": "]", "<": ">", "{": "}"}
_MAX_TOKENS = 14


def name_of(code: str) -> str:
    """The id of the rule that bans this code."""
    if construct := _construct(code):
        return f"no-{construct}"
    operators = {"==": "loose-equals", "!=": "loose-not-equals", "++": "increment"}
    return "no-" + ("-".join(re.findall(r"\w+", code)[:6]) or operators.get(code, "operator"))


def is_command(code: str) -> bool:
    program, _, arguments = code.partition(" ")
    if re.match(r"--?[a-z]|\./|/[a-z-]+$|\$ ", code) or re.search(r" --?[a-z]", code):
        return True
    return program in _COMMANDS and not re.search(r"[({]", arguments)


def is_specific(code: str) -> bool:
    """Whether it names one API, so that a ban on it needs no further context."""
    return bool(re.search(r"\w(\.|::|_|/|-)\w|[a-z][A-Z]", code)) and not is_keyword(code)


def is_keyword(code: str) -> bool:
    return code in _KEYWORDS


def is_well_known(code: str) -> bool:
    word = code.strip(".()!")
    return word in _GLOBALS or word in _METHODS or bool(_construct(code))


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
    if construct := _construct(code):
        return _spoken_in(CONSTRUCTS[construct].checks, code, languages)
    if directive := _DIRECTIVE.fullmatch(code):
        return (_directive(directive[1], instead),)
    if code not in _KEYWORDS or not languages:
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
        raise NotCheckable(_UNCLEAR)
    return _checks_for_use("return null" if verb == "return" else code, languages, instead)


@lru_cache(maxsize=1024)
def _construct(code: str) -> str | None:
    """The name of the construct that this code stands for."""
    if code.startswith(CONSTRUCT_PREFIX):
        return code[1:].partition(" ")[0]
    spelled = ((name, each.spelled) for name, each in CONSTRUCTS.items() if each.spelled)
    return next((name for name, spelling in spelled if re.fullmatch(spelling, code)), None)


def _spoken_in(checks: tuple[Check, ...], code: str, languages: Sequence[str]) -> tuple[Check, ...]:
    """`var` and `enum` mean what they say in any language that a rule is expressly about."""
    known = {language for check in checks for language in getattr(check, "languages", ())}
    if code in ("var", "enum") and languages and known.isdisjoint(languages):
        return (Tokens(rf"(?<![\w.$]){code}\s+\w", code),)
    return checks


def _checks_for_use(
    code: str, languages: Sequence[str], instead: Sequence[str]
) -> tuple[Check, ...]:
    if code in _KEYWORDS:
        follows = r"\b" if code in ("else", "lambda") else r"(?=[ \t]+[\w$({\[\"'!]|\()"
        own = () if languages else _KEYWORDS[code]
        keyword = Tokens(rf"(?<![\w.$@]){code}{follows}", code, languages=own)
        return (keyword, *_named(code, instead)) if code == "assert" and not own else (keyword,)
    if code == "null" and (
        "undefined" in instead or (languages and set(languages) <= {*JS, "scala"})
    ):
        return (Tokens(r"(?<![\w$.])null\b", code, languages=tuple(languages) or JS),)
    if code.lower() in _EVERYDAY and code != "NULL":
        raise NotCheckable(_UNCLEAR)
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
            raise NotCheckable(_UNCLEAR)
        return (_import(code, instead),)
    if code.lower() == "guava":
        return (Import("com.google.common"),)
    if re.fullmatch(r"(?i)(moment|underscore)\.?js", code):
        return (Import(re.sub(r"\.?js$", "", code.lower())),)
    if is_path(code) and not re.fullmatch(r"[a-z]+\.(json|sum|lock|html|key|mod|sql)", code):
        raise NotCheckable(_UNCLEAR)
    code = re.sub(
        r"^(?:String|Array)(?:\.prototype(?=\.)|(?=\.(?:forEach|substr|trim|reduce)))", "", code
    )
    call = re.sub(r"\((?:\.\.\.|…|\*?[a-z_]\w*(?:, ?(?:[a-z_]\w*|\.\.\.))*)\);?$", "()", code)
    if _CHAIN.fullmatch(call) and not _clashes(_chain(call), instead):
        return _named(call, instead)
    return (_snippet(code, instead),)


def _import(code: str, instead: Sequence[str]) -> Import:
    module = code.strip("\"'<>")
    if not re.search(r"[A-Za-z]|^\.\.", module):
        raise NotCheckable(_UNCLEAR)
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


def _chain(code: str) -> Tokens:
    """A name, perhaps qualified: `a.b`, `.b()`, `@A`, `a!`, `a.*`."""
    found = _CHAIN.fullmatch(code)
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
        ending = called if call and name not in _METHODS else r"(?![\w$])"
        return Tokens(rf"(?:\.|->|::)\s*(?P<at>{re.escape(parts[-1])}){ending}", parts[-1])
    alone = r"(?:(?<![\w$.@])(?<!->)(?<!::)|(?<=\bwindow\.)|(?<=\bglobalThis\.)|(?<=\bstd::))"
    if name in _GLOBALS:
        # Ruby and shell-like calls have no parentheses; Rust's are macros.
        used = r"""(?=!?\s*\(|[ \t]+["'$:@]|[ \t]+(?!(?:in|as|is|if|or|and|of|for|else)\b)\w|;)"""
        return Tokens(rf"{alone}{name}{used}", name, word=name, is_builtin=True)
    if name == "byebug":
        return Tokens(rf"{alone}{name}\b", name)
    if name in _METHODS:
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


def _named(code: str, instead: Sequence[str]) -> tuple[Check, ...]:
    checks: list[Check] = [_chain(code)]
    name = code.removesuffix("()").rstrip(".*")
    if re.fullmatch(r"[\w.:\\]+", name) and name[0].isalpha():
        if re.search(r"[.:]", name):
            checks.append(Use(name))
        is_function = code.endswith("()") or name in _GLOBALS or name in _METHODS
        if not is_function and (name.islower() or re.search(r"[.:\\]", name)):
            checks.append(_import(name, instead))
        elif re.fullmatch(r"[A-Z][a-z]+|jQuery", code) and code not in ("Any", "Date", "Random"):
            checks.append(Import(name.lower()))
    return tuple(checks)


def _snippet(code: str, instead: Sequence[str]) -> Tokens:
    """Any other run of tokens. Its arguments are mere examples, unless they are the point."""
    tokens = _TOKEN.findall(code.rstrip(";"))
    words = [token for token in tokens if re.fullmatch(_NAME, token)]
    named = [word for word in words if not _PLACEHOLDER.fullmatch(word)]
    if not named or len(tokens) > _MAX_TOKENS or (tokens[0][0] in "\"'#" and "#" not in tokens[:1]):
        raise NotCheckable(_UNCLEAR)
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
