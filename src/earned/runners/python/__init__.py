"""Getting the probes for pytest and unittest into whichever Python the command starts."""

import os
from contextlib import suppress
from pathlib import Path

from earned.runners.base import Run
from earned.runners.environments.overlay import HOOK_FILE, as_install_scheme, site_packages
from earned.runners.protocol import Runner, Support

_ENTRY_POINTS = """\
[pytest11]
_earned_pytest = _earned_pytest
[tox]
_earned_tox = _earned_tox
"""
_SEED_OF_HASHES = 1


def arm(run: Run) -> dict[str, str]:
    probes = run.kit / "python"
    # An entry point, unlike PYTEST_PLUGINS, does no harm to a Python that cannot see the probe.
    metadata = probes / "earned_probe-0.dist-info"
    metadata.mkdir(exist_ok=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: earned-probe\nVersion: 0\n")
    (metadata / "entry_points.txt").write_text(_ENTRY_POINTS)
    bytecode = run.kit.parent / "bytecode"
    bytecode.mkdir(exist_ok=True)
    # The kit is deleted after each audit, and the probes need not be compiled each time.
    with suppress(OSError):
        (probes / "__pycache__").symlink_to(os.path.relpath(bytecode, probes))
    # The overlay's start-up file still works when the command sets a PYTHONPATH of its own.
    if overlay := run.overlay:
        hook = (
            f"import os, sys; 'EARNED_PROBE' in os.environ and os.path.isdir({str(probes)!a})"
            f" and (sys.path.append({str(probes)!a}) or __import__('_earned_startup'))\n"
            f"{_child_hook(run) if run.request.record else ''}"
            f"{as_install_scheme(str(probes))}\n"
        )
        for site in site_packages(overlay):
            (site / HOOK_FILE).write_text(hook)
    if run.request.record:
        run.span_marks.mkdir(exist_ok=True)
    prefixes = {"PYTHONPATH": f"{probes}{os.pathsep}"}
    # Two runs that are to be compared must go through their sets in the same order.
    if run.request.seconds_for_notes and not run.env.get("PYTHONHASHSEED"):
        prefixes["PYTHONHASHSEED"] = f"{_SEED_OF_HASHES} "
    return prefixes


def _child_hook(run: Run) -> str:
    """Starts the tracer in the tests' child processes, from which our variables are hidden."""
    probes = str(run.kit / "python")
    return (
        f"import os, sys; os.path.isfile({str(run.recording_switch)!a}) and (sys.path.append("
        f"{probes!a}), __import__('_earned_trace').start(), sys.path.pop())\n"
    )


RUNNER = Runner(
    supports=(
        Support("pytest", "a plugin", "test", "test and function"),
        Support("unittest", "a start-up hook", "test", "test and function"),
    ),
    recognised_by=(".py",),
    probes={"python": Path(__file__).with_name("probe")},
    arm=arm,
)
