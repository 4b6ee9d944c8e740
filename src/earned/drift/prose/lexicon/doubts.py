"""Why an instruction is not enforced."""

CONDITION = "it holds only under a condition"
SOME_USES = "it holds only for some uses"
JUDGEMENT = "it has an exception that takes judgement"
EXAMPLE = "it gives only an example"
SHELL = "it is about a command, not about code"
DESCRIPTION = "it is not an instruction"
AMBIGUOUS = "it is unclear which code is meant"
UNSEARCHABLE = "what it bans is not a construct that can be searched for"


class NotCheckable(Exception):
    """An instruction that a program would have to guess at. The message says why."""
