"""The files that a metric's command executes, as against those that it lints or sizes."""

import re
import shlex
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath

from earned.config.detection import Folder
from earned.config.paths import is_code
from earned.repo.trees import Tree

_INTERPRETER = re.compile(
    r"python[\d.]*|node|deno|bun|tsx|ts-node|(ba|z|da)?sh|ruby|perl|php|source"
)
_LAUNCHERS = frozenset("env time exec npx uv poetry pipenv pdm hatch coverage run".split())
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_MAX_DEPTH = 3


def executed_files(tree: Tree, command: str) -> dict[str, list[str]]:
    """Each script in the tree that the command runs, with the arguments that it is given."""
    candidates = dict(_candidates(tree, command, "", 0))
    return {path: candidates[path] for path in tree.read_many(candidates)}


def spelt_out(tree: Tree, command: str, depth: int = 0) -> str:
    """The command, followed by the scripts and recipes that it hands over to."""
    inner = [
        spelt_out(tree, script, depth + 1)
        for words in (_simple_commands(command) if depth < _MAX_DEPTH else ())
        if words
        for script in _delegated(Folder(tree), basename(words[0]), words[1:])
    ]
    return "\n".join([command, *inner])


def _candidates(
    tree: Tree, command: str, folder: str, depth: int
) -> Iterator[tuple[str, list[str]]]:
    for words in _simple_commands(command) if depth <= _MAX_DEPTH else ():
        launched = False
        while (
            words and (re.match(r"\w+=|-", words[0]) or words[0] in _LAUNCHERS) and words[0] != "-m"
        ):
            launched, words = launched or words[0] == "run", words[1:]
        if not words:
            continue
        program, rest = basename(words[0]), words[1:]
        if program == "cd" and rest:
            folder = normpath(join(folder, rest[0]))
            continue
        for inner in _delegated(Folder(tree, folder.strip(".")), program, rest):
            yield from _candidates(tree, inner, folder, depth + 1)
        scripts, given = _scripts(words, launched)
        for script in scripts:
            path = normpath(join(folder, script))
            yield path, [normpath(join(folder, each.rpartition("=")[2])) for each in given]
            if path.endswith(".sh"):
                yield from _candidates(tree, tree.text(path), folder, depth + 1)


def _simple_commands(command: str) -> Iterator[list[str]]:
    for piece in re.split(r"&&|\|\||[;|\n()`]", command.replace("\\\n", " ")):
        try:
            yield shlex.split(piece.strip().lstrip("@-"), comments=True)
        except ValueError:
            continue  # The cut fell inside a quoted program, such as that of `python -c`.


def _delegated(folder: Folder, program: str, rest: list[str]) -> list[str]:
    names = [word for word in rest if not word.startswith("-") and word != "run"]
    if program in _PACKAGE_MANAGERS and names:
        return [folder.script(f"pre{names[0]}"), folder.script(names[0])]
    if program != "make":
        return []
    makefile = folder.text("Makefile", "makefile", "GNUmakefile")
    return [
        recipe
        for name in names
        for recipe in re.findall(rf"(?m)^{re.escape(name)}\s*:.*\n((?:\t.*\n?)+)", makefile)
    ]


def _scripts(words: list[str], launched: bool) -> tuple[list[str], list[str]]:
    if "-m" in words[:-1] and (words[0] == "-m" or _INTERPRETER.fullmatch(basename(words[0]))):
        at = words.index("-m")
        module = words[at + 1].replace(".", "/")
        endings = (".py", "/__main__.py")
        return [f"{root}{module}{end}" for root in ("", "src/") for end in endings], words[at + 2 :]
    if _INTERPRETER.fullmatch(basename(words[0])) or words[:2] == ["go", "run"]:
        operands = [word for word in words[1:] if word != "run" and not word.startswith("-")]
        if {"-c", "-e", "--check"}.isdisjoint(words) and operands:
            return [operands[0], join(operands[0], "main.go")], words[
                words.index(operands[0]) + 1 :
            ]
    elif dirname(words[0]) or (launched and is_code(words[0])):
        return words[:1], words[1:]
    return [], []
