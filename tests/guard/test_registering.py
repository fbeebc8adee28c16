import json
import tomllib

import pytest

from tests.cli.history import run

FILES = {"claude-code": ".claude.json", "codex": ".codex/config.toml"}
OWN = [
    ("claude-code", None),
    ("claude-code", '{"theme":"dark"}'),
    ("claude-code", '{\r\n\t"key": "é-private", "mcpServers": {"db": {"command": "db"}}\r\n}'),
    ("codex", None),
    ("codex", 'model = "x"  # mine'),
    ("codex", '[mcp_servers.db]\ncommand = "db"\n\n# keys\n[auth]\nkey = "private"\n\n[mcp_servers.web]\nurl = "u"\n'),
    ("codex", 'mcp_servers = { db = { command = "db" } }\n'),
    ("codex", 'mcp_servers.db.command = "db"\nmodel = "x"\n'),
]


def written(home, agent, text):
    path = home / FILES[agent]
    if text is not None:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
    return path


def parsed(agent, text):
    settings = tomllib.loads(text or "") if agent == "codex" else json.loads(text or "{}")
    return settings, settings.pop("mcp_servers" if agent == "codex" else "mcpServers", {})


@pytest.mark.parametrize(("agent", "own"), OWN)
def test_the_server_is_added_once_and_removed_without_a_trace(home, agent, own):
    path = written(home, agent, own)
    assert "private" not in run("setup", agent, "--mcp", "--yes").output
    settings, servers = parsed(agent, path.read_text())
    assert servers.pop("skribbl")["args"][-1] == "mcp"
    assert (settings, servers) == parsed(agent, own)
    assert "Nothing to do" in run("setup", agent, "--mcp", "--yes").stderr
    run("setup", agent, "--mcp", "--remove", "--yes")
    assert (path.read_bytes().decode() if path.exists() else None) == own


def test_removing_keeps_what_was_changed_since(home):
    path = written(home, "codex", 'model = "x"\n')
    run("setup", "codex", "--mcp", "--yes")
    path.write_text(path.read_text().replace('"x"', '"y"  # new'))
    run("setup", "codex", "--mcp", "--remove", "--yes")
    assert path.read_text().strip() == 'model = "y"  # new'


@pytest.mark.parametrize("added", ["# a note\n", '# fast\n[profiles.x]\nmodel = "y"\n', "# db\n[mcp_servers.db]\n"])
@pytest.mark.parametrize("within", ["", '[mcp_servers.skribbl.env]\nTZ = "UTC"\n'])
def test_removing_keeps_comments_that_follow_the_server(home, within, added):
    path = written(home, "codex", 'model = "x"\n')
    run("setup", "codex", "--mcp", "--yes")
    path.write_text(f"{path.read_text()}{within}\n{added}")
    run("setup", "codex", "--mcp", "--remove", "--yes")
    assert path.read_text() == f'model = "x"\n\n{added}'


@pytest.mark.parametrize(("agent", "own"), [("claude-code", "{"), ("codex", "["), ("codex", "mcp_servers = 1")])
def test_a_malformed_file_is_left_alone(home, agent, own):
    path = written(home, agent, own)
    assert "left alone" in run("setup", agent, "--mcp", "--yes", code=1).stderr
    assert path.read_text() == own


def test_for_one_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("setup", "claude-code", "--mcp", "--project", "--yes")
    assert list(json.loads((tmp_path / ".mcp.json").read_text())["mcpServers"]) == ["skribbl"]


def test_removing_leaves_an_empty_project_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("setup", "claude-code", "--mcp", "--project", "--yes")
    run("setup", "claude-code", "--mcp", "--project", "--remove", "--yes")
    assert list(tmp_path.iterdir()) == []
