"""Keeping other people's text as text, wherever it is shown."""

import re
from collections.abc import Iterable

_COLOUR = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|#~&!@$]")


def decode(data: bytes) -> str:
    """A file's text, without a BOM and with LF line ends."""
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def encode_like(text: str, originals: Iterable[bytes]) -> bytes:
    """Undo `decode` for an edited text: a line that was not UTF-8 gets its original bytes back."""
    if "\ufffd" not in text:
        return text.encode()
    raw_lines = (line for data in originals for line in data.replace(b"\r\n", b"\n").split(b"\n"))
    raw_by_text = {decode(line): line for line in raw_lines if not line.isascii()}
    return b"\n".join(raw_by_text.get(line) or line.encode() for line in text.split("\n"))


def uncoloured(text: str) -> str:
    return _COLOUR.sub("", text)


def for_terminal(text: str) -> str:
    """Drop colour codes and spell out every other control character but tab and newline."""
    text = uncoloured(text).replace("\r\n", "\n")
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    return " ".join(for_terminal(text).split())


def for_markdown(text: str) -> str:
    """One line of inline text, safe in a table cell or a list item."""
    escaped = _MARKDOWN.sub(lambda found: "\\" + found[0], one_line(text))
    # GitHub looks for @people and #123 after it has read the escapes, so the sign is set apart.
    return re.sub(r"@(?=\w)|#(?=\d)", r"\g<0>&#8203;", escaped)


def fenced(text: str, language: str = "text") -> str:
    """A Markdown code block that nothing inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{for_terminal(text)}\n{fence}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def figure(value: float | None) -> str:
    """A measured number, as short as it can be read."""
    if value is None:
        return "nothing"
    return f"{value:,.0f}" if abs(value) >= 1e5 else f"{value:.6g}"


def listed(names: Iterable[str], most: int = 3) -> str:
    every = list(names)
    rest = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest


def shown_tests(ids: Iterable[str]) -> list[str]:
    """Tests' ids as people read them: one of the root folder needs no `.::` before its name."""
    return [id.removeprefix(".::") for id in ids]


def tally(counts: dict[str, int]) -> str:
    """Tests by outcome, such as `41 pass, 1 fail`."""
    return ", ".join(f"{count} {word}" for word, count in counts.items() if count) or "no tests"
