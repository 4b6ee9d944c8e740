"""Ending a command along with everything that it started."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

OWN_GROUP: dict[str, Any]
"""The `Popen` options that make a process the leader of a new group."""
if sys.platform == "win32":
    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    OWN_GROUP = {"start_new_session": True}


def end_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def end_family(leader: int) -> None:
    """End a running leader's group, and its descendants that moved to groups of their own."""
    import psutil

    family = []
    with suppress(psutil.Error):
        parent = psutil.Process(leader)
        family = [parent, *parent.children(recursive=True)]
    end_group(leader)
    for member in family:
        with suppress(psutil.Error):
            member.kill()


def end_orphans(leader: int, folder: Path) -> None:
    """End the group of a command whose parent was killed.

    Ids get reused, so the group is ours only if one of its members still works inside `folder`.
    """
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            group = process.pid if sys.platform == "win32" else os.getpgid(process.pid)
            if group == leader and Path(process.cwd()).is_relative_to(folder):
                end_family(leader)
                return
