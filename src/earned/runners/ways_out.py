"""Signs in Go, Rust or JVM source that its tests may use files outside their own package.

These are guesses, for what no run shows. Go logs nothing before the first test starts, which is
when `init` and `TestMain` run. Only Linux tells that a file was opened, and not by which process,
nor that one was looked for. A sign only ever makes more tests run.

The stand-ins get a copy of this module, so it imports only the standard library.
"""

import re

_STARTS_A_PROGRAM = re.compile(
    # Rust. For Go, the imports that `go list` gives say so.
    r"\bprocess::(\{[^}]*)?(Command\b|\*)|\bTcpStream\b"
    r"|\b(assert_cmd|escargot|trybuild|trycmd|snapbox|duct|xshell|subprocess|libloading)::"
    # Java, Kotlin, Scala and Groovy.
    r"|\b(ProcessBuilder|ProcessExecutor|DefaultExecutor|GradleRunner|DefaultInvoker)\b"
    r"""|getRuntime\(\)\s*\.exec\b|\bsys\.process\b|["'\]]\.execute\(\)"""
)
_CHANGES_FOLDER = re.compile(r"Chdir\(|\bset_current_dir\b")
# A string that goes up, and then ends or goes on with a placeholder.
_GOES_UP = re.compile(r"""["'`](\.?/|\{\}/|%s/)?(\.\./)*\.\.(/?["'`]|/[{%*$])""")
_COMPARES = re.compile(
    r"([=!]= |\bcase |\b(equals|contains|startsWith|endsWith)\()$"
    r"|\bstrings\.(Has|Contains|Index|Trim|Count|Cut)\w*\("
)
# In Rust a string becomes a path only through a call.
_MAKES_A_RUST_PATH = re.compile(
    r'\b(join|push|from|new|read_dir|canonicalize|concat!|format!)\([^)"]*("\w+"\),\s*)?\Z'
)
_MOST_CHARACTERS_BEFORE = 300
_STARTS_FROM_HERE = re.compile(
    r"\bruntime\.Caller\(|\bos\.Getwd\(|CARGO_MANIFEST_DIR|\bcurrent_(dir|exe)\(\)"
    r"""|\bAbs\("\.?"\)|user\.dir|"basedir"|getCodeSource"""
    r"""|\(\s*["']\.?["']\s*\)\s*\.\w*(?i:absolute|canonical|real)"""
)
_TAKES_A_PARENT = re.compile(
    r"path\.(Dir|Split)\(|\.ancestors\(\)|\b(getParent(File)?\(|parent(File)?\b)"
)


def may_start_a_program(source: str) -> bool:
    return bool(_STARTS_A_PROGRAM.search(source))


def may_leave_its_folder(source: str, *, is_rust: bool = False) -> bool:
    """Return whether code may go to another folder by a path that it computes."""
    climbs = _STARTS_FROM_HERE.search(source) and _TAKES_A_PARENT.search(source)
    goes_up = any(_may_be_a_path(string, is_rust) for string in _GOES_UP.finditer(source))
    return bool(climbs or goes_up or _CHANGES_FOLDER.search(source))


def _may_be_a_path(string: re.Match[str], is_rust: bool) -> bool:
    source, start = string.string, string.start()
    before = source[max(0, start - _MOST_CHARACTERS_BEFORE) : start]
    if is_rust:
        return bool(_MAKES_A_RUST_PATH.search(before))
    on_its_line = before.rpartition("\n")[2]
    if string[0].startswith("`") and on_its_line.lstrip().startswith(("//", "*")):
        return False
    return not (_COMPARES.search(on_its_line) or source.startswith(".equals", string.end()))
