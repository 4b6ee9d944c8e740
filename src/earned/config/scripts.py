"""What a metric's command really runs, through package scripts, make recipes and shell scripts."""

from collections.abc import Iterator
from itertools import dropwhile
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from earned.config.paths import is_code
from earned.git.trees import Tree
from earned.languages import toolchains
from earned.languages.folder import Folder
from earned.languages.programs import LAUNCHERS, is_interpreter
from earned.languages.shell import Shell
from earned.languages.shell.commands import commands_in
from earned.languages.shell.makefiles import MAKEFILES, recipes_of

_OPTIONS_THAT_RUN_NO_FILE = frozenset({"-c", "-e", "--check"})
_DO_NO_WORK = frozenset("cd set export unset echo printf true : exit shift trap".split())
_CONDITIONS = frozenset({"[", "test"})
_MAX_DEPTH = 3


class Step(NamedTuple):
    """A simple command that is run, at any depth."""

    words: tuple[str, ...]
    folder: str
    """Where it runs, from the repository's root."""
    hands_over_to: tuple[str, ...]
    """The scripts that it runs, whose commands are steps too."""


def steps(tree: Tree, command: str) -> list[Step]:
    """The simple commands that do the command's work, a makefile's prerequisites included."""
    return [step for step in steps_that_may_fail(tree, command) if step.words[0] not in _CONDITIONS]


def steps_that_may_fail(tree: Tree, command: str) -> list[Step]:
    """Those that do its work, and conditions such as `test -f FILE`."""
    every = _steps(tree, command, "", prerequisites=True)
    return [step for step in every if not step.hands_over_to and step.words[0] not in _DO_NO_WORK]


def has_several_steps(tree: Tree, command: str) -> bool:
    """Whether it may do more than start one program, such as a generator before the tests."""
    return len(steps_that_may_fail(tree, command)) != 1


def only_step(tree: Tree, command: str) -> tuple[str, ...]:
    """The words of the one program that it starts, if it is no more than that."""
    found = steps_that_may_fail(tree, command)
    return found[0].words if len(found) == 1 and command.split()[:1] == [found[0].words[0]] else ()


def executed_files(tree: Tree, command: str) -> dict[str, list[str]]:
    """Each script in the tree that the command runs, with the arguments that it is given.

    A makefile's prerequisites are left out: they build the product, and do not measure it.
    """
    candidates: dict[str, list[str]] = {}
    for step in _steps(tree, command, "", prerequisites=False):
        files, arguments = _program_files(step.words)
        given = [normpath(join(step.folder, each.rpartition("=")[2])) for each in arguments]
        candidates |= {normpath(join(step.folder, file)): given for file in files}
    return {path: candidates[path] for path in tree.read_many(candidates)}


def spelt_out(tree: Tree, command: str) -> str:
    """The command, followed by the scripts and recipes that it hands over to."""
    every = _steps(tree, command, "", prerequisites=False)
    return "\n".join([command, *(script for step in every for script in step.hands_over_to)])


def _steps(
    tree: Tree, script: str, folder: str, *, prerequisites: bool, depth: int = 0
) -> Iterator[Step]:
    for command in commands_in(script):
        words = command.words
        if words[0] == "cd" and len(words) > 1:
            folder = normpath(join(folder, words[1]))
            folder = "" if folder == "." else folder
            continue
        inner_scripts = []
        if depth < _MAX_DEPTH and not folder.startswith(("..", "/")):
            inner_scripts = _handed_over(Folder(tree, folder), words, prerequisites)
        yield Step(words, folder, tuple(inner_scripts))
        for inner in inner_scripts:
            yield from _steps(tree, inner, folder, prerequisites=prerequisites, depth=depth + 1)


def _handed_over(folder: Folder, command: tuple[str, ...], prerequisites: bool) -> list[str]:
    words = _without_launchers(command)
    if not words:
        return []
    if basename(words[0]) == "make":
        makefile = folder.text(*MAKEFILES)
        targets = [word for word in words[1:] if not word.startswith("-")]
        return [line for each in targets for line in recipes_of(makefile, each, prerequisites)]
    scripts = [script for each in toolchains() for script in each.delegated_scripts(folder, words)]
    for file in _program_files(command)[0]:
        path = normpath(join(folder.path, file))
        if path.endswith(tuple(Shell.suffixes)) and not path.startswith(("..", "/")):
            scripts.append(folder.tree.text(path))
    return list(filter(None, scripts))


def _without_launchers(command: tuple[str, ...]) -> list[str]:
    def only_launches(word: str) -> bool:
        is_variable = "=" in word and word.partition("=")[0].isidentifier()
        is_option = word.startswith("-") and word != "-m"
        return word in LAUNCHERS or word == "run" or is_variable or is_option

    return list(dropwhile(only_launches, command))


def _program_files(command: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The files that the command's program may be, and its arguments."""
    words = _without_launchers(command)
    if not words:
        return [], []
    for toolchain in toolchains():
        if found := toolchain.executed_files(words):
            return found
    if is_interpreter(words[0]):
        rest = list(dropwhile(lambda word: word == "run" or word.startswith("-"), words[1:]))
        runs_a_file = _OPTIONS_THAT_RUN_NO_FILE.isdisjoint(words)
        return (rest[:1], rest[1:]) if runs_a_file else ([], [])
    was_launched = "run" in command[: -len(words)]
    if dirname(words[0]) or (was_launched and is_code(words[0])):
        return words[:1], words[1:]
    return [], []
