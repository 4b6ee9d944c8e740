"""A bad example beside a good one. It is a rule only when one call is all that differs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from earned.drift.prose.allowances import allows
from earned.drift.prose.blocks import Block
from earned.drift.prose.scopes import CONDITIONAL, languages_in
from earned.drift.prose.spans import pattern
from earned.drift.prose.vocabulary import is_well_known
from earned.syntax.languages import JS, TS

BAD = (
    r"(?:❌|✗|✘|🚫|⛔|👎|(?:bad|wrong|incorrect|avoid|don't|do not|never|not this|instead of"
    r"|anti-?pattern)\b)"
)
GOOD = (
    r"(?:✅|✓|✔|👍|(?:good|correct|right|better|prefer(?:red)?|do(?! not)|use|write|instead"
    r"|ok)\b(?!'))"
)
_LABEL = pattern(rf"[^\w❌✗✘🚫⛔👎✅✓✔👍]*(?:(?P<bad>{BAD})|{GOOD})")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|--|/\*)\s(.*)")
_STRING = re.compile(r""""[^"\n]*"|'[^'\n]*'|`[^`\n]*`""")
_CALL = re.compile(r"(?<![\w$])((?:new )?\.?[A-Za-z_$][\w$]*(?:(?:\.|::)\w+)*!?)\(")
_CONTEXT = re.compile(r"\b(?:for|while|if|async|try|catch|except|map|forEach|useEffect|lock)\b")
_DEFINES = re.compile(r"\b(?:def|function|fn|func|fun|void) \w+")
_MODULE = re.compile(r"""(?m)^\s*(?:from ([\w.]+) import|import (?:.* from )?["']?([\w@./-]+))""")
_INLINE = re.compile(r"(?m)(?:^|(?<=`)[.,;]? )([^`\n]{0,24}?[:❌✅✗✓]) *`([^`]+)`(?! \w+ )")
_NOT_CODE = pattern(r"(?:ba|z)?sh|console|shell|te?xt|markdown|md|ya?ml|json|toml")
_DOUBT = pattern(r"\b(?:when|if|inside|untrusted|user input|loops?|async|nam(?:es?|ing))\b")
_ADVISES = pattern(r"\b(?:use|prefer|instead|avoid|never|don't|do not)\b")
_SETTINGS = ("process.env", "os.environ")
_MAX_LINES = 4


class Example(NamedTuple):
    is_bad: bool | None
    label: str
    rows: list[str]
    line: int
    block: Block

    @property
    def code(self) -> str:
        return "\n".join(self.rows)

    def shows(self, verb: str, code: str, instead: list[str]) -> "Shown":
        info = {"py": "Python", "go": "Go", "rs": "Rust", "rb": "Ruby"}.get(self.block.info)
        languages = languages_in(info or self.block.info)
        return Shown(
            verb, code, instead, JS if languages == TS else languages, self.line, self.block
        )


class Shown(NamedTuple):
    verb: str
    code: str
    instead: list[str]
    languages: tuple[str, ...]
    line: int
    block: Block


def label_of(text: str) -> bool | None:
    """True for a label that calls something bad, False for good."""
    found = _LABEL.match(text)
    return bool(found["bad"]) if found else None


def shown_rules(blocks: Sequence[Block]) -> Iterator[Shown]:
    """A section's examples belong together, as do those under "Bad" and "Good" subheadings."""
    topics: dict[tuple[str, ...], list[Example]] = defaultdict(list)
    doubted = set()
    for index, block in enumerate(blocks):
        titles = (*block.above, block.text) if block.kind == "heading" else block.above
        topic = tuple(title for title in titles if len(title) > 40 or label_of(title) is None)
        if block.kind == "fence":
            topics[topic] += _fenced(block, blocks[index - 1].text if index else "")
        else:
            topics[topic] += _inline(block)
            if _DOUBT.search(block.text) or allows(block.text):
                doubted |= {topic, (*topic, block.text)}
    approved = {
        call
        for found in topics.values()
        for each in found
        if not each.is_bad
        for call in _calls(each.code)
    }
    for topic, examples in topics.items():
        if doubted.isdisjoint(
            (topic, topic[:-1]) if topic and topic[-1].endswith(":") else (topic,)
        ):
            yield from (
                each for each in _shown(examples) if each.code.removesuffix("()") not in approved
            )


def _inline(block: Block) -> Iterator[Example]:
    for found in _INLINE.finditer(block.text):
        if (is_bad := label_of(found[1])) is not None:
            yield Example(is_bad, found[1], [found[2]], block.line, block)


def _fenced(block: Block, above: str) -> list[Example]:
    """Split a code block at its "bad" and "good" comments."""
    if _NOT_CODE.match(block.info):
        return []
    if block.info == "diff":
        return _sides(block) if _ADVISES.search(" ".join((*block.above[-1:], above))) else []
    label = above if len(above) < 80 else ""
    examples = [Example(label_of(label), label, [], block.line + 1, block)]
    for line, row in enumerate(block.text.split("\n"), block.line + 1):
        comment = _COMMENT.search(row)
        if comment and (is_bad := label_of(comment[1])) is not None:
            examples.append(Example(is_bad, comment[1], [], line, block))
        if code := (row[: comment.start()] if comment else row).strip():
            examples[-1].rows.append(code)
    return [example for example in examples if example.is_bad is not None and example.rows]


def _sides(diff: Block) -> list[Example]:
    rows = diff.text.split("\n")
    sides = {sign: [row[1:].strip() for row in rows if row.startswith(sign)] for sign in "-+"}
    return [Example(sign == "-", "", side, diff.line + 1, diff) for sign, side in sides.items()]


def _shown(examples: list[Example]) -> Iterator[Shown]:
    good = "\n".join(example.code for example in examples if not example.is_bad)
    good_calls, good_modules = _calls(good), _modules(good)
    is_short_and_good = [not each.is_bad and len(each.rows) <= _MAX_LINES for each in examples]
    for bad in examples:
        if not bad.is_bad or len(bad.rows) > _MAX_LINES or not any(is_short_and_good):
            continue
        if CONDITIONAL.search(bad.label) or re.search(r"(?i)\b(?:in|inside|for|on)\b", bad.label):
            continue
        modules = [module for module in _modules(bad.code) if module not in good_modules]
        calls = [call for call in _calls(bad.code) if not _mentioned(call, good)]
        successors = [call for call in good_calls if call not in _calls(bad.code)]
        if len(modules) == 1 and good_modules and not modules[0].startswith("."):
            yield bad.shows("import", modules[0], good_modules)
        elif (
            successors or all(is_well_known(c) or c in _SETTINGS for c in calls)
        ) and not _CONTEXT.search(_STRING.sub("", bad.code)):
            one_a_line = len(calls) == len(_calls(bad.code)) == len(bad.rows)
            for call in calls if len(calls) == 1 or one_a_line else ():
                if _is_api(call, bad.code, good):
                    yield bad.shows("use", call if call in _SETTINGS else f"{call}()", successors)


def _calls(code: str) -> list[str]:
    code = _DEFINES.sub("", _STRING.sub('""', code))
    calls = [re.sub(r"^\w+(?=\.(?:unwrap|expect|then)$)", "", call) for call in _CALL.findall(code)]
    return list(dict.fromkeys([*calls, *(name for name in _SETTINGS if name in code)]))


def _modules(code: str) -> list[str]:
    return [found[1] or found[2] for found in _MODULE.finditer(code)]


def _mentioned(call: str, code: str) -> bool:
    return bool(re.search(rf"(?<![\w$]){re.escape(call)}(?![\w$])", code))


def _is_api(call: str, bad: str, good: str) -> bool:
    """A made-up helper or a method of some local variable only stands in for something else."""
    if re.search(r"(?i)error|exception", call) and not call.startswith("console"):
        return False  # Such examples are about the message.
    if is_well_known(call):
        return call not in ("open", "format", "filter", "map", "type", "input")
    arguments = re.search(rf"{re.escape(call)}(\([^()]*\))", bad)
    same_arguments = bool(arguments and arguments[1] != "()" and arguments[1] in good)
    receiver, dot, _ = call.removeprefix("new ").replace("::", ".").partition(".")
    is_library = receiver[:1].isupper() or receiver in _STANDARD_MODULES
    is_only_change = any(bad.replace(call, other) in good.split("\n") for other in _calls(good))
    stands_in_its_place = same_arguments or is_only_change
    is_named = bool(dot) or call in ("new Date", "new Buffer", "new Random", "new Thread")
    return (is_named and is_library) or (stands_in_its_place and not call.startswith("."))


_STANDARD_MODULES = frozenset(
    """os sys time datetime subprocess json yaml pickle random requests logging console fs
    fmt log errors ioutil http std process window document localStorage axios hashlib
    tempfile context sort strings math rand shutil asyncio threading urllib uuid crypto
    sessionStorage tokio thread""".split()
)
