"""The project's own linters and type checkers that an audit did not run."""

from collections.abc import Collection, Sequence
from posixpath import basename

from earned.config.detection import is_built_by
from earned.config.scripts import steps
from earned.config.settings import Metric
from earned.git.trees import Tree
from earned.languages import toolchains
from earned.languages.folder import Folder


def unrun_checks(tree: Tree, metrics: Sequence[Metric], changed: Collection[str]) -> list[str]:
    """A line for `not_checked`, if some that could object to this change are in no metric."""
    tools = []
    for toolchain in toolchains():
        if any(is_built_by(path, toolchain) for path in changed):
            checks = toolchain.static_checks(Folder(tree))
            tools += [check.tool for check in checks if check.is_set_up]
    if not tools:
        return []
    words = [word for metric in metrics for step in steps(tree, metric.cmd) for word in step.words]
    run = set(map(basename, words))
    unrun = [f"`{tool}`" for tool in tools if tool not in run]
    if not unrun:
        return []
    return [
        f"the project's own {' and '.join(unrun)}, which no metric names "
        "(`earned init` guards them in a new config)"
    ]
