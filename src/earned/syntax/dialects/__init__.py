"""One module for each language whose tests can be read."""

from earned.syntax.dialect import Dialect
from earned.syntax.dialects.go import Go
from earned.syntax.dialects.java import Java
from earned.syntax.dialects.javascript import JavaScript
from earned.syntax.dialects.python import Python
from earned.syntax.dialects.rust import Rust

DIALECTS: dict[str, Dialect] = {
    "go": Go(),
    "java": Java(),
    "javascript": JavaScript(),
    "python": Python(),
    "rust": Rust(),
    "tsx": JavaScript(),
    "typescript": JavaScript(),
}
