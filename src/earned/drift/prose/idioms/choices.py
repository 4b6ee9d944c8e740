"""Other ways to say "use Y instead of X"."""

from earned.drift.prose.idioms.idiom import THIS_PROJECT, Idiom
from earned.drift.prose.lexicon.constructs import CONSTRUCT_PREFIX
from earned.drift.prose.lexicon.marks import MARK, mark


def _insisting_on(example: str, choice: str, other: str) -> Idiom:
    """Insisting on one of two ways bans the other, which is the name of a construct."""
    said = (
        rf"^\W*(?:we )?(?:(?:always use|only use|use only) {choice}"
        rf"|(?:use )?{choice} (?:only|everywhere|exclusively))(?=$|;)"
    )
    return Idiom(example, choice.partition(" ")[0], said, f"never use {_construct(other)}")


def _construct(name: str) -> str:
    return mark(f"{CONSTRUCT_PREFIX}{name} {name}")


CHOICES = (
    Idiom(
        "This project uses `c.d()`, not `a.b()`", "uses ⟨", rf"{THIS_PROJECT} uses (?=⟨)", "we use "
    ),
    Idiom(
        "Logging uses `c.d()`, not `a.b()`",
        "ing uses ⟨|s use ⟨",
        r"^(?:all )?(?!tests|files|always|this)(\w+ing(?= uses)|\w+s(?= use )) uses? (?=⟨)",
        r"for \1, use ",
    ),
    Idiom(
        "Go with `c.d()` over `a.b()`",
        "with ⟨|for ⟨|to ⟨|on ⟨",
        r"\b(?:go with|opt for|default to|standardi[sz]e on) (?=⟨)",
        "prefer ",
    ),
    Idiom(
        "We dropped `a.b()` in favour of `c.d()`",
        "in favo",
        rf"^we(?: have|'ve)? (?:dropped|removed|retired|abandoned) ({MARK}) in favou?r of ({MARK})",
        r"use \2 instead of \1",
    ),
    Idiom(
        "It is better to use `c.d()` than `a.b()`",
        "better",
        rf"\bit(?:'s| is) better to use ({MARK}) than ",
        r"prefer \1 over ",
    ),
    Idiom(
        "`c.d()` is preferable to `a.b()`",
        "prefer|favo",
        r"\b(?:is|are) (?:preferr?(?:ed|able)|favou?red) (?:to|over) (?=⟨)",
        "is preferred over ",
    ),
    Idiom(
        "Rather than calling `a.b()` yourself, go through `c.d()`",
        "through",
        r"\b(?:goes|go) through (?=⟨)",
        ": use ",
    ),
    Idiom(
        "Timestamps come from `c.d()`, not `a.b()`",
        "from ⟨|with ⟨|via ⟨|through ⟨|using ⟨",
        r"^(?!the |this |it |they )((?:[\w-]+ ){1,3})(?:comes? from|(?:is|are) (?:always )?"
        r"(?:(?!compared)\w+ed|built|made|done|read|written|sent) (?:with|via|through|using)) "
        rf"(?={MARK},? (?:and |but )?(?:instead of|rather than|not|never) )",
        r"get \1with ",
    ),
    Idiom(
        "Where you would write `a.b()`, use `c.d()`",
        "you would",
        rf"^where(?:ver)? you would (?:write|use|call|have (?:written|used|called)) ({MARK}),",
        r"instead of \1,",
    ),
    Idiom(
        "Tests are written with pytest, not unittest",
        "tests ",
        r"^tests (?:are (?:written|built) (?:with|in|using)|use) ",
        "in tests, use ",
    ),
    Idiom(
        "For HTTP calls use `c.d()` rather than `a.b()`",
        "for ",
        r"^(for(?: [\w-]+){1,4}?) (?=(?:always )?(?:use|prefer) )",
        r"\1, ",
    ),
)

CONSTRUCT_CHOICES = (
    _insisting_on("Named exports only", "named exports", "default-exports"),
    _insisting_on("Always use absolute imports", "absolute imports", "relative-imports"),
    _insisting_on(
        "Always use strict equality", r"strict equality(?: \([^()]*\))?", "loose-equality"
    ),
    Idiom(
        "Do not prefix interfaces with `I`",
        "prefix",
        rf"\bprefix interface(?:s| names) with (?:an? )?(?:{mark('I')}|\"?I\b\"?)",
        f"use {_construct('i-prefix')}",
    ),
    Idiom(
        "Keep imports at the top of the file",
        "at the top",
        r"^\W*(?:all |keep |put |place )*imports (?:(?:must |should )?(?:go|be|belong|stay) )?"
        r"at the top(?: of (?:the|each|a) (?:file|module))?"
        r"(?:,? (?:never|not) in(?:side|line| )[\w ]*)?",
        f"avoid {_construct('inline-imports')}",
    ),
)
