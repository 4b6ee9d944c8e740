"""The verb and the objects of a ban, as in "call `a`, `b` or raw `c` blocks"."""

import re
from dataclasses import dataclass, field

from earned.config.drift import Severity
from earned.drift.prose.spans import SPAN, one_of, pattern, spans
from earned.drift.rule import Scope


@dataclass
class Ban:
    verb: str
    """One of the keys of `VERBS`."""
    codes: list[str]
    severity: Severity
    scope: Scope = field(default_factory=Scope)
    purposes: list[str] = field(default_factory=list)
    """What the ban is said to be for, as in "for logging"."""
    rest: str = ""
    """What is left of the sentence."""
    words: str = ""
    """How the banned things were named."""
    is_example: bool = False
    """The code only illustrates a kind of thing, as in "helpers such as `x`"."""
    module: str = ""


VERBS = {
    "import": r"import(?:s|ing|ed)?(?: (?:anything|directly|code|types))*(?: from)?|requir(?:e|ing)"
    r"|depend(?:ing)? (?:up)?on|(?:add(?:ing)?|take) a dependency on|pull in|bring (?:in|back)",
    "edit": r"(?:hand[ -])?edit(?:ed|ing|s)?(?: to)?|modif(?:y|ied|ying)|chang(?:e|ed|ing)"
    r"|touch(?:ed|ing)?|alter(?:ed|ing)?|updat(?:e|ed|ing)|overwrit(?:e|ten)|rewrite|patch(?:ed)?"
    r"|make (?:any |manual )?(?:changes|edits) (?:to|in(?:side)?|under|within)"
    r"|write (?:to|into)",
    "delete": r"delet(?:e|ed|ing)|remov(?:e|ed|ing)|renam(?:e|ed|ing)",
    "commit": r"commit(?:ted|ting)?|check(?:ed)? in|ship(?:ped|ping)?|merg(?:e|ed|ing)|push(?:ed)?",
    "add": r"(?:re-?)?(?:add(?:ed|ing)?|introduc(?:e|ed|ing))|creat(?:e|ed|ing)|put|placed?",
    "catch": r"catch(?:ing)?|caught|rescue",
    "throw": r"throw(?:ing|n)?|rais(?:e|ed|ing)",
    "return": r"return(?:ing)?",
    "instantiate": r"instantiat(?:e|ed|ing)|construct(?:ed|ing)?",
    "define": r"(?:re)?defin(?:e|ed|ing)",
    "extend": r"extend(?:ed|ing)?|subclass(?:ed|ing)?|inherit(?:ing)? from",
    "use": r"us(?:e|ed|ing)(?: of)?|call(?:ed|ing)?|invok(?:e|ed|ing)|writ(?:e|ing|ten)"
    r"|leav(?:e|ing)|left|read(?:ing)?(?: from)?|access(?:ed|ing)?|rely(?:ing)? on|contain|appear"
    r"|reach(?:ing)? for|resort to|fall back (?:to|on)|includ(?:e|ing)|declar(?:e|ing)|pass"
    r"|set|assign to|employ|apply|annotate with|decorate with"
    r"|reach into|make (?:any )?use of|adopt|opt for|go (?:back to|for)|lean on|turn to|spawn"
    r"|emit|rely upon|make (?:any |direct )*calls to"
    r"|referenc(?:e|ing)|sprinkle|insert|cast(?:ing)?(?: (?:values |anything )?(?:to|as|with))?",
}
VERB = f"(?:{'|'.join(VERBS.values())})"
MEANS = one_of(
    """silenc suppress bypass disabl log debug print skip focus read pars build generat exit
    wait get fetch mak run creat writ load format construct join access spawn typ
    annotat inject hid work_around paper_over block mock stub swallow compar clon cop
    serializ handl start open send sleep paus delay convert signal report terminat
    mark"""
)
ADVERBS = (
    r"(?:(?:ever|directly|manually|actually|also|strictly|for any reason"
    r"|under any circumstances?)\b,? )*"
)
KINDS_OF_FILE = (
    "(?:migration|snapshot|fixture|stub|binding|asset|artifact|translation|workflow"
    "|ci.config(?:uration)?)s?"
)
_ADJECTIVES = one_of(
    rf"""the a an any all raw bare plain native direct built-?in global deprecated legacy old
    older explicit stdlib standard(?:_library)?(?:'s)? \w+'s stray leftover debug
    generic new either more calls?_to uses?_of usages?_of instances_of
    (?:anything|classes|types|functions|symbols)_from
    imports?_(?:of|from|into) references?_to vanilla unsafe insecure python typescript
    ts javascript java go rust node react c-style existing committed manual anything
    everything files? code contents? generated auto-?generated vendored
    (?:anything|everything|files?|code|contents?)_(?:of|in|to|under|inside|within|matching)
    {KINDS_OF_FILE}_(?:of|in|to|under|inside|within|matching)
    files_ending_(?:in|with) files?_(?:called|named) module package library migrations?
    directory folder function method macro keyword type ad-hoc blanket barrel deep
    (?:generated|vendored|compiled|built|translated)_\w+_(?:in|under|inside)"""
)
NOUNS = one_of(
    """types? calls? statements? keywords? blocks? macros? functions? methods? packages?
    library libraries modules? annotations? decorators? imports? usages? casts?
    assertions? comments? directives? loops? operators? apis? class(?:es)? elements?
    tags? attributes? props? hooks? declarations? crates? clauses? files?
    director(?:y|ies) folders? dependency syntax family helpers? builtins? built-ins?
    constructor objects? suppressions? chains? injection expressions? pragmas? namespace
    headers? propert(?:y|ies) handlers? debugging output barrel source tree casting
    namespaces? patterns? utilities variables? keyword_arguments? idioms? hacks? tricks?
    shortcuts? wrappers? constructs? flags? options? markers? literals? wildcards?
    interfaces? access(?:es)? invocations? lookups? reads? instances? collections?
    globals? primitives? component code subdirector(?:y|ies) backports? shims?
    modifiers? loggers? clients? frameworks? enums? escapes? hatch(?:es)?"""
)
_ITEM = rf"(?:{_ADJECTIVES} ){{0,5}}{SPAN}(?: {NOUNS}\b){{0,2}}"
OR = r"(?:,? (?:or|and|nor|and/or|&) |, | ?/ ?)"
_GLOSS = rf"(?: \((?:e\.g\.,? |like |i\.e\.,? )?{SPAN}(?:, {SPAN})*\))?"
_NOT_PROSE = one_of("use in on for with to when if that of prefer try call instead always without")
PROSE = rf"(?:(?!{_NOT_PROSE}\b)[a-z-]+ ){{0,3}}[a-z-]+"
_NEW_CLAUSE = (
    rf", (?:and )?(?:the )?{SPAN}(?: \w+)? (?:is|does|handles|instead|will|has|should)\b"
    rf"|,? and {SPAN},? (?:over|instead of|rather than|not) "
)
# The first item has no separator before it, and every other has one.
_LIST = pattern(rf"(?:(?:^|(?!^){_GLOSS}(?!{_NEW_CLAUSE}){OR}){_ITEM}){{1,20}}")
SPANS = rf"{SPAN}(?:{OR}{SPAN})*"
SUCH_AS = r"(?:,? (?:such as|like|including)| ?\((?:e\.g\.,?|such as|like)|, e\.g\.,?) "
_MISUSE = (
    r"(?i)(?:implement|writ|creat|invent|duplicat|pass|forgett|skipp|us|remov|mock"
    r"|ignor)ing|\bown\b|hard-?coded|\bmagic\b|(?:new|custom|duplicate) (?:helper|util|wrapper)"
)
_BEFORE_LIST = (
    pattern(r" ?:? ?(?P<kind>)"),
    pattern(rf" ?:? ?(?P<kind>{PROSE})(?:{SUCH_AS}| \()"),
    pattern(r" (?P<kind>)(?:the |any )?(?:generated|vendored) (?:files|code|folders): "),
    pattern(rf" ?:? ?(?P<kind>)(?:{PROSE}, )*{PROSE},? or "),
)
NEVER = one_of(
    """never do_not don't dont must_not mustn't must_never may_not shall_not cannot can't
    under_no_circumstances(?:_should_you)? (?:not_allowed|forbidden|not_permitted)_to
    no_longer"""
)
RATHER_NOT = one_of(
    """should_not shouldn't should_never try_not_to avoid refrain_from stay_away_from stop
    steer_clear_of prefer_not_to"""
)
ANY_MEANS = r"(?:[\w-]+ ){1,5}?(?:with|via|using|through|behind|by (?:calling|using|adding)) "
_BY_MEANS_OF = pattern(r"(?!replac|mix|confus|combin)" + ANY_MEANS)
DESCRIBES = pattern(
    r"^\W*(?:the|this|these|it|they|there|an?)\b|\b"
    r"(?:is|are|has|have|was|were|returns|takes|uses)\b"
)


def severity_of(absolute: object) -> Severity:
    return "error" if absolute else "warning"


def around(found: re.Match[str]) -> tuple[str, str]:
    return found.string[: found.start()], found.string[found.end() :]


def starts_with_object(text: str) -> bool:
    return read_objects(text, "use", "warning") is not None


def starts_with_verb(text: str) -> bool:
    return bool(re.match(rf"(?i){ADVERBS}(?:{VERB}|{MEANS}\w*)\b", text))


def verb_of(word: str | None) -> str:
    return next(
        (key for key, forms in VERBS.items() if re.fullmatch(forms, (word or "").lower())), "use"
    )


def list_at(text: str) -> str:
    """The list of code that `text` starts with, if any."""
    found = _LIST.match(text) if "⟨" in text else None
    return found[0] if found else ""


def read_objects(text: str, verb: str, severity: Severity) -> Ban | None:
    """A list of code, perhaps after prose: "helpers such as `a`", "magic numbers or `b`"."""
    leads = (lead for before in _BEFORE_LIST if (lead := before.match(text)))
    lead = next((lead for lead in leads if list_at(text[lead.end() :])), None)
    if not lead or re.search(_MISUSE, lead["kind"]):
        return None  # "Avoid re-implementing helpers such as `x`" recommends `x`.
    words = lead[0] + list_at(text[lead.end() :])
    rest = re.sub(r"^,? etc\.?", "", text[len(words) :])
    if "(" in lead[0] and not rest.startswith(")"):
        return None
    listed = re.sub(r" \([^()]*\)", "", words[lead.end() :])
    rest = rest[1:] if "(" in lead[0] else rest
    ban = Ban(verb, spans(listed), severity, rest=rest, words=words, is_example=bool(lead["kind"]))
    if verb == "use" and re.search(
        r"(?i)\bimports? (?:of|from|into) |⟩ (?:imports?|dependency)", listed
    ):
        ban.verb = "import"
    # Of two things that are banned together, the first is the one to do without.
    ban.rest = re.sub(rf"^ ?\+ ?{SPAN}", "", ban.rest)
    if source := re.match(
        rf" from (?:the )?({SPAN}|[a-z-]+(?=$|[,;]| [—–-]))(?: {NOUNS})?", ban.rest
    ):
        [module] = spans(source[1]) or [source[1]]
        if (
            all(re.fullmatch(r"\w+", code) for code in ban.codes)
            and not module.endswith(("/", ")"))
            and (verb == "import" or "⟨" in source[1] or "-" in module)
        ):
            ban.module, ban.rest = module, ban.rest[source.end() :]
    return ban


def by_means_of(text: str, severity: Severity) -> Ban | None:
    """As in "silence errors with `x`"."""
    means = _BY_MEANS_OF.match(text)
    ban = means and read_objects(text[means.end() :], "use", severity)
    if means and ban:
        ban.purposes = [re.sub(r"(?: by)? \w+ $", "", means[0])]
    return ban
