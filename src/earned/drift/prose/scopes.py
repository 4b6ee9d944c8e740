"""The words around a ban: where it holds, what it is for, and whether it has a condition."""

import re
from functools import lru_cache

from earned.config.paths import is_prose
from earned.drift.prose.paths import at_any_depth, is_path
from earned.drift.prose.spans import SPAN, NotCheckable, one_of, pattern, spans
from earned.drift.rule import Scope
from earned.syntax.languages import JS, TS

CONDITION = "it holds only under a condition"

_LANGUAGES = {
    r"python3?|django|fastapi|flask": ("python",),
    r"typescript|ts|tsx|angular": TS,
    r"javascript|js|jsx|node(?:js)?|react": JS,
    r"(?-i:Go|GO)(?! (?:to|through|back|for))|golang": ("go",),
    r"java": ("java",),
    r"kotlin": ("kotlin",),
    r"rust": ("rust",),
    r"ruby|rails": ("ruby",),
    r"php|laravel": ("php",),
    r"c#|csharp|\.net": ("csharp",),
    r"c\+\+|cpp": ("cpp", "c"),
    r"(?-i:C)": ("c",),
    r"swift|swiftui": ("swift",),
    r"dart|flutter": ("dart",),
    r"scala": ("scala",),
    r"elixir": ("elixir",),
    r"lua": ("lua",),
    r"css|stylesheets?": ("css",),
}
_LANGUAGE = pattern(rf"(?<![\w.\x27-])(?:{'|'.join(f'({name})' for name in _LANGUAGES)})(?![\w#+])")
_TESTS = r"(?:(?:unit|integration|e2e)[ -])?(?:tests?|specs?|testing)(?: suites?| cases?)?"
_NOT_TESTS = (
    r"production|prod|non-test|application|app|business|feature|runtime|shipped|shipping|product"
)
_LIBRARY = r"librar(?:y|ies)"
_SIDE_CODE = ("scripts/", "examples/", "benchmarks/", ".github/", "*.config.*")
_ENTRY_POINTS = ("bin/", "cmd/", "main.*", "__main__.py", "cli.*", "cli/", "build.rs")
_LAYERS = """
    controller handler service model view route repositor(?:y|ie) component script migration
    reducer resolver example benchmark middleware cli
    server client backend frontend domain core api ui worker util(?:it(?:y|ie))? hook store"""
_CONTAINER = r"(?:packages?|crates?|modules?|director(?:y|ies)|dirs?|folders?|layers?|apps?|tree)"
_FILLER = one_of(
    """the this_(?:service|backend|frontend) this our
    any all every new newly_written your a an of or and in under inside
    within matching code codebase base files? sources? repo repository project workspace monorepo
    entire whole committed changes? diffs? patch(?:es)? checked-in merged final paths?
    both either anything everything anywhere pull_requests? prs? commits?
    (?<=code_)you_write"""
)
_PLACE_WORD = pattern(
    rf"\s*(?:(?P<tests>{_TESTS})|(?P<library>{_LIBRARY})|(?P<product>{_NOT_TESTS})"
    rf"|(?P<language>{_LANGUAGE.pattern})|(?P<span>{SPAN})(?P<noun> {_CONTAINER})?"
    rf"|{_FILLER}|(?P<layer>{one_of(_LAYERS)})s?|{_CONTAINER}|(?P<name>[a-z][\w-]*) {_CONTAINER}"
    rf"|/|,(?= (?:or |and )?{SPAN}(?:,| or| and|$)))(?![\w-])"
)
_PLACE_END = pattern(
    r"\s*(?:$|[,;:()—–→]|-+>? |"
    + one_of(
        """use prefer always never do don't avoid we you must should may instead rather because
        since as so but except outside other at directly is are call import write for to by""")
    + r"\b)"
)  # fmt: skip
INSIDE = r"(?:in|inside(?: of)?|within|under|from(?: within| inside)?|across|throughout|on|into)"
OUTSIDE = (
    r"(?:outside(?: of)?|save for|(?:except|other than|apart from|excluding|besides|unless)"
    r"(?: (?:in|for|inside|under|within|from))?)"
)
CONDITIONAL = pattern(
    r"\b(?:when(?:ever)?|if|while|unless|where(?:ver)?|during|before|after|until|once|without"
    r"|depending|sometimes|only)\b"
)


def languages_in(text: str) -> tuple[str, ...]:
    values = list(_LANGUAGES.values())
    named = (values[(found.lastindex or 1) - 1] for found in _LANGUAGE.finditer(text))
    return tuple(dict.fromkeys(language for group in named for language in group))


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
        elif word["span"]:
            glob = _glob(spans(word["span"])[0], is_container=bool(word["noun"]))
            (kinds if glob.startswith("*.") else globs).append(glob)
        elif word["layer"]:
            globs += _layer_globs(word["layer"].lower())
        elif word["name"]:
            globs.append(f"{word['name'].lower()}/")
    is_a_kind = re.search(r"(?i)(?:client|server) component", text[:position])
    if not position or is_a_kind or not _PLACE_END.match(text, position):
        raise NotCheckable(CONDITION)
    scope = Scope(
        languages=languages_in(text[:position]),
        globs=tuple(tuple(group) for group in (globs, kinds) if group),
        exclude=() if globs else exclude,
        tests=tests,
    )
    return scope, text[position:]


def whole_place(text: str) -> Scope:
    scope, rest = read_place(text)
    if rest.strip(" ,:"):
        raise NotCheckable(CONDITION)
    return scope


def _glob(code: str, *, is_container: bool) -> str:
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
    if place.tests is None and not place.globs:
        raise NotCheckable(CONDITION)
    tests = None if place.tests is None else not place.tests
    return Scope(exclude=place.globs[0] if place.globs else (), tests=tests)


_NOT_IN_FORCE = pattern(
    r"\b(?:retired|superseded|obsolete|former|proposed|proposals|lifted|rejected (?:ideas|rules)"
    r"|no longer (?:appl|banned|enforced|in force)\w*"
    r"|not (?:yet )?(?:adopted|enforced|in force)|(?:old|previous|removed|dropped) rules"
    r"|myths?|hot (?:paths?|loops?)|performance-critical)\b|^(?:history|changelog)$"
)
_OPENING = pattern(
    rf"\W*(?:(?P<writing>(?:when|while|if) (?:you(?: are|'re)? )?"
    r"(?:writ|work|edit|add|chang|touch|modify|generat|contribut)\w*(?: (?:in|on|to|with))?)"
    rf"|(?P<outside>{OUTSIDE})|(?P<inside>{INSIDE}|with(?! the exception)|given|(?P<purpose>for))"
    r"|(?P<condition>when(?:ever)?|if|while|during|before|after|until|once|where))(?= |⟨)"
)
_ASIDE = pattern(
    r"\W*(?:in (?:general|short|particular|addition|practice|summary|brief)|for (?:example|now)"
    r"|before (?:you |every |each |any |a )?(?:commit|submit|push|finish|merg|open|start)\w*"
    r"|after \w+ing [^,]*, (?:re)?(?:generate|build|run)"
    r"|when (?:you )?(?:mak\w+ (?:a )?changes?|cod(?:e|ing)|contribut\w+)|when "
    r"(?:writing|reviewing) or \w+ing code)\b"
)
# As a heading, these name a topic more often than a part of the repository.
_TOPIC_NOT_PLACE = (
    r"(?i)\b(?:examples?|librar\w+|components?|app\w*|runtime|core|api|ui|hooks?|util\w*|features?"
    r"|business|\w+end|server|client|domain|cli|product)\b"
)
_TITLE_WORDS = pattern(
    r"\b(?:rules?|conventions?|guide(?:lines?)?|standards?|style|notes?|patterns?|instructions?"
    r"|(?:best )?practices|writing|specific|only|requirements|strategy|\d+)\b|[():.&-]|[^\w\s⟨⟩/#+]"
)


def opening_scope(text: str) -> tuple[Scope, str]:
    """From words such as "In tests," or "When writing Go": the scope, or else a stated purpose."""
    found = _OPENING.match(text)
    if not found or _ASIDE.match(text):
        return Scope(), ""
    if found["condition"]:
        raise NotCheckable(CONDITION)
    rest = text[found.end() :]
    if re.match(r" [A-Z]\w+, we\b", rest) and not languages_in(rest.partition(",")[0]):
        return Scope(), ""  # The project's name.
    try:
        place, _ = read_place(rest)
    except NotCheckable:
        if not found["purpose"]:
            raise
        return Scope(), re.split(r"[,:]|\b(?:we|use|prefer|always|never)\b", rest)[0]
    return outside(place) if found["outside"] else place, ""


@lru_cache(maxsize=256)
def title_scope(title: str) -> Scope:
    """What a heading, a lead-in or a label says about the rules under it."""
    if _NOT_IN_FORCE.search(title):
        raise NotCheckable("its section is not in force everywhere")
    scope, _ = opening_scope(title)
    if scope != Scope():
        return scope
    title = re.sub(SPAN, lambda found: "" if is_prose(spans(found[0])[0]) else found[0], title)
    codes = spans(title)
    paths = [at_any_depth(code) for code in codes if is_path(code)]
    words = re.sub(SPAN, " ", title).split()
    names_paths = re.search(rf"(?:^\W*|\(|\b(?:in|for|under|[kK]eep) |: ){SPAN}", title)
    if paths and len(paths) == len(codes) and names_paths and (len(words) < 6 or title[0] == "⟨"):
        return Scope(globs=(tuple(paths),))
    if not codes:
        try:
            place = whole_place(_TITLE_WORDS.sub(" ", title))
            if not re.search(_TOPIC_NOT_PLACE, title):
                return Scope(languages=place.languages, globs=(), tests=place.tests).narrowed(
                    Scope() if re.search(_CONTAINER, title.lower()) else Scope(globs=place.globs)
                )
        except NotCheckable:
            pass
    languages = languages_in(title) if len(words) < 12 else ()
    return Scope(languages=() if languages == ("css",) else languages)
