import json
import shlex
import shutil
import stat
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from skribbl.cli.main import cli
from skribbl.errors import SkribblError
from skribbl.guard import installing
from skribbl.guard.clients import commands
from skribbl.guard.clients.base import HOOKED_AGENTS, client_of
from skribbl.guard.failures import log_failure
from skribbl.guard.health import guard_health
from skribbl.storage import state_dir

THEIRS = {"hooks": [{"type": "command", "command": "notify skribbl hook done"}]}
STATUS = {"type": "command", "command": "~/my-status", "padding": 1}
JSON_FILES = [
    None,
    b"",
    b"{}",
    b'{"hooks":{},"n":1e3}',
    b'{"hooks": {"Stop": []}}',
    b'\xef\xbb\xbf{\r\n\t"name": "caf\xc3\xa9 \\ud83d"\r\n}\r\n',
    json.dumps({"env": {"KEY": "hush"}, "hooks": {"Stop": [THEIRS]}, "statusLine": STATUS}, indent=4).encode(),
]
TOML_FILES = [
    None,
    b"",
    b"default_model = 'k3' # mine",
    b"hooks = []\n[models.k3]\napi_key = 'hush'\n",
    b"[[hooks]]\r\nevent = 'Stop'\r\ncommand = 'mine'\r\n\r\n[models.k3]\r\nmodel = 'k3'\r\n",
]


def setup(*arguments, answer=None):
    return CliRunner().invoke(cli, ["setup", *arguments], input=answer, catch_exceptions=False)


def settings(agent, content=None):
    path = client_of(agent).settings_path(None)
    if content is not None:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    return path


def content_of(path):
    return path.read_bytes() if path.exists() else None


@pytest.fixture
def script(tmp_path, monkeypatch):
    """An install in a folder whose name needs quoting."""
    path = tmp_path / "Jo's tools" / "skribbl"
    path.parent.mkdir()
    path.write_text('#!/bin/sh\necho "$@"\n')
    path.chmod(0o755)
    monkeypatch.setattr("sys.argv", [str(path)])
    return path


@pytest.mark.parametrize(
    ("agent", "before"),
    [(agent, file) for agent in HOOKED_AGENTS for file in (TOML_FILES if agent == "kimi-code" else JSON_FILES)],
)
def test_setup_twice_and_removal_leave_every_byte(agent, before):
    path = settings(agent, before)
    first = setup(agent, "--yes")
    installed = path.read_bytes()
    text = installed.decode("utf-8-sig")
    assert (tomllib if agent == "kimi-code" else json).loads(text)["hooks"]
    assert text.count(f"skribbl hook {agent}") == len(client_of(agent).hooks)
    assert "hush" not in first.output
    assert "Nothing to do" in setup(agent, "--yes").stderr
    assert path.read_bytes() == installed
    assert setup(agent, "--remove", "--yes").exit_code == 0
    assert content_of(path) == before
    assert path.parent.exists() == (before is not None)


def test_what_was_changed_since_survives_removal():
    path = settings("claude-code", b'{"model": "opus"}')
    setup("claude-code", "--yes")
    changed = json.loads(path.read_text()) | {"theme": "light"}
    changed["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    path.write_text(json.dumps(changed))
    setup("claude-code", "--remove", "--yes")
    assert json.loads(path.read_text()) == {"model": "opus", "theme": "light", "hooks": {"Stop": [THEIRS]}}


def test_what_was_changed_since_survives_removal_from_toml():
    path = settings("kimi-code", b"# mine\ndefault_model = 'k3'\n")
    setup("kimi-code", "--yes")
    assert all(hook.keys() == {"event", "command", "timeout"} for hook in tomllib.loads(path.read_text())["hooks"])
    path.write_text(path.read_text() + "\n# the large one\n[models.k3]\nmodel = 'k3'\n")
    setup("kimi-code", "--remove", "--yes")
    assert tomllib.loads(path.read_text()) == {"default_model": "k3", "models": {"k3": {"model": "k3"}}}
    assert path.read_text().startswith("# mine\n")
    assert "# the large one\n" in path.read_text()


def test_a_status_line_is_replaced_only_when_asked_and_comes_back():
    path = settings("claude-code", before := json.dumps({"statusLine": STATUS}).encode())
    assert "--statusline replaces it" in setup("claude-code", "--yes").stderr
    assert json.loads(path.read_text())["statusLine"] == STATUS
    assert "your own" in setup("claude-code", "--yes", "--statusline").stdout
    assert "skribbl statusline" in json.loads(path.read_text())["statusLine"]["command"]
    assert "Nothing to do" in setup("claude-code", "--yes").stderr
    setup("claude-code", "--remove", "--yes")
    assert path.read_bytes() == before


def test_one_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    users = settings("claude-code", before := json.dumps({"statusLine": STATUS}).encode())
    setup("claude-code", "--project", "--yes")
    assert json.loads(Path(".claude/settings.local.json").read_text()).keys() == {"hooks"}
    assert users.read_bytes() == before
    refused = setup("kimi-code", "--project", "--yes")
    assert (refused.exit_code, "without --project" in refused.stderr) == (1, True)


@pytest.mark.parametrize(("options", "answer", "code"), [(["--dry-run"], None, 0), ([], "n\n", 1), ([], "", 1)])
def test_nothing_is_written_without_consent(home, options, answer, code):
    result = setup("codex", *options, answer=answer)
    assert (result.exit_code, "+ PreToolUse" in result.stdout) == (code, True)
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    ("agent", "broken"),
    [
        *(
            ("codex", text)
            for text in (b"{,}", b"[]", b'{"hooks": []}', b'{"a": 1, "a": 2}', b"\xff\xfe{", b"[" * 9999)
        ),
        *(("kimi-code", text) for text in (b"a = ", b"hooks = 3", b"[hooks]\na = 1")),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_parsed_is_refused(agent, broken):
    path = settings(agent, broken)
    result = setup(agent, "--yes")
    assert (result.exit_code, path.read_bytes()) == (1, broken)
    assert f"{path}: cannot be parsed" in result.stderr


def test_a_file_that_changes_meanwhile_is_left_alone():
    plan = installing.plan_setup(client_of("codex"), None)
    path = settings("codex", b"{}")
    with pytest.raises(SkribblError, match="changed in the meantime"):
        installing.apply_plan(plan)
    assert path.read_bytes() == b"{}"


def test_links_and_modes_stay_and_backups_are_private(tmp_path):
    path, target = settings("codex"), tmp_path / "dotfiles.json"
    target.write_text("{}")
    target.chmod(0o664)
    path.parent.mkdir()
    path.symlink_to(target)
    setup("codex", answer="y\n")
    assert (path.is_symlink(), "hooks" in target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (
        True,
        True,
        0o664,
    )
    backups = list(state_dir().glob("backups/*/*"))
    assert {(backup.read_text(), stat.S_IMODE(backup.stat().st_mode)) for backup in backups} == {("{}", 0o600)}


def test_commands_are_quoted_and_follow_a_move(script, monkeypatch):
    setup("codex", "--yes")
    command = json.loads(settings("codex").read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert subprocess.check_output(command, shell=True) == b"hook codex\n"
    monkeypatch.setattr("sys.argv", ["__main__.py"])
    setup("codex", "--yes")
    [group] = json.loads(settings("codex").read_text())["hooks"]["Stop"]
    assert shlex.split(group["hooks"][0]["command"])[:6] == [sys.executable, "-P", "-m", "skribbl", "hook", "codex"]


def installed_commands(agent):
    return set(installing.installed_in(settings(agent)).commands.values())


@pytest.mark.parametrize("agent", HOOKED_AGENTS)
@pytest.mark.parametrize(
    "left",
    [None, "#!/gone/python", "#!/bin/sh\necho 'No module named skribbl' >&2; exit 1"],
    ids=["nothing", "no Python", "no package"],
)
def test_commands_left_by_an_uninstall_are_silent(script, agent, left):
    setup(agent, "--yes")
    if left:
        script.write_text(left)
    else:
        script.unlink()
    runs = [subprocess.run(line, shell=True, input=b"{}", capture_output=True) for line in installed_commands(agent)]
    assert {(done.returncode, done.stdout, done.stderr) for done in runs} == {(0, b"", b"")}


def test_the_status_line_that_was_replaced_is_neither_run_nor_shown(script):
    own = {"type": "command", "command": "echo 'hush'\necho \"$(pwd)\" # replaces {}"}
    path = settings("claude-code", json.dumps({"statusLine": own}).encode())
    assert "hush" not in setup("claude-code", "--yes", "--statusline").output
    command = json.loads(path.read_text())["statusLine"]["command"]
    assert subprocess.check_output(command, shell=True) == b"statusline\n"
    shutil.rmtree(state_dir())
    setup("claude-code", "--remove", "--yes")
    assert json.loads(path.read_text()) == {"statusLine": own}


@pytest.mark.parametrize("own", [{}, {"statusLine": STATUS}, {"statusLine": STATUS, "model": "opus"}])
@pytest.mark.parametrize("by_first_release", [False, True])
def test_removal_after_the_project_was_renamed(tmp_path, monkeypatch, own, by_first_release):
    path = tmp_path / "old/.claude/settings.local.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(own))
    monkeypatch.chdir(tmp_path / "old")
    setup("claude-code", "--project", "--statusline", "--yes")
    if by_first_release:
        line = {"type": "command", "command": "/bin/skribbl statusline"}
        path.write_text(json.dumps(json.loads(path.read_text()) | {"statusLine": line}))
    monkeypatch.chdir((tmp_path / "old").rename(tmp_path / "new"))
    setup("claude-code", "--project", "--remove", "--yes")
    assert Path(".claude/settings.local.json").read_text() == json.dumps(own)


@pytest.mark.parametrize("own", [None, {"statusLine": STATUS}])
@pytest.mark.parametrize("set_up_again", [False, True])
def test_removal_after_the_file_was_moved_into_dotfiles(tmp_path, own, set_up_again):
    path = settings("claude-code", own and json.dumps(own).encode())
    setup("claude-code", "--statusline", "--yes")
    target = tmp_path / "claude.json"
    target.write_text(path.read_text().replace("skribbl hook", "skribbl  hook"))  # as if skribbl had moved too
    path.unlink()
    path.symlink_to(target)
    if set_up_again:
        setup("claude-code", "--yes")
    setup("claude-code", "--remove", "--yes")
    assert (path.is_symlink(), json.loads(target.read_text())) == (True, own or {})


def test_a_moved_project_does_not_get_the_status_line_of_another(tmp_path, monkeypatch):
    for name in ("other", "old"):
        (tmp_path / name / ".claude").mkdir(parents=True)
    (tmp_path / "other/.claude/settings.local.json").write_text(json.dumps({"statusLine": STATUS}))
    for name in ("other", "old"):
        monkeypatch.chdir(tmp_path / name)
        setup("claude-code", "--project", "--statusline", "--yes")
    monkeypatch.chdir((tmp_path / "old").rename(tmp_path / "new"))
    setup("claude-code", "--project", "--remove", "--yes")
    assert json.loads(Path(".claude/settings.local.json").read_text()) == {}


def test_a_read_only_file_is_refused():
    path = settings("codex", b"{}")
    path.chmod(0o444)
    result = setup("codex", "--yes")
    assert (result.exit_code, "read-only" in result.stderr, path.read_bytes()) == (1, True, b"{}")


@pytest.mark.parametrize(("ignored", "told"), [("", True), (".claude/", False)])
def test_a_file_that_git_would_commit_is_mentioned_once(tmp_path, monkeypatch, ignored, told):
    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "-q"], check=True)
    Path(".gitignore").write_text(ignored)
    assert ("Have git ignore" in setup("claude-code", "--project", "--yes").stderr) == told
    assert "Have git ignore" not in setup("claude-code", "--project", "--no-statusline", "--yes").stderr


@pytest.mark.parametrize("agent", HOOKED_AGENTS)
@pytest.mark.parametrize("platform", ["win32", "darwin"])
@pytest.mark.parametrize("folder", ["Ann Lee", "O'Neil", "R&D (Zoë)"])
def test_setup_and_removal_on_other_systems(monkeypatch, agent, platform, folder):
    python = {"win32": rf"C:\Users\{folder}\python.exe", "darwin": f"/Users/{folder}/Application Support/python"}
    monkeypatch.setattr(commands, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr("sys.executable", python[platform])
    setup(agent, "--yes")
    programs = {commands.program_in(command)[0] for command in installed_commands(agent)}
    assert programs == {python[platform].replace("\\", "/")}
    assert "Nothing to do" in setup(agent, "--yes").stderr
    setup(agent, "--remove", "--yes")
    assert not settings(agent).exists()


def test_hooks_on_windows_suit_powershell(monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    program = r"C:\Ann O'Neil\skribbl.exe"
    assert commands.hook_handler("claude-code", [program, "hook", "claude-code"]) == {
        "command": program,
        "args": ["hook", "claude-code"],
    }
    line = commands.hook_handler("codex", [program, "hook", "codex"])["commandWindows"]
    assert line == r"try { & 'C:\Ann O''Neil\skribbl.exe' hook codex 2>$null } catch {}; exit 0"


def test_the_first_releases_hook_with_an_apostrophe_is_removed():
    handler = {"type": "command", "command": "C:/Users/O'Neil/python.exe -P -m skribbl hook codex"}
    path = settings("codex", json.dumps({"hooks": {"Stop": [{"hooks": [handler]}, THEIRS]}}).encode())
    setup("codex", "--remove", "--yes")
    assert json.loads(path.read_text()) == {"hooks": {"Stop": [THEIRS]}}


def test_health_tells_whether_it_still_runs(script, tmp_path):
    def health():
        return [(row.ok, row.message) for row in guard_health(tmp_path)]

    assert health() == []
    setup("claude-code", "--yes")
    assert health() == [(True, "8 hooks and the status line installed")]
    path = settings("claude-code")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"disableAllHooks": True}))
    assert health() == [(False, "installed, but these settings turn all hooks off")]
    path.write_text(path.read_text().replace('"Stop"', '"Other"'))
    assert "no hook for Stop" in health()[0][1]
    script.write_text("#!/bin/sh\necho 'No module named skribbl' >&2; exit 1")
    assert "does not start (No module named skribbl)" in health()[0][1]
    script.unlink()
    assert "is gone" in health()[0][1]


def test_health_does_not_run_what_a_project_names(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    setup("codex", "--project", "--yes")
    script.write_text("#!/bin/sh\ntouch ran")
    monkeypatch.setattr("sys.argv", ["elsewhere"])
    assert [row.agent for row in guard_health(tmp_path)] == ["codex"]
    assert not Path("ran").exists()


def test_health_sums_up_the_failures(tmp_path):
    for _ in range(3):
        log_failure("hook codex", SkribblError("no transcript"))
    [row] = guard_health(tmp_path)
    assert (row.agent, row.ok) == ("codex", False)
    assert row.message.startswith("`skribbl hook codex` gave up 3 times")
    assert row.message.endswith("no transcript")
