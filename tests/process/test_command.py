import os
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from contextlib import suppress

import psutil
import pytest

from earned.process.command import KEPT_BYTES, run_command
from earned.process.detach import detach

FORK = "sleep 600 & echo $! > child.tmp; mv child.tmp child"


def eventually(condition):
    for _ in range(400):
        if condition():
            return True
        time.sleep(0.05)
    return False


def child_ends(folder):
    def ended():
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        return True

    pid = int((folder / "child").read_text())
    return eventually(ended)


def test_streams_exit_code_and_exactly_the_given_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("OTHER", "leaked")
    done = run_command(r"printf '%s\377' $NAME$OTHER; echo e >&2; exit 3", tmp_path, {"NAME": "o"})
    assert (done.exit_code, done.stdout, done.stderr) == (3, "o\ufffd", "e\n")
    assert not done.truncated


@pytest.mark.parametrize("end", ["", r"\n"])
def test_one_stream_never_lands_in_the_middle_of_the_others_line(tmp_path, end):
    pieces = ["printf 'sh: ' >&2", f"printf 'lint{end}'", f"printf 'not found{end}' >&2"]
    done = run_command("; sleep 0.05; ".join(pieces), tmp_path, os.environ)
    assert sorted(done.output.splitlines()) == ["lint", "sh: not found"]


def test_a_forked_child_neither_hangs_us_nor_survives(tmp_path):
    assert run_command(FORK, tmp_path, os.environ).exit_code == 0
    assert child_ends(tmp_path)


def test_a_daemon_that_holds_the_pipes_costs_us_no_thread(tmp_path):
    threads = set(threading.enumerate())
    code = "import subprocess as s; print(s.Popen(['sleep', '600'], start_new_session=True).pid)"
    done = run_command(f'{sys.executable} -c "{code}"', tmp_path, os.environ)
    try:
        assert done.exit_code == 0
        assert eventually(lambda: set(threading.enumerate()) <= threads)
    finally:
        os.kill(int(done.stdout), signal.SIGKILL)


def test_a_timeout_ends_the_group_and_keeps_the_output(tmp_path):
    def until_forked(_):
        assert eventually((tmp_path / "child").exists)

    done = run_command(
        f"echo begun; {FORK}; wait", tmp_path, os.environ, 0.1, on_start=until_forked
    )
    assert (done.timed_out, done.stdout) == (True, "begun\n")
    assert child_ends(tmp_path)


def test_ctrl_c_ends_the_group(tmp_path):
    script = f"""if True:
        import os, signal
        from earned.process.command import run_command
        signal.signal(signal.SIGINT, signal.default_int_handler)
        run_command({FORK + "; wait"!r}, ".", os.environ)
    """
    caller = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE)
    assert eventually((tmp_path / "child").exists)
    caller.send_signal(signal.SIGINT)
    assert b"KeyboardInterrupt" in caller.communicate()[1]
    assert child_ends(tmp_path)


def test_another_thread_can_stop_a_command(tmp_path):
    stop = threading.Event()
    with pytest.raises(KeyboardInterrupt):
        run_command("sleep 600", tmp_path, os.environ, stop=stop, on_start=lambda _: stop.set())


def test_only_the_tail_of_endless_output_is_held(tmp_path):
    tracemalloc.start()
    done = run_command("head -c 400000000 /dev/zero; echo end", tmp_path, os.environ)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert done.truncated and done.stdout.endswith("end\n") and len(done.stdout) == KEPT_BYTES
    assert peak < 6 * KEPT_BYTES


def test_streamed_output_goes_to_stderr(tmp_path, capfd):
    assert run_command("echo hello", tmp_path, os.environ, stream=True).stdout == "hello\n"
    assert capfd.readouterr() == ("", "hello\n")


def test_a_detached_process_has_its_own_session_and_a_log(tmp_path):
    log = tmp_path / "log"
    code = "import os; print(os.getsid(0), os.environ['NAME'])"
    pid = detach([sys.executable, "-c", code], tmp_path, env={"NAME": "x"}, log=log)
    assert eventually(lambda: log.read_text() == f"{pid} x\n")
