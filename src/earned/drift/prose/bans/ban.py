"""A ban as it is read from a sentence, before it becomes a rule."""

from dataclasses import dataclass, field

from earned.config.drift import Severity
from earned.drift.rule import Scope


@dataclass
class Ban:
    verb: str
    """One of the keys of `VERBS`, or `keep out` for what is off limits."""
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
    """Where the code is not to be imported from, as in "`a` from `b`"."""

    def limit_to(self, scope: Scope) -> None:
        self.scope = self.scope.narrowed(scope)


def severity_of(absolute: object) -> Severity:
    return "error" if absolute else "warning"
