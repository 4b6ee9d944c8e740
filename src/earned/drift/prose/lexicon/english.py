"""The English words that instructions are made of, as regexes."""

import re

from earned.drift.prose.lexicon.marks import MARK
from earned.drift.prose.lexicon.patterns import one_of, pattern

# Orders against something: the absolute ones, and the mild ones.
NEVER = one_of(
    """never do_not don't dont must_not mustn't must_never may_not shall_not cannot can't
    under_no_circumstances(?:_should_you)? (?:not_allowed|forbidden|not_permitted)_to
    (?:forbidden|prohibited|barred)_from
    no_longer"""
)
RATHER_NOT = one_of(
    """should_not shouldn't should_never try_not_to avoid refrain_from stay_away_from stop
    steer_clear_of prefer_not_to"""
)
NOT_JUST_BEFORE = pattern(rf"\b(?:{NEVER}|{RATHER_NOT}) $")

# What can be banned, each with the verbs that mean it.
VERBS = {
    "import": r"import(?:s|ing|ed)?(?: (?:anything|directly|code|types))*(?: from)?|requir(?:e|ing)"
    r"|depend(?:ing)? (?:up)?on|(?:add(?:ing)?|take) a dependency on|pull in|bring (?:in|back)",
    "edit": r"(?:hand[ -])?edit(?:ed|ing|s)?(?: to)?|modif(?:y|ied|ying)|chang(?:e|ed|ing)"
    r"|touch(?:ed|ing)?|alter(?:ed|ing)?|updat(?:e|ed|ing)|overwrit(?:e|ten)|rewrite|patch(?:ed)?"
    r"|make (?:any |manual )?(?:changes|edits) (?:to|in(?:side)?|under|within)"
    r"|write (?:to|into)|commit changes to|add entries(?: to)?",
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
    r"|set(?:ting)?|assign to|employ|apply|annotate with|decorate with"
    r"|reach into|make (?:any )?use of|adopt|opt for|go (?:back to|for)|lean on|turn to|spawn"
    r"|emit|rely upon|make (?:any |direct )*calls to"
    r"|referenc(?:e|ing)|sprinkle|insert|cast(?:ing)?(?: (?:values |anything )?(?:to|as|with))?",
}
VERB = f"(?:{'|'.join(VERBS.values())})"
# The stems of verbs that name a purpose, as in "never silence errors with `x`".
PURPOSE_VERB = one_of(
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
# Words that may stand before and after a piece of code without changing what is meant.
ADJECTIVES = one_of(
    rf"""the a an any all raw bare plain native direct built-?in global deprecated legacy old
    older explicit stdlib standard(?:_library)?(?:'s)? \w+'s stray leftover debug
    generic new either more calls?_to uses?_of usages?_of instances_of
    (?:anything|classes|types|functions|symbols)_from
    imports?_(?:of|from|into) references?_to vanilla unsafe insecure python typescript
    ts javascript java go rust node react \w+\.js vue angular django flask rails laravel spring
    c-style existing committed manual anything
    everything files? code contents? generated auto-?generated vendored
    (?:anything|everything|files?|code|contents?)_(?:of|in|to|under|inside|within|matching)
    {KINDS_OF_FILE}_(?:of|in|to|under|inside|within|matching)
    files_ending_(?:in|with) files?_(?:called|named) module package library migrations?
    directory folder function method macro keyword type ad-hoc blanket barrel deep inline relative
    (?:icons|components|helpers|utilities)_from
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

OR = r"(?:,? (?:or|and|nor|and/or|&) |, | ?/ ?)"
MARKS = rf"{MARK}(?:{OR}{MARK})*"
SUCH_AS = r"(?:,? (?:such as|like|including)| ?\((?:e\.g\.,?|such as|like)|, e\.g\.,?) "
_LINK_WORD = one_of(
    """use in on for with to when if that of prefer try call instead always without unless except
    outside beyond besides than"""
)
NOUN_PHRASE = rf"(?:(?!{_LINK_WORD}\b)[a-z-]+ ){{0,3}}[a-z-]+(?: \d+)?"

INSIDE = r"(?:in|inside(?: of)?|within|under|from(?: within| inside)?|across|throughout|on|into)"
OUTSIDE = (
    r"(?:outside(?: of)?|save for|(?:except|other than|apart from|excluding|besides|unless)"
    r"(?: (?:in|for|inside|under|within|from))?)"
)
CONDITIONAL = pattern(
    r"\b(?:when(?:ever)?|if|while|unless|where(?:ver)?|during|before|after|until|once|without"
    r"|depending|sometimes|only)\b"
)
# Signs that a clause reports a fact and gives no order.
DESCRIBES = pattern(
    r"^\W*(?:the|this|these|it|they|there|an?)\b"
    r"|\b(?:is|are|has|have|was|were|returns|takes|uses)\b"
)
_STARTS_WITH_VERB = pattern(rf"{ADVERBS}(?:{VERB}|{PURPOSE_VERB}\w*)\b")


def starts_with_verb(text: str) -> bool:
    return bool(_STARTS_WITH_VERB.match(text))


def verb_of(word: str | None) -> str:
    """The key of `VERBS` that a word stands for."""
    spoken = (word or "").lower()
    return next((key for key, forms in VERBS.items() if re.fullmatch(forms, spoken)), "use")
