"""Users' shell commands, which may hang, fork or print without end."""

import selectors
import shlex
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from earned.model.text import decode
from earned.process.groups import OWN_GROUP, end_family, end_group

KEPT_BYTES = 16 * 2**20
SHOWN_BYTES = 16 * 2**10
_CHUNK_BYTES = 2**16
_POLL_SECONDS = 0.1
_DRAIN_SECONDS = 0.5
_DOTS_BYTES = 128
_DOTS_SECONDS = 0.005


class Finished(NamedTuple):
    exit_code: int | None
    """None after a timeout."""
    stdout: str
    stderr: str
    output: str
    """The last few pages of both streams, in the order in which their lines were ended."""
    truncated: bool
    """Whether the start of a stream was dropped."""
    seconds: float

    @property
    def timed_out(self) -> bool:
        return self.exit_code is None


class _Tail:
    """The last bytes of a stream."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._chunks: deque[bytearray] = deque([bytearray()])
        self._kept = 0
        self._lock = threading.Lock()
        self.truncated = False

    def add(self, data: bytes) -> None:
        with self._lock:
            if len(self._chunks[-1]) >= _CHUNK_BYTES:
                self._chunks.append(bytearray())
            self._chunks[-1] += data
            self._kept += len(data)
            self.truncated |= self._kept > self._limit
            while self._kept - len(self._chunks[0]) >= self._limit:
                self._kept -= len(self._chunks.popleft())

    def text(self) -> str:
        with self._lock:
            return decode(b"".join(self._chunks)[-self._limit :])


class _WholeLines:
    """Passes one stream on line by line, so that the other never lands in the middle of a line.

    Programs write a line in several pieces, and we search the lines for errors and for secrets.
    """

    def __init__(self, both: _Tail) -> None:
        self._both = both
        self.open_line = b""
        """What came after the last line break."""

    def add(self, data: bytes) -> None:
        lines, newline, rest = (self.open_line + data).rpartition(b"\n")
        self._both.add(lines + newline)
        self.open_line = rest[-SHOWN_BYTES:]


def _chunks(pipe: IO[bytes], abandoned: threading.Event) -> Iterator[bytes]:
    """Until the pipe's end, or until it is `abandoned`, which a blocking read would never see."""
    if sys.platform == "win32":
        yield from iter(lambda: pipe.read(_CHUNK_BYTES), b"")
        return
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        while not abandoned.is_set():
            if selector.select(_POLL_SECONDS):
                if not (data := pipe.read(_CHUNK_BYTES)):
                    return
                yield data
                # Waking for each dot of progress would slow a runner with many tests by a tenth.
                if len(data) <= _DOTS_BYTES:
                    time.sleep(_DOTS_SECONDS)


def _drain(
    pipe: IO[bytes], sinks: list[Callable[[bytes], None]], abandoned: threading.Event
) -> None:
    with pipe:
        for data in _chunks(pipe, abandoned):
            for sink in sinks:
                sink(data)


def _echo(data: bytes) -> None:
    with suppress(OSError, ValueError):
        sys.stderr.buffer.write(data)
        sys.stderr.buffer.flush()


def _in_background(work: Callable[..., object], *args: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread


def _wait(
    process: "subprocess.Popen[bytes]", deadline: float | None, stop: threading.Event | None
) -> int | None:
    """The exit code, or None at the deadline. `Popen.wait` with a timeout would notice it late."""
    waiter = _in_background(process.wait)
    while waiter.is_alive() and (deadline is None or time.monotonic() < deadline):
        if stop and stop.is_set():
            raise KeyboardInterrupt
        waiter.join(_POLL_SECONDS)
    return process.returncode


def _restoring_loader_variables(cmd: str, env: Mapping[str, str]) -> str:
    """macOS takes DYLD_* out of the environment of its own programs, /bin/sh among them."""
    names = [name for name in env if name.startswith("DYLD_") and name.isidentifier()]
    return "".join(f"export {name}={shlex.quote(env[name])}; " for name in names) + cmd


def run_command(
    cmd: str,
    cwd: Path,
    env: Mapping[str, str],
    timeout: float | None = None,
    *,
    stream: bool = False,
    on_start: Callable[[int], object] | None = None,
    stop: threading.Event | None = None,
) -> Finished:
    """Run `cmd` in a shell with exactly `env`. However it ends, its process group ends with it.

    `stream` copies the output to our stderr as it comes, and `on_start` is told the group's id.
    Ctrl-C reaches only the main thread, which passes it on to others by setting `stop`.
    """
    started = time.monotonic()
    process = subprocess.Popen(
        _restoring_loader_variables(cmd, env),
        shell=True,
        cwd=cwd,
        env=env,
        bufsize=0,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        **OWN_GROUP,
    )
    stdout, stderr, both = _Tail(KEPT_BYTES), _Tail(KEPT_BYTES), _Tail(SHOWN_BYTES)
    lines = _WholeLines(both), _WholeLines(both)
    echo = [_echo] if stream else []
    abandoned = threading.Event()
    readers = []
    try:
        if on_start:
            on_start(process.pid)
        pipes = process.stdout, process.stderr
        for pipe, tail, merged in zip(pipes, (stdout, stderr), lines, strict=True):
            readers.append(_in_background(_drain, pipe, [tail.add, merged.add, *echo], abandoned))
        exit_code = _wait(process, None if timeout is None else started + timeout, stop)
        seconds = time.monotonic() - started
    finally:
        (end_family if process.returncode is None else end_group)(process.pid)
        # A daemon that left the group may hold the pipes open for ever.
        deadline = time.monotonic() + _DRAIN_SECONDS
        for reader in readers:
            reader.join(max(0, deadline - time.monotonic()))
        abandoned.set()
    both.add(b"\n".join(each.open_line for each in lines if each.open_line))
    truncated = stdout.truncated or stderr.truncated
    return Finished(exit_code, stdout.text(), stderr.text(), both.text(), truncated, seconds)
