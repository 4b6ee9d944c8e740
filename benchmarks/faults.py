"""Seeds faults in a project, and checks each selection against a run of every test.

    python benchmarks/faults.py PROJECT 'python -m pytest' 'src/**/*.py' --count 100

A miss is a test that the full run finds red, and that a quick run would have carried over as green.
A fault that selects nearly everything says little, so it is counted and not run. With `--wide`, it
is the faults that select half of the tests which are tried, each by a real quick run, since that
may narrow them in stages. The project is only read: the faults are made in trees of the cache.
"""

import argparse
import random
import re
import statistics
from pathlib import Path

from earned.config.settings import Config, Metric
from earned.git.repository import Repository
from earned.git.trees import TreeStore
from earned.measure.measurer import Measurer
from earned.model.reading import Selection

NEARLY_ALL = 0.95
# Edits of the text, so that they apply to any language, and to top-level code as well as to bodies.
SWAPS = [
    (r" == ", " != "),
    (r" and ", " or "),
    (r" && ", " || "),
    (r" \+ ", " - "),
    (r" < ", " >= "),
    (r"\bif not ", "if "),
    (r"\bTrue\b", "False"),
    (r"\bFalse\b", "True"),
    (r"\btrue\b", "false"),
    (r"(?<![\w.])(\d+)(?![\w.])", r"1\1"),
    (r"""(?<=[=(\[ ])(["'])(\w+)\1""", r"\1\2x\1"),
    (r"\bdef (\w+)", r"def x\1"),
]


def faults(tree, paths):
    """Every place where a swap applies, as the path, the line's number and the new line."""
    for path in paths:
        for number, line in enumerate(tree.text(path).split("\n")):
            for pattern, replacement in SWAPS:
                changed = re.sub(pattern, replacement, line, count=1)
                if changed != line and not line.lstrip().startswith(("#", "//", "*")):
                    yield path, number, changed


def with_faults(tree, some):
    files = {}
    for path, number, line in some:
        files.setdefault(path, tree.text(path).split("\n"))[number] = line
    write, entries = tree.store.write_file, tree.entries(files)
    return tree.edited(
        {
            path: write("\n".join(lines).encode(), entries[path].mode)
            for path, lines in files.items()
        }
    )


def red(reading):
    return {test.id for test in reading.tests or () if test.outcome.red}


def batches(selections, most):
    """Faults that share a run, with all that they select. Wide ones would hide others' misses."""
    batch, union = [], set()
    for fault, selected, limit in selections:
        if batch and (len(batch) == most or len(union | selected) > max(limit, len(union))):
            yield batch, union
            batch, union = [], set()
        batch.append(fault)
        union |= selected
    if batch:
        yield batch, union


def check_wide(measurer, base, metric, before, wide):
    units = Selection(frozenset(test.unit for test in before.tests))
    timeout = 10 + 3 * before.seconds
    for fault in wide:
        tree = with_faults(base, [fault])
        # Reading base again keeps its record the nearest.
        measurer.read_reachable(base, metric, cell="base")
        quick = measurer.read_reachable(tree, metric, cell="quick", timeout=timeout)
        carried_over = {test.id for test in quick.tests or () if test.carried_over}
        if not carried_over:
            print("every test ran", flush=True)
            continue
        after = measurer.read(tree, metric, cell="fault", only=units, timeout=timeout)
        missed = sorted(red(after) & carried_over)
        print(
            f"{len(carried_over)} of {len(before.tests)} carried over, "
            f"{len(red(after) - red(before))} red, {len(missed)} missed",
            *([*missed[:3], fault] if missed else ()),
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("command")
    parser.add_argument("files", help="a glob for the files to break")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--together", type=int, default=1, help="how many faults may share a run")
    parser.add_argument("--wide", action="store_true", help="try the faults that select much")
    options = parser.parse_args()

    store = TreeStore(Repository.find(options.project))
    base = store.of("HEAD")
    metric = Metric(name="tests", cmd=options.command, extract="exit")
    found = (path.relative_to(options.project) for path in options.project.glob(options.files))
    candidates = list(faults(base, sorted({path.as_posix() for path in found} & base.paths)))
    chosen = random.Random(options.seed).sample(candidates, min(options.count, len(candidates)))
    with Measurer(store, Config()) as measurer:
        before = measurer.read(base, metric, cell="base")
        selections, shares = [], []
        for fault in chosen:
            affected = measurer.affected(base, with_faults(base, [fault]), metric)
            selected = {test.id for test in before.tests if test in affected}
            shares.append(len(selected) / len(before.tests))
            if shares[-1] <= NEARLY_ALL:
                selections.append((fault, selected, len(before.tests) // 2))
        print(
            f"{len(chosen)} faults, of which {len(chosen) - len(selections)} select nearly all; "
            f"tests selected: median {statistics.median(shares):.0%}, "
            f"mean {statistics.mean(shares):.0%}",
            flush=True,
        )
        if options.wide:
            wide = (fault for fault, share in zip(chosen, shares, strict=True) if share > 1 / 2)
            check_wide(measurer, base, metric, before, wide)
            return
        selections.sort(key=lambda each: len(each[1]))
        units = Selection(frozenset(test.unit for test in before.tests))
        alone = {fault: selected for fault, selected, _ in selections}
        waiting = list(batches(selections, options.together))
        while waiting:
            batch, selected = waiting.pop(0)
            # Naming every unit runs them all, without the recorder.
            tree, timeout = with_faults(base, batch), 10 + 3 * before.seconds
            after = measurer.read(tree, metric, cell="faults", only=units, timeout=timeout)
            if len(batch) > 1 and (after.unbuilt or not after.complete):
                # One that stops a module from loading would hide what the others do.
                for half in (batch[::2], batch[1::2]):
                    waiting.insert(0, (half, set().union(*map(alone.get, half))))
                continue
            broken = (red(after) - red(before)) & {test.id for test in before.tests}
            missed = sorted(broken - selected)
            if missed and len(batch) > 1:
                waiting[:0] = [([fault], alone[fault]) for fault in batch]
                continue
            if missed:
                # A quick run goes on to the other tests if it finds that a module no longer loads.
                missed = sorted(broken - red(measurer.read_reachable(tree, metric, cell="quick")))
            ending = "" if after.complete and not after.unbuilt else " (not every test ran)"
            print(
                f"{len(batch)} faults, {len(selected)} selected, {len(broken)} red, "
                f"{len(missed)} missed{ending}",
                *(missed[:3] + batch if missed else ()),
                flush=True,
            )


if __name__ == "__main__":
    main()
