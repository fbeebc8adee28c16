import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from skribbl.storage import cache_dir
from skribbl.trim import output as trim_output
from skribbl.trim.run import run_trimmed
from skribbl.trim.select import CEILING

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and file modes")

NOISE = "for n in range(500): print('seeding row', n)\n"
CRASH = NOISE + "import sys; sys.stdout.flush(); {}['price']"
TOKEN = "ghp_" + "a1B2" * 9
RUN = "import sys; from skribbl.trim.run import *; sys.exit(run_trimmed(sys.argv[1:]))"
FILTER = "import sys; from skribbl.trim.run import *; sys.exit(filter_trimmed())"


def python(script):
    return [sys.executable, "-c", script]


def log_of(printed):
    return Path(re.search(r"log: (.+)\]\n$", printed)[1])


def test_prints_the_failure_and_keeps_the_whole_log(capfd):
    assert run_trimmed(python(CRASH)) == 1
    printed = capfd.readouterr().out
    assert "KeyError: 'price'" in printed
    assert "row 250" not in printed
    assert log_of(printed).read_text().count("seeding row") >= 500


@posix
def test_the_log_is_private_and_the_output_redacted(capfd):
    run_trimmed(python(f"{NOISE}print('Error: bad token {TOKEN}')"))
    printed = capfd.readouterr().out
    assert "Error: bad token" in printed
    assert TOKEN not in printed
    assert log_of(printed).stat().st_mode & 0o777 == 0o600


def test_short_output_passes_byte_for_byte_with_its_exit_code(capfdbinary):
    assert run_trimmed(python(r"import os; os.write(1, b'\x1b[1mcaf\xe9\x1b[0m'); os._exit(7)")) == 7
    assert capfdbinary.readouterr().out == b"\x1b[1mcaf\xe9\x1b[0m"
    assert not (cache_dir() / "logs").exists()


def test_short_output_is_redacted_too(capfd):
    run_trimmed(python(f"print('using {TOKEN}')"))
    printed = capfd.readouterr().out
    assert printed.startswith("using ")
    assert TOKEN not in printed


def test_a_password_given_to_the_command_is_masked_in_its_output_and_a_branch_is_not(capfd):
    script = "import sys; print('rejected', sys.argv[2], 'on sk-1234-fix-the-login-form')"
    run_trimmed([*python(script), "--password", "Kd8w" + "Q3nB6yTe"])
    assert capfd.readouterr().out.strip() == "rejected [redacted] on sk-1234-fix-the-login-form"


def test_no_shell_reads_the_arguments(capfd):
    run_trimmed([*python("import sys; print(sys.argv[1])"), "$HOME; *"])
    assert capfd.readouterr().out.strip() == "$HOME; *"


def test_without_a_log_nothing_is_cut(capfd):
    cache_dir().mkdir(parents=True)
    (cache_dir() / "logs").write_text("a file is in the way")
    assert run_trimmed(python(CRASH)) == 1
    printed = capfd.readouterr()
    assert all(f"row {n}\n" in printed.out for n in range(500))
    assert "the log cannot be written" in printed.err


def test_a_failure_early_in_a_huge_output_survives(capfd, monkeypatch):
    monkeypatch.setattr(trim_output, "PIECE", 4000)
    run_trimmed(python(f"{NOISE * 9}print('--- FAIL: TestA (0s)\\n  a_test.go:1: got 1, want 2')\n{NOISE * 30}"))
    printed = capfd.readouterr().out
    assert "TestA" in printed
    assert "got 1, want 2" in printed
    assert len(printed) < 5000


def test_a_huge_output_that_fails_throughout_stays_near_the_ceiling(capfd, monkeypatch):
    monkeypatch.setattr(trim_output, "PIECE", 30_000)
    run_trimmed(python("for n in range(9000): print(f'a{n}.py:1: error: Name x{n} is not defined')"))
    assert len(capfd.readouterr().out) < CEILING + 500


def test_old_logs_are_pruned(capfd):
    folder = cache_dir() / "logs"
    folder.mkdir(parents=True)
    for number in range(70):
        (folder / f"{number}.log").touch()
    os.utime(folder / "69.log", (0, 0))
    run_trimmed(python(NOISE))
    assert len(list(folder.iterdir())) == trim_output.KEPT_LOGS
    assert not (folder / "69.log").exists()
    assert log_of(capfd.readouterr().out).exists()


@posix
@pytest.mark.parametrize(
    ("name", "code", "cause"), [("absent", 127, "command not found"), ("notes", 126, "Permission denied")]
)
def test_a_program_that_cannot_start(tmp_path, capfd, name, code, cause):
    (tmp_path / "notes").touch()
    assert run_trimmed([str(tmp_path / name)]) == code
    assert capfd.readouterr().err == f"skribbl trim: {tmp_path / name}: {cause}\n"


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_reaches_the_command_and_ends_both(name):
    child = (
        f"import os, signal; signal.signal(signal.{name}, signal.SIG_DFL); os.write(1, b'x' * 200_000 + b' so far');"
        f"os.kill(os.getppid(), signal.{name}); signal.pause()"
    )
    start = f"import signal; signal.signal(signal.{name}, signal.SIG_DFL); {RUN}"
    done = subprocess.run([*python(start), *python(child)], capture_output=True, start_new_session=True, timeout=60)
    assert done.returncode == -getattr(signal, name)
    assert b"so far" in done.stdout


@posix
def test_a_process_left_behind_does_not_hold_it_up(capfd):
    assert run_trimmed(["sh", "-c", "sleep 600 & echo $!"]) == 0
    left_behind = int(capfd.readouterr().out)
    os.kill(left_behind, signal.SIGTERM)  # raises if it had to end first


def test_as_a_filter():
    output = "".join(f"row {n}\n" for n in range(900)) + "FAILED a.py::test_a - assert 1 == 2\n1 failed in 0.1s\n"
    done = subprocess.run(python(FILTER), input=output, capture_output=True, encoding="utf-8", check=True, timeout=60)
    assert "test_a - assert 1 == 2" in done.stdout
    assert len(done.stdout) < 300
    assert log_of(done.stdout).read_text() == output
