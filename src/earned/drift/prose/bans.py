"""The forms of a ban: "never use X", "Y instead of X", "X is forbidden", "X only in tests"."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from earned.config.drift import Severity
from earned.drift.prose.idioms import in_plain_words
from earned.drift.prose.objects import (
    ADVERBS,
    MEANS,
    NEVER,
    OR,
    RATHER_NOT,
    SPANS,
    VERB,
    VERBS,
    Ban,
    list_at,
    read_objects,
    starts_with_verb,
    verb_of,
)
from earned.drift.prose.paths import is_path
from earned.drift.prose.plain import plain_bans
from earned.drift.prose.qualifiers import read_advice, read_opening, read_subject, read_tail
from earned.drift.prose.scopes import (
    CONDITION,
    CONDITIONAL,
    INSIDE,
    outside,
    read_place,
)
from earned.drift.prose.spans import SPAN, NotCheckable, mark, pattern, spans
from earned.drift.prose.terms import is_well_known

_MAX_SENTENCE = 2000
_ENVIRONMENT = r"(?:process|os|window|document)\.\w+|\w+Storage"
_MAY_NAME_CODE = pattern("⟨|package|library|import|exports|files")
_ANY_MEANS = r"(?:[\w-]+ ){1,5}?(?:with|via|using|through) "
_NEGATED_VERB = pattern(
    rf"\b(?:(?P<absolute>{NEVER})|{RATHER_NOT}),?:? {ADVERBS}"
    rf"(?:(?P<verb>{VERB})(?:{OR}{ADVERBS}{VERB}){{0,3}}(?: directly| manually)?\b"
    rf"|(?={MEANS})|(?(absolute)(?={_ANY_MEANS})|(?!)))"
)
_BY_MEANS_OF = pattern(r"(?!replac|mix|confus|combin)" + _ANY_MEANS)
_NEGATED_NOUN = pattern(
    r"\b(?:(?P<absolute>no|never|zero|ban|forbid|disallow|(?:banned|forbidden|prohibited|disallowed"
    r"|not allowed)(?: \w+)?:|(?:don't|do not)(?::|(?= ⟨)))|avoid|stay away from|steer clear of"
    r"|discouraged:"
    r"|deprecated:):? "
)
_REPLACED = pattern(
    r"(?:\b(?:instead of|rather than|in place of|in preference to|as opposed to|over)"
    r"|(?:[,;—–(]| -| and| but) ?(?:and |but )?(?:not|(?P<absolute>never))|(?<=⟩) not| to(?= ⟨)) "
    rf"{ADVERBS}(?:(?:with|via|from|through|{VERBS['use']}|mutating|importing(?: from)?) )?"
)
_RECOMMENDS = pattern(
    r"(?:^|[,;:—–(] ?|- |\b(?:and|so|we|you|always|please|should|must|to|files|code|tests) )\W*?"
    r"(?P<verb>use|prefer|favou?r|call|write|import|choose|pick|reach for|stick (?:to|with)|log|go"
    r"|open|read|get|take|create|build|throw|raise|catch|declare|annotate|run|parse|fetch|make|load"
    r"|access|route|send|format|compare|rely|depend|spell|define|inject|wait|generate|print|emit"
    r"|render|wrap|join|convert|validate|schedule|serialize|mock|iterate|report|obtain|query"
    r"|style|copy|clone|assert|measure)\b"
)
_CHOOSES = ("use", "prefer", "favor", "favour", "choose", "pick", "reach for", "stick with")
_ONE_CHOICE = pattern(rf"\w+ (?:{SPAN}|(?!not\b|calls|access|refer|\w+ing\b)[\w/-]+(?: [\w-]+)?)")
# Any verb will do, where what follows leaves little doubt: "resolve paths with `a.b()`".
_ANY_ORDER = pattern(
    r"(?:^|[:;] )\W*?(?:always )?(?!(?:the|this|an?|it|they|each|every|that|our"
    r"|return|via|with|in|on|by)\b)"
    r"(?P<verb>[a-z]+)(?<![^s]s)(?<!ed) (?!(?:respond|replie|fail|exit|start|end|work|ship|run)s )"
    r"(?:(?:[\w-]+ ){0,4}(?:with|via|through|using) )?(?:the )?⟨"
)
_SWAPPED = pattern(r"\b(?:replace|swap|(?:migrat\w+|mov\w+|switch\w*) (?:away from|from|off)) ")
_PASSIVE = pattern(
    r"(?: (?:is|are|remains?|has been|have been)(?: now| strictly| also| completely| all| both)*"
    r"|:| [—–-]) (?:(?P<absolute>forbidden|banned|prohibited|disallowed|outlawed|off[ -]limits"
    r"|a no-(?:go|no)"
    r"|(?:not|never|no longer) (?:allowed|permitted|tolerated|wanted|accepted|acceptable"
    r"|ok(?:ay)?|used"
    r"(?= here| anywhere| in this))|rejected (?:by|in)(?: code)? \w+"
    r"|(?P<frozen>(?<![:—–-] )read-only|frozen|immutable))|discouraged|deprecated|to be avoided"
    r"|frowned upon)\b"
    r"| (?P<contracted>isn't|aren't) (?:allowed|permitted|accepted|acceptable|tolerated|ok)"
    rf"| (?:(?P<must>must|may|shall)|should) (?:not|never) (?:be {ADVERBS})(?P<verb>{VERB})\b"
    r"| (?P<appear>must|may|should) (?:not|never) appear| (?:should|must) be avoided"
)
_ONLY = (
    pattern(
        r"^only (?P<place>.+?) (?:may|can|should|(?:is|are) allowed to) "
        rf"(?P<verb>{VERB}) (?P<what>.+)"
    ),
    pattern(rf"^only (?P<verb>{VERB}) (?P<what>.+?⟩(?: \w+)?) {INSIDE} (?P<place>.+)"),
    pattern(rf"^(?P<verb>{VERB}) (?P<what>.+?⟩(?: \w+)?) only {INSIDE} (?P<place>.+)"),
    pattern(
        rf"^(?P<what>.+?⟩(?: \w+)?) (?:(?:is|are) "
        rf"(?:only (?:allowed|permitted)|(?:allowed|permitted) only)"
        rf"|(?:may|must|should|can) (?=only |be \w+ only)(?:only )?be (?P<verb>{VERB})(?: only)?) "
        rf"{INSIDE} (?P<place>.+)"
    ),
)
_ABOUT_WORDS = pattern(
    r"\b(?:nam(?:es?|ing)|prefix|suffix|call (?:it|them)|tools?|commits?|branch(?:es)?|labels?"
    r"|spelling|terms?|terminology|wording|words?)\b"
)
_DESCRIBES = pattern(
    r"^\W*(?:the|this|these|it|they|there|an?)\b|\b"
    r"(?:is|are|has|have|was|were|returns|takes|uses)\b"
)


def find_bans(sentence: str) -> Iterator[Ban | NotCheckable]:
    """Each ban in a marked sentence, or why it cannot be enforced."""
    if len(sentence) > _MAX_SENTENCE:
        yield NotCheckable("the sentence is too long to read")
        return
    if sentence.endswith("?") or not _MAY_NAME_CODE.search(sentence):
        return
    sentence = in_plain_words(sentence)
    readers: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], Ban | None]], ...] = (
        (_NEGATED_VERB, _negated_verb),
        (_NEGATED_NOUN, _negated_noun),
        (_REPLACED, _replaced),
        (_SWAPPED, _swapped),
        (_PASSIVE, _passive),
        *((form, _only) for form in (_ONLY if "only" in sentence.lower() else ())),
    )
    is_read = False
    for trigger, read in readers:
        for found in trigger.finditer(sentence):
            try:
                if ban := read(found):
                    is_read = True
                    yield ban
            except NotCheckable as doubt:
                yield doubt
    if not is_read:
        with suppress(NotCheckable):
            yield from plain_bans(sentence)


def _severity(absolute: object) -> Severity:
    return "error" if absolute else "warning"


def _around(found: re.Match[str]) -> tuple[str, str]:
    return found.string[: found.start()], found.string[found.end() :]


def _negated_verb(found: re.Match[str]) -> Ban | None:
    head, tail = _around(found)
    verb, severity = verb_of(found["verb"]), _severity(found["absolute"])
    if verb == "import" and re.search(r"(?i)package|library|import", found.string):
        tail = _with_bare_module(tail)
    ban = read_objects(tail, verb, severity) if found["verb"] else None
    if ban and found["verb"].lower() == "touch" and re.fullmatch(_ENVIRONMENT, ban.codes[0]):
        ban.verb = "use"
    if not ban and found["verb"]:
        ban = _about_its_subject(head, tail, verb, severity)
        if ban:
            return read_tail(ban)
    start = found.start("verb") if found["verb"] else found.end()
    ban = ban or _by_means_of(found.string[start:], severity)
    return ban and read_subject(ban, head, found[0])


def _by_means_of(text: str, severity: Severity) -> Ban | None:
    """As in "silence errors with `x`"."""
    means = _BY_MEANS_OF.match(text)
    ban = means and read_objects(text[means.end() :], "use", severity)
    if means and ban:
        ban.purposes = [means[0].rsplit(maxsplit=1)[0]]
    return ban


def _about_its_subject(head: str, tail: str, verb: str, severity: Severity) -> Ban | None:
    """As in "`gen/` is generated: do not edit it"."""
    pronoun = re.match(
        r"(?i) ?(?:it|them|one|(?:this|that|these|those|the|its|their)(?: generated)? "
        r"(?:files?|folder|directory|contents?)"
        r"|these|those|(?:anything|files) (?:in |under )?(?:there|here|it))?"
        r"(?=$|[,;:—–()]| (?:-|by|directly|manually|in|any|your|at all|ever|again|because|since))",
        tail,
    )
    subject = re.search(SPANS, head.rpartition(";")[0] or head)
    if not pronoun or not subject or CONDITIONAL.search(re.sub("(?i)read-only|only;", "", head)):
        return None
    before = re.split(r"[:—–]", head[: subject.start()])[-1]
    if re.search(r"(?i)\bimports (?:from|of) $", before):
        verb = "import"
    elif starts_with_verb(before.strip()) or re.search(r"(?i)\b(?:from|by|run|see|with) $", before):
        return None
    codes = spans(subject[0])
    named = spans(re.sub(r" \([^()]*\)", "", head))
    is_ambiguous = len(named) > len(codes) and "deprecated" not in head
    if is_ambiguous and not is_path(codes[0]):
        raise NotCheckable("it is unclear which code is meant")
    return Ban(verb, codes, severity, rest=tail[pronoun.end() :], words=head)


def _with_bare_module(text: str) -> str:
    """Mark a lone word, where the sentence makes clear that it names a package."""
    word = re.match(
        r" ?(?:the )?([a-z][\w-]+)(?= (?:package\b|library|directly|[—–-] )|$|[,;])", text
    )
    stop = ("it", "them", "these", "those", "this", "anything", "new", "other", "types", "code")
    return f" {mark(word[1])}{text[word.end() :]}" if word and word[1] not in stop else text


def _negated_noun(found: re.Match[str]) -> Ban | None:
    head, tail = _around(found)
    verb = "use"
    if re.search(r"(?i)\b(?:that|this|the) (?:package|library)\b", tail) and not list_at(tail):
        verb, tail = "import", _with_bare_module(tail)
    edits = re.match(
        r"(?i)(?:manual |direct |hand )?(?:edits|changes|modifications) (?:to|in|under) ", tail
    )
    if edits:
        verb, tail = "edit", tail[edits.end() :]
    ban = read_objects(tail, verb, _severity(found["absolute"]))
    if not ban and found[0].lower() == "no ":
        ban = _by_means_of(tail, "error")
    if not ban or (found[0].lower() == "never " and _REPLACED.search(head + found[0])):
        return None
    clause = re.split(r";|:| [—–-] ", head)[-1]
    if found[0].lower() in ("no ", "zero ") and (
        _DESCRIBES.search(clause) or clause.endswith("but ")
    ):
        raise NotCheckable("it is not an instruction")
    return read_subject(ban, head)


def _replaced(found: re.Match[str]) -> Ban | None:
    head, tail = _around(found)
    absolute = found["absolute"] or re.search(r"(?i)\b(?:always|must)\b", head)
    ban = read_objects(tail, "use", _severity(absolute))
    if not ban or ban.is_example:
        return None
    if _ABOUT_WORDS.search(head) and not ban.codes[0].endswith(")"):
        raise NotCheckable("it gives only an example")
    link = found[0].lower().lstrip()
    if link.startswith(("instead", "rather")) and re.fullmatch(r"(?:.*[:,;] ?)?\W*", head):
        return _replaced_first(ban, head)
    verb = next(reversed(list(_RECOMMENDS.finditer(head))), None)
    start, word = (verb.start("verb"), verb["verb"].lower()) if verb else (0, "")
    if not verb and (order := _ANY_ORDER.search(head)) and all(map(_is_api, ban.codes)):
        start, word = order.start("verb"), order["verb"].lower()
    if not _is_advice(head, start, word, link):
        return None
    if word in ("import", "throw", "raise", "catch"):
        ban.verb = verb_of(word)
    # "Take `A` from `b`, not from `c`" leaves the rest of `c` alone.
    taken = re.match(rf"(?i)\w+ ({SPANS}) from {SPAN}", head[start:])
    if taken and link.endswith(" from "):
        ban.verb, ban.module, ban.codes = "import", ban.codes[0], spans(taken[1])
    read_opening(ban, head[:start] if word else head)
    read_advice(ban, re.sub(rf".*(?:instead of|rather than) .*, and (?={SPAN})", "", head[start:]))
    return read_tail(ban)


def _is_api(code: str) -> bool:
    return bool(re.search(r"\w(?:\.|::)\w|\)$", code)) or is_well_known(code)


def _replaced_first(ban: Ban, head: str) -> Ban | None:
    """As in "instead of `a`, use `b`"."""
    if not re.search(r"(?i)\b(?:used?|prefer|call|write|import)\b", ban.rest):
        return None
    if CONDITIONAL.search(ban.rest):
        raise NotCheckable(CONDITION)
    ban.rest = re.sub(rf"^ (?=(?:we |you )?(?:call|write|prefer|import)|{SPAN})", ", ", ban.rest)
    read_opening(ban, head)
    return read_tail(ban)


def _is_advice(head: str, start: int, verb: str, link: str) -> bool:
    """Whether the words before "instead of" and its like tell what to do, and do not describe."""
    if re.search(rf"(?i)\b(?:{NEVER}|{RATHER_NOT}) (?:prefer|favou?r|choose)\b", head):
        return False
    if link.startswith("to "):
        return verb in ("prefer", "favor", "favour") and bool(_ONE_CHOICE.fullmatch(head[start:]))
    if re.search(r"(?i)\b(?:is|are|be) preferred|(?:should|must) be used", head):
        return True
    if not verb:
        choice = re.sub(r"(?i)^(?:[^:]*: )?[^\w⟨]*(?:always |only )?| only$", "", head.strip())
        is_terse = choice and (choice == list_at(choice) or re.fullmatch(r"\w+ \w+", choice))
        return bool(is_terse) and not _DESCRIBES.search(head)
    if link.startswith("over") and verb not in _CHOOSES:
        return False
    advice = re.sub(r"\([^()]*\)", "", head[start:])
    is_negated = re.search(rf"(?i)\b(?:{NEVER}|{RATHER_NOT}) $", head[:start])
    return not is_negated and not re.search(r"(?i)\b(?:is|are|was|means|returns)\b", advice)


def _swapped(found: re.Match[str]) -> Ban | None:
    head, tail = _around(found)
    ban = read_objects(tail, "use", "warning")
    successor = ban and re.match(rf"(?i) (?:with|by|for|to) (?:\w+ )?{SPANS}", ban.rest)
    if not ban or not successor or re.search(rf"(?i)\b(?:{NEVER}|{RATHER_NOT}) $", head):
        return None
    ban.rest = ban.rest[successor.end() :]
    return read_subject(ban, head)


def _passive(found: re.Match[str]) -> Ban | None:
    head, tail = _around(found)
    absolute = found["absolute"] or found["must"] or found["contracted"] or found["appear"]
    verb = "edit" if found["frozen"] else verb_of(found["verb"])
    # The subject starts the sentence or follows a label.
    starts = [0, *(each.end() for each in re.finditer(r"[;:—–] ?| - |, (?:and |so )?", head))]
    for start in (start for start in starts if ";" not in head[start:]):
        subject = re.sub(r"^[^\w⟨]+", "", head[start:])
        action = re.match(
            rf"(?i)(?:the |any |all |direct |manually )*({VERB}) (?!such|like)", subject
        )
        ban = read_objects(
            subject[action.end() :] if action else subject,
            verb_of(action[1]) if action else verb,
            _severity(absolute),
        ) or _by_means_of(subject, _severity(absolute))
        if ban:
            if not re.fullmatch(r"(?:\(.*\); )?", read_tail(ban).rest):
                continue
            ban.rest = tail
            if ban.verb == "use" and re.search("(?i)off.limits", found[0]):
                ban.verb = "keep out"
            read_opening(ban, head[:start])
            return read_tail(ban)
    return None


def _only(found: re.Match[str]) -> Ban | None:
    ban = read_objects(found["what"], verb_of(found["verb"]), "error")
    if ban:
        ban.scope = outside(read_place(found["place"])[0])
    return ban and read_tail(ban)
