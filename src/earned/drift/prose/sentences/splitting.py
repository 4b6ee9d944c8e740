"""Where sentences end."""

import re

from earned.drift.prose.lexicon.patterns import pattern

_FULL_STOP = r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!]+(?:\s+|$)|(?<=\?)\s+"
# Plain-text rule files put one rule on a line, with no full stop.
_NEW_LINE = r"(?<!,)(?<! the)(?<! of)(?<! use)(?<! in)(?<! or)(?<! and)\n(?=[A-Z❌✅🚫⛔•])"
_SENTENCE_END = re.compile(f"{_FULL_STOP}|{_NEW_LINE}")

_LIST_OF_ORDERS = pattern(r"\W*(?:never|do not|don't)(?: do)?: ")
_GIVES_ADVICE = pattern(r"instead|[()]|, use [^,]*$")


def sentences(text: str) -> list[tuple[int, str]]:
    """Each sentence of a marked text, after the number of lines before it."""
    found, start, line = [], 0, 0
    for end in (*_SENTENCE_END.finditer(text), None):
        stop = end.end() if end else len(text)
        if sentence := " ".join(text[start : end.start() if end else stop].split()):
            found.append((line, sentence))
        start, line = stop, line + text.count("\n", start, stop)
    return found


def one_order_each(sentence: str) -> list[str]:
    """Split a list of orders on one line, as in "Never: commit secrets, edit `a`"."""
    lead = _LIST_OF_ORDERS.match(sentence)
    if not lead or _GIVES_ADVICE.search(sentence):
        return [sentence]
    orders = re.split(r"[,;] (?:or |and )?", sentence[lead.end() :])
    is_list = all(re.match(r"[A-Za-z-]+ ", order) for order in orders)
    return [lead[0] + order for order in orders] if is_list else [sentence]
