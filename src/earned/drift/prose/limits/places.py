"""Phrases that name a part of the repository: "Go tests", "`src/api/`", "the controllers"."""

import re

from earned.drift.prose.lexicon.doubts import CONDITION, NotCheckable
from earned.drift.prose.lexicon.languages import LANGUAGE, languages_in
from earned.drift.prose.lexicon.marks import MARK, codes_in
from earned.drift.prose.lexicon.paths import at_any_depth, is_path
from earned.drift.prose.lexicon.patterns import one_of, pattern
from earned.drift.rule import Scope

_TESTS = r"(?:(?:unit|integration|e2e)[ -])?(?:tests?|specs?|testing)(?: suites?| cases?)?"
_NOT_TESTS = (
    r"production|prod|non-test|application|app|business|feature|runtime|shipped|shipping|product"
)
_LIBRARY = r"librar(?:y|ies)"
# What "production code" leaves out besides tests, and what "library code" leaves out too.
_SIDE_CODE = ("scripts/", "examples/", "benchmarks/", ".github/", "*.config.*")
_ENTRY_POINTS = ("bin/", "cmd/", "main.*", "__main__.py", "cli.*", "cli/", "build.rs")
# Parts of an application that usually have a folder or a suffix of their own.
_LAYERS = """
    controller handler service model view route repositor(?:y|ie) component script migration
    reducer resolver page config example benchmark middleware cli
    server client backend frontend domain core api ui worker util(?:it(?:y|ie))? hook store"""
CONTAINER = r"(?:packages?|crates?|modules?|director(?:y|ies)|dirs?|folders?|layers?|apps?|tree)"
# Words that add nothing to a place.
_FILLER = one_of(
    """the this_(?:service|backend|frontend) this our
    any all every new newly_written your a an of or and in under inside
    within matching code codebase base files? sources? repo repository project workspace monorepo
    entire whole committed changes? diffs? patch(?:es)? checked-in merged final paths?
    both either anything everything anywhere pull_requests? prs? commits?
    you_(?:write|add)"""
)
_PLACE_WORD = pattern(
    rf"\s*(?:(?P<tests>{_TESTS})|(?P<library>{_LIBRARY})"
    rf"|(?P<product>{_NOT_TESTS})(?! layer| modules)|^(?P<workspace>packages|apps)(?=$)"
    rf"|(?P<language>{LANGUAGE.pattern})|(?P<code>{MARK})(?P<noun> {CONTAINER})?"
    rf"|{_FILLER}|(?P<layer>{one_of(_LAYERS)})s?|{CONTAINER}|(?P<name>[a-z][\w-]*) {CONTAINER}"
    rf"|/|,(?= (?:or |and )?{MARK}(?:,| or| and|$)))(?![\w-])"
)
_KIND_OF_COMPONENT = pattern("(?:client|server) component")
# Any other word after a place may narrow it in a way that is not understood.
_PLACE_END = pattern(
    r"\s*(?:$|[,;:()—–→]|-+>? |"
    + one_of(
        """use prefer always never do don't avoid we you must should may instead rather because
        since as so but except outside other at directly is are call import write for to by""")
    + r"\b)"
)  # fmt: skip


def read_place(text: str) -> tuple[Scope, str]:
    """The place that `text` starts by naming, and what follows it."""
    globs: list[str] = []
    kinds: list[str] = []
    exclude: tuple[str, ...] = ()
    tests, position = None, 0
    while word := _PLACE_WORD.match(text, position):
        position = word.end()
        if word["tests"]:
            tests = True
        elif word["library"] or word["product"]:
            tests, exclude = False, _SIDE_CODE + (_ENTRY_POINTS if word["library"] else ())
        elif word["code"]:
            glob = _place_glob(codes_in(word["code"])[0], is_container=bool(word["noun"]))
            (kinds if glob.startswith("*.") else globs).append(glob)
        elif word["layer"]:
            globs += _layer_globs(word["layer"].lower())
        elif name := word["name"] or word["workspace"]:
            globs.append(f"{name.lower()}/")
    is_place = position and not _KIND_OF_COMPONENT.search(text[:position])
    if not is_place or not _PLACE_END.match(text, position):
        raise NotCheckable(CONDITION)
    scope = Scope(
        languages=languages_in(text[:position]),
        globs=tuple(tuple(group) for group in (globs, kinds) if group),
        exclude=() if globs else exclude,
        tests=tests,
    )
    return scope, text[position:]


def whole_place(text: str) -> Scope:
    """Raises NotCheckable unless `text` is a place and nothing more."""
    scope, rest = read_place(text)
    if rest.strip(" ,:"):
        raise NotCheckable(CONDITION)
    return scope


def _place_glob(code: str, *, is_container: bool) -> str:
    if is_path(code):
        return at_any_depth(code)
    is_function = code in ("main", "init", "render", "setup", "null", "undefined") or "_" in code
    if re.fullmatch(r"[a-z][a-z0-9_.-]*", code) and (is_container or not is_function):
        return at_any_depth(code.replace(".", "/") + "/")
    if code in ("main", "main()"):
        return "main.*"
    if code == "#[cfg(test)]":
        return "tests/"
    raise NotCheckable(CONDITION)


def _layer_globs(layer: str) -> list[str]:
    if layer == "component":
        return ["*.tsx", "*.jsx", "components/", "*.component.ts"]
    stem = re.sub("(y|ie)$", "", layer)
    names = {layer, layer + "s", *([stem + "y", stem + "ies"] if stem != layer else [])}
    forms = ("{0}/", "{1}/", "{0}.*", "*[._-]{0}.*", "*{1}.*")
    return [form.format(name, name.capitalize()) for name in sorted(names) for form in forms]


def outside(place: Scope) -> Scope:
    """Everywhere but there."""
    if place.tests is None and not place.globs:
        raise NotCheckable(CONDITION)
    tests = None if place.tests is None else not place.tests
    return Scope(exclude=place.globs[0] if place.globs else (), tests=tests)
