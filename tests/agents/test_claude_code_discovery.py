import json
import os
from pathlib import Path

import pytest

from skribbl.agents.base import Transcript
from skribbl.agents.claude_code.agent import AGENT, project_name
from skribbl.agents.locator import SessionLocator
from skribbl.config import Config
from skribbl.errors import SkribblError
from tests.agents.claude_rows import save_subagent
from tests.agents.telling import discovered
from tests.story import Story


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    return tmp_path.resolve() / "shop"


def session(folder, session_id="s1", path=None):
    return Story(folder, session_id).user("Hello").save(path)


def near(folder):
    return discovered("claude-code", folder)


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("/a/my_app.v2", "-a-my-app-v2"),
        ("C:\\Users\\me\\shop", "C--Users-me-shop"),
        ("/a/项目", "-a---"),
        ("/a/🛒", "-a---"),
        ("/" + "a" * 199, "-" + "a" * 199),
        ("/" + "a" * 200, "-" + "a" * 199 + "-b6ymvl"),
    ],
    ids=["punctuation", "windows", "cjk", "emoji", "longest", "hashed"],
)
def test_folder_names(folder, name):
    assert project_name(folder) == name


@pytest.mark.parametrize("names", [("a.b", "a-b"), ("项目", "目录"), ("x" * 220 + "1", "x" * 220 + "2")], ids=len)
def test_folders_with_like_names_keep_their_own_sessions(shop, names):
    for number, name in enumerate(names):
        session(shop / name, f"s{number}")
    assert [near(shop / name) for name in names] == [["s0"], ["s1"]]


def test_the_newest_comes_first_and_subagents_are_no_sessions(shop):
    os.utime(session(shop, "before-clear"), (1000, 1000))
    for place in ("subagents/agent-a1.jsonl", "../agent-warmup.jsonl"):
        save_subagent(Story(shop, "after-clear").user("Hello"), Story(shop).user("Warmup"), place)
    assert near(shop) == discovered("claude-code") == ["after-clear", "before-clear"]


def test_from_a_subfolder_but_not_from_another_worktree(shop):
    session(shop)
    (worktree := shop / ".claude/worktrees/try").mkdir(parents=True)
    (worktree / ".git").write_text("gitdir: ../../../.git/worktrees/try\n")
    assert (near(shop / "src/deep"), near(worktree)) == (["s1"], [])
    session(worktree, "s2")
    assert (near(shop), near(worktree / "src")) == (["s1"], ["s2"])


def test_a_session_of_the_home_folder_is_about_something_else(home):
    session(home)
    assert (near(home), near(home / "project")) == (["s1"], [])


def test_through_a_symlink_by_either_name(shop, monkeypatch):
    (link := shop.with_name("link")).symlink_to(shop)
    session(shop, "real")
    session(link, "typed")
    monkeypatch.setenv("PWD", str(link))
    assert sorted(near(shop)) == ["real", "typed"]


def test_a_stale_pwd_does_no_harm(shop, monkeypatch):
    session(shop)
    (loop := shop / "loop").symlink_to(loop)
    monkeypatch.setenv("PWD", str(loop))
    assert near(shop) == ["s1"]


def test_the_clients_variables_are_honoured(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "work"))
    session(shop, "usual")
    session(shop, "moved", tmp_path / "work/projects" / project_name(str(shop)) / "moved.jsonl")
    assert near(shop) == ["moved"]
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "fixed")
    for folder, name in ((shop, "renamed"), ("/projects/other", "stranger")):
        session(folder, name, tmp_path / f"work/projects/fixed/{name}.jsonl")
    assert sorted(near(shop)) == ["moved", "renamed"]


def test_more_roots_come_from_the_config_and_a_bad_one_hides_nothing(shop, home):
    session(shop, "synced", home / "laptop/projects/-shop/synced.jsonl")
    assert discovered("claude-code", roots=["~no-such-user/x", "a\0b", "~/laptop"]) == ["synced"]


def test_a_root_that_cannot_be_listed_is_a_trouble(home, monkeypatch):
    def forbid(_):
        raise PermissionError(13, "Permission denied")

    (home / ".claude").mkdir()
    locator = SessionLocator(Config(), "claude-code")
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", forbid)
        assert (locator.everywhere(), locator.troubles) == ([], {home / ".claude": "Permission denied"})


def test_ids_and_prefixes(shop):
    paths = {name: session("/projects/other", name) for name in ("abc", "abc1", "abd2")}
    locator = SessionLocator(Config())
    assert [locator.resolve(name, shop).path for name in ("abc", "abd")] == [paths["abc"], paths["abd2"]]
    for name, cause in (("ab", "3 sessions begin so"), ("x", "no session has this id"), (None, "no session found")):
        with pytest.raises(SkribblError, match=cause):
            locator.resolve(name, shop)


def test_a_client_runs_the_session_that_its_file_names(shop, home):
    session(shop)
    (listing,) = SessionLocator(Config()).near(shop)
    assert AGENT.is_running(listing) is None
    (home / ".claude/sessions").mkdir()
    for named, running in (("s1", True), ("after-clear", False)):
        (home / ".claude/sessions/1.json").write_text(json.dumps({"pid": os.getpid(), "sessionId": named}))
        assert AGENT.is_running(listing) is running


def test_subagents_beside_their_parents_are_listed_once_for_all_sessions(shop, monkeypatch):
    paths = [session(shop, f"s{number}") for number in range(3)]
    project = paths[0].parent
    session(shop, "s1", project / "agent-a.jsonl")
    (late := project / "agent-b.jsonl").touch()
    os.utime(project, (1000, 1000))
    listed, glob = [], Path.glob
    monkeypatch.setattr(
        Path, "glob", lambda folder, *pattern, **options: listed.append(folder) or glob(folder, *pattern, **options)
    )

    def streams():
        return [[part.stream for part in AGENT.parts(Transcript(AGENT.name, str(path)))[1:]] for path in paths]

    assert streams() == [[], ["a"], []]
    late.write_bytes(paths[2].read_bytes())
    assert streams() == [[], ["a"], ["b"]]
    assert listed.count(project) == 1
    session(shop, "s0", project / "agent-c.jsonl")
    assert streams() == [["c"], ["a"], ["b"]]
