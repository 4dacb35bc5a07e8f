import os
import signal
import subprocess
import sys

import pytest

from misakanet.agents.runner import run_command
from tests.agents.support import BODY, LOCKING_SCRIPT, TITLE
from tests.support import MISAKA, misaka

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def wrapped(code, *options):
    return [*MISAKA, *map(str, options), "run", "--", sys.executable, "-c", code]


def test_bytes_streams_and_exit_code_are_the_commands_own():
    code = "import os; os.write(1, os.read(0, 9) * 99999); os.write(2, b'\\xfe\\r'); exit(7)"
    done = subprocess.run(wrapped(code), input=b"\xff\0\n", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (7, b"\xff\0\n" * 99999, b"\xfe\r")


def test_a_failure_gets_pointers_on_stderr_and_the_later_success_a_request(swarm, tmp_path):
    lesson = swarm.join("a").add(TITLE, BODY).lesson
    (tmp_path / "app.py").write_text(LOCKING_SCRIPT)
    command = [*MISAKA, "--repo", swarm.join("b").root, "run", sys.executable, "app.py"]
    failed = subprocess.run(command, capture_output=True, text=True)
    assert (failed.returncode, failed.stdout) == (1, "")
    assert failed.stderr.index("OperationalError") < failed.stderr.index(lesson.id[:8])
    misaka("show", lesson.id, node=swarm.join("b"))
    fixed = subprocess.run([*command, "--alone"], capture_output=True, text=True)
    assert (fixed.returncode, fixed.stdout) == (0, "")
    assert "misaka confirm" in fixed.stderr


def test_a_missing_program_exits_as_in_a_shell():
    assert "command not found" in misaka("run", "--", "no-such-program", expect=127).stderr


def test_a_broken_setup_does_not_touch_the_command():
    code = "print('error: boom'); exit(4)"
    done = subprocess.run(wrapped(code, "--repo", "nowhere"), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (4, "error: boom\n")


@posix_only
def test_a_signal_reaches_the_command():
    code = "import time; print('up', flush=True); time.sleep(120)"
    with subprocess.Popen(wrapped(code), stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"up\n"
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM


@posix_only
def test_so_does_one_that_comes_as_the_command_starts(monkeypatch):
    start = subprocess.Popen

    def signalled_meanwhile(*args, **options):
        signal.raise_signal(signal.SIGTERM)
        return start(*args, **options)

    monkeypatch.setattr(subprocess, "Popen", signalled_meanwhile)
    finished = run_command(["sleep", "60"])
    assert (finished.code, finished.interrupted) == (128 + signal.SIGTERM, True)


@posix_only
def test_under_nohup_the_command_ignores_a_hangup_too():
    code = "import signal; print(signal.getsignal(signal.SIGHUP) == signal.SIG_IGN)"
    assert subprocess.run(["nohup", *wrapped(code)], capture_output=True).stdout == b"True\n"


@posix_only
def test_a_reader_that_leaves_ends_the_command():
    with subprocess.Popen([*MISAKA, "run", "yes"], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(60) == 128 + signal.SIGPIPE


@posix_only
def test_a_process_left_in_the_background_does_not_hold_up_the_exit():
    output = misaka("run", "--", "sh", "-c", "sleep 600 & echo $!").stdout
    assert output.strip().isdecimal()
    os.kill(int(output), signal.SIGTERM)  # Raises if `run` waited for it to end, or ended it.


@posix_only
def test_on_a_terminal_the_command_sees_a_terminal():
    ours, theirs = os.openpty()
    subprocess.run(wrapped("import os; print(os.isatty(1))"), stdout=theirs, check=True)
    assert os.read(ours, 100) == b"True\r\n"
    os.close(ours)
    os.close(theirs)
