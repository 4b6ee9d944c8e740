"""The words before and after a ban's objects. One that cannot be placed may be a condition."""

import re

from earned.drift.prose.objects import (
    PROSE,
    SPANS,
    SUCH_AS,
    Ban,
)
from earned.drift.prose.paths import is_path
from earned.drift.prose.purposes import NARROWING
from earned.drift.prose.scopes import (
    CONDITION,
    CONDITIONAL,
    INSIDE,
    OUTSIDE,
    opening_scope,
    outside,
    read_place,
    title_scope,
    whole_place,
)
from earned.drift.prose.spans import SPAN, NotCheckable, pattern, spans

_CLAUSE_BREAK = pattern(r"[;:—–(→,]| - |\b(?:and|but|so|then|because)\b")
_SPEAKER = pattern(
    r"\b(?:you|we|please|agents?|claude|ai|assistants?|contributors?|developers?|also|absolutely"
    r"|definitely|strictly|always|must|should|generally|it is|it's|are|is|here|that means"
    r"|ever|have|now|therefore|thus|hence|just"
    r"|simply|really)\b|[^\w\s⟨⟩#+/-]"
)
_EMPHASIS = pattern(
    r",? ?(?:directly|anywhere(?: else)?|elsewhere|everywhere|at all(?: costs)?|ever|either"
    r"|here|whatsoever"
    r"|under any circumstances?|for any (?:reason|purpose)|by hand|manually|any ?more"
    r"|yourself|ourselves|outright|around$|back in$"
    r"|(?:may|should) (?:remain|appear|be (?:left|committed|introduced|added))"
    r"|itself|and the like|(?:is |are )?(?:allowed|permitted)"
    r"|please|again|back"
    r"|altogether|entirely|completely|behind|lying around|alone"
    r"|left(?: in$| over)?|(?:of|in) any (?:form|kind|sort)"
    r"|(?:going forward|from now on)|and friends|or similar|etc\.?|to "
    r"(?:git|the repo\w*|version control)"
    rf"|with the {SPAN} (?:postfix )?operator"
    rf"|\((?:e\.g\.,? |like )?{SPANS}\)|{SUCH_AS.replace(' ?', '')}{SPANS}"
    r"|(?:before|when) (?:committing|merging)"
    r"|as (?:an? )?(?:type|escape hatch|shortcut|workaround|placeholder|stub|quick fix)s?"
    r"|as (?:a (?:new )?dependency|(?:new )?dependencies)|(?:to|for) (?:agents|you|everyone))"
    r"(?![\w-])"
)
_PLACE_PHRASE = pattern(
    rf"(?P<aside>,? ?\(|,)? ?(?:only |but only )?(?:(?P<outside>{OUTSIDE})|{INSIDE}) "
    rf"(?!favou?r|turn|fact)"
)
# `shell=True` is particular enough without the function that takes it.
_ARGUMENT = pattern(r"\w+ ?[=:] ?(?:true|false)")
_CALLEE = pattern(rf" (?:to|with|in|on) (?:{SPANS}|subprocess)(?: calls?)?")
_MODAL = pattern("must|should|may|can|shall")
_ONLY_ASIDE = pattern(r" ?\((?P<place>[^()]+) only\)")
_PURPOSE = pattern(
    r"(?: ?(?:for|to)|, to(?= run| build| install| start| format| lint)) (?P<purpose>[^,;:—–()→]*?)"
    r"(?=$|[,;:—–()→]| - | (?:in|because|since|use|instead)\b)"
)
_REASON = pattern(
    r"(?:prevent|avoid|improve|reduce|keep|ensure|maintain|allow|enable|stay|preserve|better"
    r"|improved|clearer|cleaner|safer|faster|nicer|simpler|easier|consistent)\b"
    r"|(?:consistency|readability|clarity|safety|portability|testability|\w+ reasons|performance$)"
)
_MORE_PROSE = pattern(
    rf"(?:,? (?:or|nor|/)|, and| and(?= (?:other|similar|\w+ \w+s\b))) "
    rf"(?:other |any other |similar )?{PROSE}(?=$|[,;:—–(]| - | in )"
)
_END = pattern(
    r"\s*(?:$|[,;:—–)→⇒➜➔⟶=✅|]|(?<= )\(|-+>? |"
    r"(?:because|since|as (?:it|they|this|that|we|these)|so|which|instead|but|use|in favou?r of"
    r"|and (?:use|never|do not|don't|avoid|no|prefer|always|keep))\b"
    rf"|and {SPAN},? (?:over|instead of|rather than|not) )"
)
_LATE_CONDITION = pattern(
    r"(?:, which [^,;]*,|[,(])? ?\(?(?:but )?(?:only )?"
    r"(?:when|if|while|where|without|at least|for (?!example|instance))\b(?!.*\buse\b)"
)


def read_tail(ban: Ban) -> Ban:
    """Take emphasis, places and purposes off the rest, which must then end the clause."""
    asides: list[str] = []
    while True:
        rest = ban.rest
        if (found := _EMPHASIS.match(rest) or _MORE_PROSE.match(rest)) or (
            (found := _CALLEE.match(rest)) and all(map(_ARGUMENT.fullmatch, ban.codes))
        ):
            ban.rest = rest[found.end() :]
        elif found := _ONLY_ASIDE.match(rest):
            ban.scope, ban.rest = (
                ban.scope.narrowed(whole_place(found["place"])),
                rest[found.end() :],
            )
        elif found := _PLACE_PHRASE.match(rest):
            place, ban.rest = read_place(rest[found.end() :])
            ban.scope = ban.scope.narrowed(outside(place) if found["outside"] else place)
        elif found := _PURPOSE.match(rest):
            _add_purpose(ban, found["purpose"])
            ban.rest = rest[found.end() :]
        elif _LATE_CONDITION.match(rest):
            raise NotCheckable(CONDITION)
        elif found := re.match(r" (\([^()]*\))", rest):
            asides.append(found[1])
            ban.rest = rest[found.end() :]
        elif _END.match(rest):
            ban.rest = "; ".join([*asides, rest]) if asides else rest
            return ban
        else:
            raise NotCheckable(CONDITION)


def _add_purpose(ban: Ban, words: str) -> None:
    """The words after "for" name a place in "for tests", and a purpose in "for logging"."""
    if _REASON.match(words.strip()):
        return
    if CONDITIONAL.search(words):
        raise NotCheckable(CONDITION)
    try:
        place = whole_place(words)
    except NotCheckable:
        ban.purposes.append(words)
    else:
        ban.scope = ban.scope.narrowed(place)


def read_opening(ban: Ban, head: str) -> None:
    """Labels, and phrases that open the sentence or a clause of it."""
    parts = re.split(r":| [—–-] |[—–]", head)
    for label in parts[:-1]:
        ban.scope = ban.scope.narrowed(title_scope(label.strip()))
    for clause in parts[-1].split(";"):
        scope, purpose = opening_scope(clause.strip())
        ban.scope = ban.scope.narrowed(scope)
        if purpose:
            _add_purpose(ban, purpose)
    if re.search(
        r"(?i)\b(?:used to|previously|formerly|once said|no need to|not necessary to)\b|\"$", head
    ):
        raise NotCheckable("it is not an instruction")


def read_subject(ban: Ban, head: str, verb: str = "") -> Ban:
    """Who must not: anyone, or the code in some place."""
    read_opening(ban, head)
    subject = _SPEAKER.sub(" ", _CLAUSE_BREAK.split(head)[-1]).strip(" -")
    clause = re.sub(r"(?i)^\W*(?:when|while|if)\b", "", head.rpartition(";")[2])  # Read above.
    if re.search(r"(?i)\b(?:when|if|while|unless)\b", clause):
        raise NotCheckable(CONDITION)
    is_carried_over = re.search(
        r"(?:,| and| but| so)(?: therefore| thus)? $", head
    ) and _MODAL.match(verb)
    if not subject and is_carried_over:
        # "`a/` runs in the browser and must not…"
        first = re.match(rf"\W*?({SPAN}) [^⟨;:]*$", head)
        if not first or not is_path(spans(first[1])[0]):
            raise NotCheckable(CONDITION)
        subject = first[1]
    if beyond := re.match(rf"(?i)(?:code|files|anything) {OUTSIDE} ", subject):
        ban.scope = ban.scope.narrowed(outside(whole_place(subject[beyond.end() :])))
    elif subject and not re.match(rf"(?i)(?:{OUTSIDE}|for)\b|\d+$", subject):
        ban.scope = ban.scope.narrowed(whole_place(subject))
    return read_tail(ban)


def read_advice(ban: Ban, advice: str) -> None:
    """The words between "use" and "instead of" may hold a place, a purpose or a condition."""
    advice = re.sub(
        rf"(?i)for (?:example|instance)|\([^()]*\)|(?<=⟩) (?:in|from) {SPAN}|\bonly\b", "", advice
    )
    if CONDITIONAL.search(advice):
        raise NotCheckable(CONDITION)
    means = re.match(r"(?i)\w+ ((?:[\w-]+ )*?)(with|via|through|using|from|by) ⟨", advice)
    if means and (means[2] == "by" or NARROWING.search(means[1])):
        ban.purposes.append(means[0])
    for phrase in re.finditer(r"(?i) (?:(in|inside|within|under|on)|for|to) ", advice):
        rest = advice[phrase.end() :]
        if phrase[1]:
            ban.scope = ban.scope.narrowed(read_place(rest)[0])
        elif not rest.startswith("⟨"):
            _add_purpose(ban, re.split(r"[,;:—–⟨]| (?:in|with|via|through) ", rest)[0])
