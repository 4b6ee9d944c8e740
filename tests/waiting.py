"""Waiting for what other processes do, by watching for it and never by the clock."""

import time

import psutil

MORE_THAN_A_PIPE_HOLDS = 2_000_000
"""A write of this many bytes returns only once the other end has started to read."""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def waiting_once(marker):
    """A command that hangs the first time, after writing its id and its parent's to `marker`.

    earned notes a command's id before it reads its output, so by then the id is on record.
    """
    be_heard = f"head -c {MORE_THAN_A_PIPE_HOLDS} /dev/zero >&2"
    announce = f"echo $$ $PPID > {marker}.draft; mv {marker}.draft {marker}"
    return f"if mkdir {marker}.first; then {be_heard}; {announce}; exec sleep 600; fi"


def ids_in(marker):
    wait_until(marker.exists)
    return [int(word) for word in marker.read_text().split()]
