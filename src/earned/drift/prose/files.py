"""Rules about whole files and about names: protected paths, naming and length."""

import re
from collections.abc import Iterator, Sequence

from earned.drift.prose.objects import Ban
from earned.drift.prose.paths import at_any_depth, glob_of, is_file_name, is_path
from earned.drift.prose.scopes import whole_place
from earned.drift.prose.spans import SPAN, NotCheckable, pattern, spans
from earned.drift.rule import (
    JS,
    PROGRAMMING_LANGUAGES,
    Check,
    DeclaredName,
    Edit,
    FileLength,
    FileName,
    Protected,
    Scope,
)

_MANIFESTS = (
    *"package.json pnpm-workspace.yaml Cargo.toml pyproject.toml Pipfile go.mod".split(),
    *"Gemfile composer.json pubspec.yaml mix.exs".split(),
)
_LOCK_FILE = re.compile(r"[.-]lock(b|\.json|\.yaml)?$|go\.sum$")
_MARKED_IN_TREE = pattern(
    r"(?:do not|don't|never) (?:hand-|manually )?(?:edit|modify|touch)"
    r"(?: by hand| manually| directly)?\W*$"
)


def protection(ban: Ban, code: str, sources: Sequence[str]) -> Protected | None:
    """The check for a ban on changing, adding or committing a path; None for a ban on code.

    `sources` is what the path is said to be generated from.
    """
    words = ban.words.lower()
    says_files = bool(re.search(r"\b(?:files?|folders?|director(?:y|ies))\b", words))
    if not is_path(code):
        if not (says_files and ban.verb in ("edit", "commit") and re.fullmatch(r"[\w.*-]+", code)):
            return None
    elif ban.verb == "use" and not (is_file_name(code) and (says_files or code[0] in ".*")):
        return None
    edits: tuple[Edit, ...]
    if ban.verb in ("edit", "keep out"):
        appended = "existing" in words or "migration" in code.lower()
        edits = ("modified", "deleted") if appended else ("added", "modified", "deleted")
    elif ban.verb == "commit":
        edits = ("added", "modified")
    elif ban.verb == "delete":
        edits = ("deleted",)
    elif ban.verb in ("add", "use") and (says_files or code.endswith("/") or is_file_name(code)):
        edits = ("added",)
    else:
        return None
    if ban.purposes or (ban.is_example and edits == ("added",)):
        raise NotCheckable("it holds only for some changes to the path")
    made_from = [at_any_depth(other) for other in sources if is_path(other)]
    if _LOCK_FILE.search(code):
        made_from += _MANIFESTS
    return Protected(glob_of(code), edits, tuple(made_from) if ban.verb == "edit" else ())


def marked_in_tree(listing: str) -> Iterator[tuple[int, str, str]]:
    """The line, path and text of each entry of a folder listing that says "do not edit"."""
    parents: list[tuple[int, str]] = []
    rows = [re.match(r"([\s│├└─|`+\\-]*)([\w.@*/-]+)(.*)", row) for row in listing.split("\n")]
    tops = [row for row in rows if row and not row[1]]
    for number, row in enumerate(rows):
        if not row:
            continue
        parents = [parent for parent in parents if parent[0] < len(row[1])]
        # A listing's only top line is the project's own folder, whatever it is called.
        is_root = len(tops) == 1 and row is rows[0] and len(rows) > 2
        path = "".join(name for _, name in parents) + row[2]
        if (
            is_path(path)
            and re.match(r"\s+(?:#|//|\(|<-|←|—|-)", row[3])
            and _MARKED_IN_TREE.search(row[3])
        ):
            yield number, ("**/" if len(tops) == 1 else "") + path, f"{row[2]} {row[3].strip()}"
        parents.append((len(row[1]), "" if is_root else row[2].rstrip("/") + "/"))


_STYLES = {
    r"snake[_ -]?case|lower_?case (?:letters )?with underscores": "snake_case",
    r"kebab[_ -]?case|dash-case|lowercase (?:letters )?with (?:hyphens|dashes)": "kebab-case",
    r"pascal[_ -]?case|upper ?camel ?case|capwords|(?-i:CamelCase)": "PascalCase",
    r"(?:lower ?)?camel[_ -]?case": "camelCase",
}
_STYLE = pattern(rf"(?<![\w-])(?:{'|'.join(f'({style})' for style in _STYLES)})(?:\.\w+)?\b")
_NAMING_WORDS = pattern(
    r"\b(?:use[sd]?|name[sd]?|naming|are|is|be|must|should|always|all|in|for|with|follows?|written"
    r"|the|new|every|prefer|we|convention|case|and|or|only|variables?|constants?)\b|\([^()]*\)"
    r"|[^\w\s⟨⟩#+]"
)
_NAMED = {
    "file": r"file ?names?|files?|modules?",
    "function": r"functions?|methods?",
    "type": r"class(?:es)?|types?|interfaces?|structs?|enums?|traits?",
}
# Where a rule names no language, it is for those in which its style is at home.
_AT_HOME = {
    ("function", "snake_case"): ("python", "rust", "ruby"),
    ("function", "camelCase"): (*JS, "java", "php", "swift"),
    ("function", "PascalCase"): ("csharp",),
    ("file", "snake_case"): ("python", "rust", "ruby", "go", "dart", "elixir", "c", "cpp"),
    ("file", "kebab-case"): JS,
    ("file", "camelCase"): JS,
    ("file", "PascalCase"): ("java", "kotlin", "csharp", "swift"),
}


def naming(sentence: str, outer: Scope) -> Iterator[tuple[str, Check, Scope]]:
    """The id, check and scope of each rule like "file names are kebab-case"."""
    text = re.sub(SPAN, lambda found: _style_or(found[0]), sentence)
    styles = list(_STYLE.finditer(text))
    text = re.sub(r"(?i)(?:,|:| [—–-])? \(?(?:e\.g\.|for example|like|such as).*", "", text)
    for clause in re.split(r"[;,]", text) if len(styles) > 1 else [text]:
        found = list(_STYLE.finditer(clause))
        if len(found) != 1 or re.search(
            r"(?i)\b(?:not|never|no|avoid|don't|except|unless)\b", clause
        ):
            continue
        style = list(_STYLES.values())[(found[0].lastindex or 1) - 1]
        rest = re.sub(rf"(?:: |— |- ){SPAN}(?:, {SPAN})*$", "", clause.replace(found[0][0], " "))
        subjects = [of for of, words in _NAMED.items() if re.search(rf"(?i)\b(?:{words})\b", rest)]
        rest = re.sub(
            rf"(?i)\b(?:{'|'.join(_NAMED.values())}|director(?:y|ies)|folders?)\b", " ", rest
        )
        rest = " ".join(_NAMING_WORDS.sub(" ", rest).split())
        if not subjects:
            continue
        try:
            scope = outer.narrowed(whole_place(rest)) if rest else outer
        except NotCheckable:
            if len(styles) == 1:
                raise
            continue
        if re.search(r"(?i)\bcomponent", rest):
            scope = outer.narrowed(Scope(languages=JS, globs=(("*.tsx", "*.jsx"),), tests=False))
        if ending := re.search(r"\.\w+$", found[0][0]):
            scope = scope.narrowed(Scope(globs=((f"*{ending[0]}",),)))
        if style == "PascalCase" and not re.search("(?i)file", clause):
            subjects = [of for of in subjects if of != "file"]  # A Ruby module is no file.
        is_file_kind = "file" in subjects and re.search(r"(?i)(?:class|type|function) file", clause)
        for of in [] if is_file_kind else subjects:
            home = _AT_HOME.get((of, style), PROGRAMMING_LANGUAGES)
            languages = scope.languages or (PROGRAMMING_LANGUAGES if scope.globs else home)
            check = (
                FileName(style)
                if of == "file"
                else DeclaredName("type" if of == "type" else "function", style)
            )
            yield f"{of}-names-{style}", check, scope.narrowed(Scope(languages=languages))


_TEST_NAMES = pattern(
    rf"\W*(?:name )?(?:all |unit )?test files?:? (?:(?:must|should|are|be|always|named|use"
    rf"|follow|match|ends?|in|with|the|pattern) )*({SPAN})(?: suffix| pattern)?"
)


def naming_of_tests(sentence: str, outer: Scope) -> Iterator[tuple[str, Check, Scope]]:
    """As `naming`, for "test files are named `*.test.ts`". Helpers beside the tests are free."""
    found = _TEST_NAMES.fullmatch(sentence)
    glob = glob_of(spans(found[1])[0]) if found else ""
    if "*" in glob and "/" not in glob and is_file_name(glob) and "{" not in glob:
        ending = glob.rpartition(".")[2]
        forms = ("*[._-]test", "*[._-]tests", "*[._-]spec", "test[_-]*", "*Test", "*Tests")
        tests = Scope(globs=(tuple(f"{form}.{ending}" for form in forms),))
        yield (
            "test-file-names",
            FileName(re.escape(glob).replace(r"\*", ".*")),
            outer.narrowed(tests),
        )


def _style_or(span: str) -> str:
    [code] = spans(span)
    return code if _STYLE.fullmatch(code) else span


_LIMIT = pattern(
    r"(?P<bound>under|below|(?:less|fewer|shorter) than|<|at most|within|up to|max(?:imum)?(?: of)?"
    r"|(?:more|longer|larger) than|exceeds?|over|past|beyond|≤|<=|limit(?:ed)?(?: is| of| to)?:?"
    r"|(?:size|length)(?: is)?:?|capped at|to) ?(?P<limit>\d[\d,]*) (?:lines|loc)\b"
    r"(?: of code| long)?"
    r"|(?P<first>\d[\d,]*) lines (?:max(?:imum)?|or (?:less|fewer)|per file)"
)
_LENGTH_WORDS = pattern(
    r"\b(?:keep|stays?|be|must|should|may|not|never|no|do|don't|let|grow|each|per|single|small"
    r"|short"
    r"|max(?:imum)?|file|modules?|size|length|is|are|hard|limit|split|avoid|create|have|kept"
    r"|has|focused"
    r"|that|grows?|longer|individual|remain|go|get|cannot)\b|[^\w\s⟨⟩#+]"
)


def length(sentence: str, outer: Scope) -> Iterator[tuple[str, Check, Scope]]:
    """As `naming`, for a rule like "keep files under 300 lines"."""
    clause = re.split(r";| [—–-] |\(|, (?:and|then|split)", sentence)[0]
    found = _LIMIT.search(clause)
    if not found or not re.search(r"(?i)\b(?:files?|modules?)\b", clause):
        return
    limit = int((found["limit"] or found["first"]).replace(",", "")[:9])
    rest = " ".join(_LENGTH_WORDS.sub(" ", clause.replace(found[0], " ")).split())
    scope = outer.narrowed(whole_place(rest)) if rest else outer
    languages = scope.languages or PROGRAMMING_LANGUAGES
    yield f"max-{limit}-lines", FileLength(limit), scope.narrowed(Scope(languages=languages))
