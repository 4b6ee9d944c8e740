"""Rules for the names of files, functions and types."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from earned.drift.prose.paths import glob_of, is_file_name
from earned.drift.prose.scopes import whole_place
from earned.drift.prose.spans import SPAN, NotCheckable, pattern, spans
from earned.drift.rule import PROGRAMMING_LANGUAGES, Check, DeclaredName, FileName, Scope
from earned.syntax.languages import JS

_LOWER_WITH = r"lower_?case,?[ -](?:letters |names |words )?(?:with|and|separated by)[ -]"
_STYLES = {
    rf"snake[_ -]?case|{_LOWER_WITH}underscores": "snake_case",
    rf"kebab[_ -]?case|dash-case|{_LOWER_WITH}(?:hyphens|dashes)"
    r"|lower-?case,? (?:and )?(?:hyphenated|(?:hyphen|dash)-separated)": "kebab-case",
    r"pascal[_ -]?case|upper ?camel ?case|capwords|(?-i:CamelCase)": "PascalCase",
    r"(?:lower ?)?camel[_ -]?case": "camelCase",
}
_STYLE = pattern(rf"(?<![\w-])(?:{'|'.join(f'({style})' for style in _STYLES)})(?:\.\w+)?\b")
_NAMING_WORDS = pattern(
    r"\b(?:use[sd]?|using|name[sd]?|naming|are|is|be|must|should|always|all|in|for|with"
    r"|follows?|gets?|have|written"
    r"|the|new|every|prefer|we|convention|lowercase|case|and|or|only|variables?|constants?)\b|\([^()]*\)"
    r"|[^\w\s⟨⟩#+]"
)
_NAMED: dict[Literal["file", "function", "type"], str] = {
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
    text = re.sub(r"(?i)(?:,|:| [—–-])? \(?(?:e\.g\.|for example|like|such as).*", "", text)
    styles = _STYLE.findall(text)
    if len(styles) == 1:
        yield from _clause(text, outer)
    elif styles:
        for clause in re.split(r"[;,]", text):
            with suppress(NotCheckable):
                yield from _clause(clause, outer)


def _clause(clause: str, outer: Scope) -> Iterator[tuple[str, Check, Scope]]:
    found = _STYLE.search(clause)
    if (
        not found
        or _STYLE.search(clause, found.end())
        or re.search(r"(?i)\b(?:not|never|no|avoid|don't)\b", clause)
    ):
        return
    style = list(_STYLES.values())[(found.lastindex or 1) - 1]
    rest = re.sub(rf"(?:: |— |- ){SPAN}(?:, {SPAN})*$", "", clause.replace(found[0], " "))
    subjects = [of for of, words in _NAMED.items() if re.search(rf"(?i)\b(?:{words})\b", rest)]
    if style == "PascalCase" and "file" not in rest.lower():
        subjects = [of for of in subjects if of != "file"]  # A Ruby module is no file.
    if not subjects or re.search(r"(?i)(?:class|type|function) file", rest):
        return
    scope = outer.narrowed(_place(rest, found[0]))
    for of in subjects:
        home = _AT_HOME.get((of, style), PROGRAMMING_LANGUAGES)
        languages = scope.languages or (PROGRAMMING_LANGUAGES if scope.globs else home)
        check = FileName(style) if of == "file" else DeclaredName(of, style)
        yield f"{of}-names-{style}", check, scope.narrowed(Scope(languages=languages))


def _place(words: str, style: str) -> Scope:
    """From the rest of the clause, and from a style that is written like `snake_case.py`."""
    subjects = rf"(?i)\b(?:{'|'.join(_NAMED.values())}|director(?:y|ies)|folders?)\b"
    rest = " ".join(_NAMING_WORDS.sub(" ", re.sub(subjects, " ", words)).split())
    place = whole_place(rest) if rest else Scope()
    if "component" in rest.lower():
        place = Scope(languages=JS, globs=(("*.tsx", "*.jsx"),), tests=False)
    ending = style.partition(".")[2]
    return place.narrowed(Scope(globs=((f"*.{ending}",),))) if ending else place


_TEST_NAMES = pattern(
    r"\W*(?:name )?(?:all |unit |new |python |go |typescript )*test (?:file|module)s?:? "
    r"(?:(?:must|should"
    r"|are|be|always|named|use"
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
