"""Transcripts as they really arrive. Each gets the right result, or one line that names the cause."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from skribbl.cli.main import cli
from skribbl.sources import lines
from tests.story import Story

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def story(project="/projects/shop"):
    return Story(project).user("Fix the café's 価格").fails().edit().fails().says("All tests pass.")


TEXT = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in story().rows)
DATA = TEXT.encode()
FIRST, _, REST = DATA.partition(b"\n")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False)


def accounts(data):
    Path("a 会話.txt").write_bytes(data)
    result = run("report", "a 会話.txt", "--json")
    assert (result.exit_code, result.stderr) == (0, "")
    report = json.loads(result.stdout)
    messages = [finding["message"] for finding in report["findings"]]
    return [report[key] for key in ("usage", "cost_usd", "context", "prompts")] + messages, report["skipped_lines"]


def process(*arguments, variables=(), **streams):
    command, streams = [sys.executable, "-m", "skribbl", *arguments], {"stdout": subprocess.PIPE} | streams
    return subprocess.run(command, env=os.environ | dict(variables), stderr=subprocess.PIPE, **streams)


FORMS = {
    "CRLF": DATA.replace(b"\n", b"\r\n"),
    "BOM": TEXT.encode("utf-8-sig"),
    "UTF-16 from PowerShell": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": TEXT.encode("utf-16-be"),
    "UTF-16-LE with no mark": TEXT.encode("utf-16-le"),
    "UTF-16-BE with a mark": f"\ufeff{TEXT}".encode("utf-16-be"),
    "one NUL in front": b"\0" + DATA,
    "a blank line and NULs in front": b"\n\0\0\0" + DATA,
    "UTF-32": TEXT.encode("utf-32"),
    "blank lines": b"\n \n" + DATA.replace(b"\n", b"\n\n"),
    "NUL padding": b"\0" * 5000 + DATA.replace(b"\n", b"\n\0\0\0") + b"\0" * 5000,
    "no final newline": DATA.strip(),
    "invalid UTF-8": DATA.replace("é".encode(), b"\xe9"),
    "lone surrogate": DATA.replace("é".encode(), b"\\udcb2"),
    "gzip": gzip.compress(DATA),
    "gzip of UTF-16": gzip.compress(TEXT.encode("utf-16")),
    "a last line still being written": DATA + FIRST[:50],
}
BAD_LINES = {
    "torn": FIRST[:50] + b"\n",
    "torn and joined to the next": FIRST[:50],
    "no JSON": b"Warning: low disk space\n",
    "no object": b"[1, 2]\n",
    "wrong type": b'{"type": "user", "message": 7}\n',
    "impossible count": b'{"type": "assistant", "message": {"usage": {"output_tokens": -5}}}\n',
    "deep nesting": b'{"type": "user", "message": {"content": [{"input": '
    + b"[" * 100_000
    + b"]" * 100_000
    + b"}]}}\n",
    "over-long": b'{"type": "user", "message": {"content": "' + b"x" * (1 << 20) + b'"}}\n',
}
REFUSED = {
    "missing": (lambda path: None, "No such file"),
    "empty": (Path.touch, "is empty"),
    "blank": (lambda path: path.write_bytes(b"\n\0 \n"), "is empty"),
    "folder": (Path.mkdir, "is a folder"),
    "only begun": (lambda path: path.write_bytes(FIRST[:50]), "no complete JSON record"),
    "prose": (lambda path: path.write_text("Dear diary\n"), "not a transcript"),
    "other JSON": (lambda path: path.write_text('{"level": "info", "type": [], "message": 1}\n'), "not a transcript"),
    "binary": (lambda path: path.write_bytes(bytes(range(255, 0, -1)) * 50), "not a transcript"),
    "false database": (lambda path: path.write_bytes(b"SQLite format 3\0" + b"x" * 200), "not a database"),
    "cut archive": (lambda path: path.write_bytes(gzip.compress(DATA)[:-20]), "cannot be unpacked"),
    "bomb": (lambda path: path.write_bytes(gzip.compress(DATA) + gzip.compress(b" " * (1 << 20)) * 70), "its size"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_same_session_in_another_form(form):
    assert accounts(FORMS[form]) == accounts(DATA)


@pytest.mark.parametrize("before", [b"", FIRST + b"\n"], ids=["first", "later"])
@pytest.mark.parametrize("line", BAD_LINES)
def test_a_bad_line_is_counted_and_costs_nothing_else(line, before, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE", 1 << 20)
    assert accounts(before + BAD_LINES[line] + DATA.removeprefix(before)) == (accounts(DATA)[0], 1)


@pytest.mark.parametrize("command", ["report", "handoff"])
@pytest.mark.parametrize("case", REFUSED)
def test_a_file_that_cannot_be_used_gets_one_line(command, case):
    make, cause = REFUSED[case]
    make(Path("session.jsonl"))
    result = run(command, "session.jsonl")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "session.jsonl" in result.stderr
    assert cause in result.stderr
    assert not Path("NOTES.md").exists()


def test_an_unreadable_file_gets_one_line(monkeypatch):
    def forbid(*_, **__):
        raise PermissionError(13, "Permission denied")

    path = story().save()
    monkeypatch.setattr(Path, "open", forbid)  # root may read whatever the mode says
    result = run("report", str(path))
    assert (result.exit_code, result.stderr) == (1, f"skribbl: {path}: Permission denied\n")


@posix_only
def test_a_pipe_is_refused_without_waiting_for_it():
    os.mkfifo("session.jsonl")
    assert "is a pipe" in run("report", "session.jsonl").stderr


def test_windows_paths_are_relative_to_their_project():
    windows = story("Q:\\My Projects\\店").edit("src\\price list.py")
    assert "`src/price list.py`" in run("handoff", str(windows.save()), "--stdout").stdout


def test_markup_and_escapes_stay_inert():
    path = Story().user("Fix [/path] and [b \x1b]0;title\x07now").save()
    printed = CliRunner().invoke(cli, ["handoff", str(path), "--stdout"], color=True).stdout
    assert "Fix [/path] and [b now" in printed


def test_a_cache_that_cannot_be_written_costs_nothing(home):
    (home / ".cache").touch()
    without = accounts(DATA)
    (home / ".cache").unlink()
    assert without == accounts(DATA)


@posix_only
def test_a_c_locale_and_a_name_that_is_not_ascii():
    Path("会話.jsonl").write_bytes(DATA)
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for command in (["report", "--json"], ["handoff"], ["handoff", "--stdout"]):
        done = process(*command, "会話.jsonl", variables=ascii_only)
        assert done.returncode == 0, done.stderr
    assert "café's 価格" in done.stdout.decode()


@posix_only
def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = process("report", story().save(), stdout=writing)
    os.close(writing)
    assert done.stderr == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["report", "--help"])
def test_output_to_a_full_disk_gets_one_line(command):
    with Path("/dev/full").open("w") as full:
        done = process(command, story().save(), stdout=full)
    assert (done.returncode, done.stderr) == (1, b"skribbl: No space left on device\n")


@posix_only
def test_no_output_at_all():
    done = process("report", story().save(), stdout=None, preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr) == (0, b"")


@posix_only
def test_a_current_folder_that_was_removed(tmp_path, monkeypatch):
    path, gone = story().save(), tmp_path / "gone"
    gone.mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert run("report", str(path)).exit_code == 0
    assert run("report").stderr == "skribbl: the current folder: No such file or directory\n"


def test_millions_of_blank_lines_are_counted_and_skipped(tmp_path):
    first, rest = DATA.split(b"\n", 1)
    (path := tmp_path / "blank.gz").write_bytes(gzip.compress(first + b" \n" * 20_000_000 + rest, 1))
    report = json.loads(run("report", str(path), "--json").stdout)
    assert [finding["line"] for finding in report["findings"]] == [story().line + 20_000_000 - 1]


def test_a_mistyped_command_and_the_wrong_agent_are_named():
    assert "Did you mean report?" in run("reprot").stderr
    assert "of claude-code, not of codex" in run("report", str(story().save()), "--agent", "codex").stderr


def test_a_threshold_for_a_signal_that_has_none(home):
    (config := home / ".config/skribbl/config.toml").parent.mkdir(parents=True)
    config.write_text("[signals.false-claim]\nthreshold = 3\n")
    assert "unknown key signals.false-claim.threshold; allowed: enabled" in run("report", str(story().save())).stderr
