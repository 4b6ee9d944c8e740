"""The words before a ban's objects: labels, opening phrases, the subject and the advice."""

from earned.drift.prose.bans.ban import Ban
from earned.drift.prose.lexicon.doubts import CONDITION, DESCRIPTION, EXAMPLE, NotCheckable
from earned.drift.prose.lexicon.english import CONDITIONAL, OUTSIDE
from earned.drift.prose.lexicon.marks import MARK, codes_in
from earned.drift.prose.lexicon.paths import is_path
from earned.drift.prose.lexicon.patterns import pattern
from earned.drift.prose.limits.after import read_tail
from earned.drift.prose.limits.places import outside, read_place, whole_place
from earned.drift.prose.limits.purposes import NARROWING, add_purpose, add_purpose_of_advice
from earned.drift.prose.limits.titles import opening_scope, title_scope

_LABEL_END = pattern(r":| [—–-] |[—–]")
_EXAMPLE_LABEL = pattern(r"\W*examples?")
_AIM = pattern(r"\W*(?:in order )?to (?!be )([^,]+),")
_NOT_AN_ORDER = pattern(
    r"\b(?:used to|previously|formerly|once said|no need to|not necessary to)\b|\"$"
)

_CLAUSE_BREAK = pattern(r"[;:—–(→,]| - |\b(?:and|but|so|then|because)\b")
# Words of a subject that mean anyone, anywhere.
_ANYONE = pattern(
    r"\b(?:(?:you|we)(?:'re)?|please|(?:check|ensure|verify|make sure)(?: that)?"
    r"|(?:things|patterns|what) to|agents?|claude|ai|assistants?|contributors?|developers?|also"
    r"|absolutely"
    r"|definitely|strictly|always|must|should|generally|it is|it's|are|is|here|that means"
    r"|ever|have|now|therefore|thus|hence|just|simply|really)\b|[^\w\s⟨⟩#+/-]"
)
# A condition that opens the clause is read by `read_opening`.
_INNER_CONDITION = pattern(r"\w.*\b(?:when|if|while)\b|\bunless\b")
_SECOND_PREDICATE = pattern(r"(?:,| and| but| so)(?: therefore| thus)? $")
_MODAL = pattern("must|should|may|can|shall")
_FIRST_SUBJECT = pattern(rf"\W*?({MARK}) [^⟨;:]*$")
_CODE_OUTSIDE = pattern(rf"(?:code|files|anything) {OUTSIDE} ")
_OPENING_PHRASE_OR_NUMBER = pattern(rf"(?:{OUTSIDE}|for)\b|\d+$")

# What says where the recommended code comes from, or says nothing.
_ADVICE_FILLER = pattern(rf"for (?:example|instance)|\([^()]*\)|(?<=⟩) (?:in|from) {MARK}|\bonly\b")
_OBLIGED = pattern(r"\b(?:every|all|any|each) ([\w -]+?) (?:must|should)\W*$")
_BY_MEANS = pattern(r"\w+ (?P<what>(?:[\w-]+ )*?)(?P<link>with|via|through|using|from|by) ⟨")
_POINTS_BACK = pattern(r"\b(?:them|these|those|such)\b")
_PLACE_OR_PURPOSE = pattern(r" (?:(?P<place>in|inside|within|under|on)|for|to) ")
_PURPOSE_END = pattern(r"[,;:—–⟨]| (?:in|with|via|through) ")


def read_opening(ban: Ban, head: str) -> None:
    """Labels, and phrases that open the sentence or a clause of it."""
    *labels, clauses = _LABEL_END.split(head)
    for label in labels:
        if _EXAMPLE_LABEL.fullmatch(label):
            raise NotCheckable(EXAMPLE)
        ban.limit_to(title_scope(label.strip()))
    # What stands before a dash or a colon may be a whole clause.
    for clause in (*(label for label in labels if "," in label), *clauses.split(";")):
        if aim := _AIM.match(clause):
            add_purpose(ban, aim[1])
        scope, purpose = opening_scope(clause.strip())
        ban.limit_to(scope)
        if purpose:
            add_purpose(ban, purpose)
    if _NOT_AN_ORDER.search(head):
        raise NotCheckable(DESCRIPTION)


def read_subject(ban: Ban, head: str, negation: str = "") -> Ban:
    """Who must not: anyone, or the code in some place. Then reads the rest of the sentence."""
    read_opening(ban, head)
    if _INNER_CONDITION.search(head.rpartition(";")[2]):
        raise NotCheckable(CONDITION)
    subject = _subject_in(head, negation)
    if beyond := _CODE_OUTSIDE.match(subject):
        ban.limit_to(outside(whole_place(subject[beyond.end() :])))
    elif subject and not _OPENING_PHRASE_OR_NUMBER.match(subject):
        ban.limit_to(whole_place(subject))
    return read_tail(ban)


def read_advice(ban: Ban, advice: str) -> None:
    """The words between "use" and "instead of" may hold a place, a purpose or a condition."""
    advice = _ADVICE_FILLER.sub("", advice)
    if CONDITIONAL.search(advice):
        raise NotCheckable(CONDITION)
    means = _BY_MEANS.match(advice)
    if means and (means["link"] == "by" or _is_some_of_them(means["what"])):
        ban.purposes.append(means[0])
    for phrase in _PLACE_OR_PURPOSE.finditer(advice):
        rest = advice[phrase.end() :]
        if phrase["place"]:
            ban.limit_to(read_place(rest)[0])
        elif not rest.startswith("⟨"):
            add_purpose_of_advice(ban, _PURPOSE_END.split(rest)[0])


def read_subject_of_advice(ban: Ban, opening: str) -> None:
    """As in "every call to our own server must use `b` instead of `a`"."""
    if subject := _OBLIGED.search(opening):
        add_purpose_of_advice(ban, subject[1])


def _is_some_of_them(what: str) -> bool:
    """As in "query them with `b`" or "hash passwords with `b`"."""
    return bool(_POINTS_BACK.search(what) or NARROWING.search(what))


def _subject_in(head: str, negation: str) -> str:
    subject = _ANYONE.sub(" ", _CLAUSE_BREAK.split(head)[-1]).strip(" -")
    if subject or not (_SECOND_PREDICATE.search(head) and _MODAL.match(negation)):
        return subject
    # As in "`a/` runs in the browser and must not…".
    first = _FIRST_SUBJECT.match(head)
    if not first or not is_path(codes_in(first[1])[0]):
        raise NotCheckable(CONDITION)
    return first[1]
