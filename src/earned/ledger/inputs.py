"""Reading the reports that agents write, up to a stated size."""

from pathlib import Path
from typing import BinaryIO

from earned.ledger.refusal import Refusal
from earned.model.text import decode

REPORT_BYTES = 32 * 1024 * 1024


def read_report(stream: BinaryIO) -> str:
    data = stream.read(REPORT_BYTES + 1)
    require_size(len(data))
    if b"\0" in data[:4]:
        raise Refusal("unreadable_file", "the report is not UTF-8 text; save it as UTF-8")
    return decode(data)


def read_report_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return read_report(file)
    except OSError as error:
        raise Refusal("unreadable_file", f"cannot read {path}: {error.strerror}") from error


def require_size(size: int) -> None:
    if size > REPORT_BYTES:
        raise Refusal("input_too_large", "the report is over the limit of 32 MB")
