"""The labels that call an example, or a column, bad or good."""

from earned.drift.prose.lexicon.patterns import pattern

_BAD = (
    r"(?:❌|✗|✘|🚫|⛔|👎|(?:bad|wrong|incorrect|avoid|don't|do not|never|not this|instead of"
    r"|anti-?pattern|no(?=\W*$))\b)"
)
_GOOD = (
    r"(?:✅|✓|✔|👍|(?:good|correct|right|better|prefer(?:red)?|do(?! not)|use|write|instead"
    r"|ok|yes(?=\W*$))\b(?!'))"
)
_LABEL = pattern(rf"[^\w❌✗✘🚫⛔👎✅✓✔👍]*(?:(?P<bad>{_BAD})|{_GOOD})")


def calls_it_bad(text: str) -> bool | None:
    """False when the text starts by calling something good, and None when it is no label."""
    found = _LABEL.match(text)
    return bool(found["bad"]) if found else None
