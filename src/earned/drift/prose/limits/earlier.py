"""Limits that a ban takes over from the words before it in its paragraph."""

from earned.drift.prose.bans.ban import Ban
from earned.drift.prose.lexicon.code import is_standard
from earned.drift.prose.lexicon.doubts import CONDITION, NotCheckable
from earned.drift.prose.lexicon.english import NEVER
from earned.drift.prose.lexicon.marks import MARK, codes_in, mark
from earned.drift.prose.lexicon.paths import is_path
from earned.drift.prose.lexicon.patterns import pattern
from earned.drift.prose.lexicon.permissions import allows
from earned.drift.prose.limits.titles import opening_scope
from earned.drift.prose.sentences.statements import Statement
from earned.drift.rule import Scope

_POINTS_BACK = pattern(r"\W*(?:so|then|there(?=,)|in (?:that|this|such|those|these) cases?)\b")
_STANDS_APART = pattern(r"\b(?:else(?:where)?|otherwise|anywhere|everywhere|ever|also|either)\b")
# The code that a paragraph describes: "`Picker` — opens a menu", "A `Config` is frozen".
_TOPIC = pattern(rf"\W*?(?:[\w ]+ \(|(?:an?|the) (?:[\w-]+ )?)?({MARK})\)?(?::| [—–-]| is| \w+s) ")
_ADVISED_CODE = pattern(rf"\b(?:use|prefer) ({MARK})")
# A ban in prose, with a limit of its own: "No allocations in the render loop".
_LIMITED_BAN = pattern(
    rf"\W*(?:no|avoid|{NEVER}) [\w -]+ (?:in|inside|on|per|during|when|while) "
    r"(?!code|this|the repo)[^:—–;]*(?:[:—–]|$)"
)


def inherited_scope(statement: Statement, ban: Ban, code: str) -> Scope:
    """As in "In tests, use the fake clock. Never call `a`."

    A ban on standard code, such as `eval`, makes sense alone. So it takes over no condition,
    unless its own words point back.
    """
    if ban.scope != Scope() or _STANDS_APART.search(statement.sentence):
        return Scope()
    if not is_standard(code) and _only_spells_out_the_opening(statement, ban, code):
        raise NotCheckable(CONDITION)
    previous = statement.earlier[-1] if statement.earlier else ""
    points_back = _POINTS_BACK.match(statement.sentence)
    if points_back and not previous:
        raise NotCheckable(CONDITION)
    if allows(previous) or "," not in previous:
        return Scope()
    try:
        return opening_scope(previous)[0]
    except NotCheckable:
        if points_back or not is_standard(code):
            raise
        return Scope()


def _only_spells_out_the_opening(statement: Statement, ban: Ban, code: str) -> bool:
    """Whether the paragraph opens with a narrower subject, of which this ban is a detail."""
    opening = statement.passage[0]
    limited = _LIMITED_BAN.match(opening)
    if limited and mark(code) not in limited[0]:
        return True
    topic = _TOPIC.match(opening)
    [described] = codes_in(topic[1]) if topic else [""]
    if not topic or described in ban.codes or is_path(described) or is_standard(described):
        return False
    # Said of a component, "no `a`" tells what it lacks, and "use `b`, not `a`" how to handle it.
    advised = _ADVISED_CODE.findall(statement.sentence)
    if advised and not statement.earlier:
        return topic[1] not in advised
    return f"no {ban.words}".lower() in statement.sentence.lower()
