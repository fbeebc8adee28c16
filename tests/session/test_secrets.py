"""Secrets are masked as events enter a session, and stay out of everything made from it."""

import msgspec
import pytest
from click.testing import CliRunner

from skribbl.cli.main import cli
from skribbl.config import Config
from skribbl.handoff.wording import is_safe_to_rerun
from skribbl.session import checkpoint
from skribbl.session.session import Saved, Session
from skribbl.session.take_snapshot import take_snapshot
from skribbl.storage import cache_dir
from tests.history.delegating import delegate
from tests.story import Story

# Put together here, so that no scanner takes this file for a leak.
HEAD = "Kd8w"
PASSWORD = HEAD + "Q3nB6yTe"
LOGIN = f"mysql -u app -p{PASSWORD} shop"


def printed(story):
    commands = (["show"], ["show", "--lines", "1-99"], ["handoff", "--stdout"], ["report", "--json"])
    results = [CliRunner().invoke(cli, [*command, str(story.save())]) for command in commands]
    results.append(CliRunner().invoke(cli, ["audit", str(story.save()), "--print-prompt"]))
    assert [result.exit_code for result in results] == [0] * len(results)
    return "\n".join(result.stdout for result in results)


def stood_later():
    return Story().user("Fix the import.").run(LOGIN).edit().fails(f"test_login: ValueError: {PASSWORD} was refused")


def stood_earlier():
    story = Story().user(f"Fix the import. Always use {PASSWORD} there.").edit()
    story.fails(f"test_login: ValueError: {PASSWORD} was refused", command=f"pytest --login {PASSWORD}")
    return story.says("Not yet.").user("Go on.").run(LOGIN)


def rewound():
    story = stood_earlier()
    return story.rewind_to(7).user("Try another way.").edit()


def recognised_by_a_subagent():
    story = Story().user(f"Fix the import. Always use {PASSWORD} there.").edit()
    return delegate(story, "a1", "Seed the database.", lambda subagent: subagent.run(LOGIN).says("Seeded."))


def still_queued():
    return Story().user("Fix the import.").says("Done.").row("queue-operation", operation="enqueue", content=LOGIN)


@pytest.mark.parametrize("tell", [stood_later, stood_earlier, rewound, recognised_by_a_subagent])
def test_a_value_once_recognised_is_masked_everywhere(tell):
    output = printed(tell())
    assert "[redacted]" in output
    assert HEAD not in output
    assert "[redacted_" not in output


@pytest.mark.parametrize("tell", [stood_later, stood_earlier, rewound, recognised_by_a_subagent, still_queued])
def test_no_cache_holds_the_value(tell):
    assert checkpoint.save(checkpoint.read(tell().transcript(), Config()))
    assert CliRunner().invoke(cli, ["sessions", "--all"]).exit_code == 0
    assert not [path for path in cache_dir().rglob("*") if path.is_file() and HEAD.encode() in path.read_bytes()]


@pytest.mark.parametrize("tell", [stood_later, stood_earlier, rewound, recognised_by_a_subagent])
def test_a_checkpoint_after_every_record_changes_nothing(tell):
    story = tell()
    session = Session(story.transcript(), Config())
    session.catch_up(lambda: True)
    while not session.caught_up:
        saved = msgspec.msgpack.decode(msgspec.msgpack.encode(session.saved()), type=Saved)
        session = Session(story.transcript(), Config(), saved=saved)
        session.catch_up(lambda: True)
    assert take_snapshot(session, story.time) == story.snapshot()


def test_a_prompt_that_was_saved_in_the_queue_counts_once_and_still_tells_its_secret():
    story = still_queued()
    checkpoint.read(story.transcript(), Config())
    story.user(LOGIN).says(f"Logged in with {PASSWORD}.")
    assert take_snapshot(checkpoint.read(story.transcript(), Config()), story.time) == story.snapshot()


@pytest.mark.parametrize("padding", range(20, 420, 9))
def test_no_cut_leaves_half_a_secret(padding):
    address = "x" * padding + f"postgres://app:{PASSWORD}@db/shop"
    story = Story().user(f"Always use {address}").run(f"connect {address}", f"Error: {address}", 1)
    assert HEAD.encode() not in msgspec.msgpack.encode(story.snapshot())


def attempts(passwords):
    story = Story().user("Get the import to log in.")
    for password in passwords:
        story.run(f"./import --password {password}", f"Error: the password {password} was refused", 1)
    return story


def test_different_secrets_are_different_attempts():
    assert attempts([PASSWORD] * 6).flags()
    assert not attempts([PASSWORD + letter for letter in "abcdef"]).flags()


def test_a_masked_command_is_not_offered_for_rerunning():
    ledger = Story().user("Fix it.").fails(command=f"DB_PASSWORD={PASSWORD} pytest").snapshot().ledger
    assert not is_safe_to_rerun(ledger.latest_results[0].command)


def test_a_password_that_names_the_project_leaves_its_paths_alone():
    snapshot = Story("/home/dev/shop2031").user("Fix it.").run("PGPASSWORD=shop2031 psql").edit().snapshot()
    assert snapshot.project == "/home/dev/shop2031"
    assert list(snapshot.ledger.touched_files) == ["cart.py"]
