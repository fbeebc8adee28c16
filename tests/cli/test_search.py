import os
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing

import pytest

from skribbl.agents.locator import SessionLocator
from skribbl.config import Config
from skribbl.history.search import reading
from skribbl.history.search.hits import Query
from skribbl.history.search.index import SearchIndex, search_path
from tests.agents.steps import Prompt, Say
from tests.agents.test_contract import STORY, WRITERS
from tests.agents.writers import codex
from tests.cli.history import SECRET, data, run
from tests.story import START, Story

PASSWORD = "Zq8vLm2xTr9wKp4n"
TEXT = (
    'ECONNREFUSED 127.0.0.1:5432 in src/db/pool.rs, "quoted" it\'s a*b NEAR(x y) col:val ^up 100% snake_case '
    "--no-verify C:\\Temp\\x [red] 数据库连接失败 猫が好き Straße ÉCOLE"
)


@pytest.fixture(autouse=True)
def shop(home, monkeypatch):
    (home / "shop").mkdir()
    monkeypatch.chdir(home / "shop")
    return home / "shop"


def hits(*arguments):
    return data("search", *arguments)["hits"]


def places(*arguments):
    return [(hit["session_id"], hit["line"]) for hit in hits(*arguments)]


def stored():
    """All that the index holds, unpacked."""
    with closing(sqlite3.connect(search_path())) as db:
        packed = db.execute("SELECT data FROM passages UNION ALL SELECT facts FROM sessions").fetchall()
        states = db.execute("SELECT state FROM sessions").fetchall()
    unpacked = [zlib.decompress(blob) for (blob,) in packed]
    unpacked += [zlib.decompress(blob[blob.index(b"x\x9c") :]) for (blob,) in states]
    return b"".join([search_path().read_bytes(), *unpacked])


@pytest.mark.parametrize(
    "typed",
    [*TEXT.split(), "econnrefused 127", "conn", "NEAR(x y)", '"', "*", "库", "连接", "猫", "好き", "STRASSE", "école"],
)
def test_text_is_found_as_typed(shop, typed):
    Story(shop, "a").user("hello").says(TEXT).save()
    (hit,) = hits(typed)
    assert (hit["session_id"], hit["line"], hit["kind"]) == ("a", 2, "reply")
    assert typed.casefold() in hit["snippet"].casefold()


@pytest.mark.parametrize(
    "typed", ["hello OR zebra", "hel*o", "h_llo", "h%o", "text:hello", "犬", "库据", "he\0\"'; --"]
)
def test_nothing_is_syntax(shop, typed):
    Story(shop).user("hello").says(TEXT).save()
    assert hits(typed) == []


def test_words_apart_count_only_if_the_text_stands_nowhere(shop):
    Story(shop, "a").user("round the\ntotal").says("the total is round").save()
    assert places("round the total") == [("a", 1)]
    found = data("search", "total", "round")
    assert ([hit["line"] for hit in found["hits"]], found["exact"]) == ([2, 1], False)


def test_each_kind_has_its_own_line(shop):
    story = Story(shop).user("yak").says("yak").run("echo yak", "yak").edit(new="yak").run("make", "error: no yak", 2)
    story.read(output="yak").run("skribbl search yak", "yak").begins("Bash", command="shave yak").save()
    kinds = {1: "prompt", 2: "reply", 3: "command", 4: "output", 5: "edit", 8: "error", 13: "command"}
    assert {hit["line"]: hit["kind"] for hit in hits("yak")} == kinds
    assert [hit["line"] for hit in hits("yak", "--kind", "error", "--kind", "prompt")] == [8, 1]


def test_filters(shop, home):
    Story(shop, "old").user("yak").save()
    Story(shop, "new", start=START + 2 * 86400).user("yak").save()
    Story(home / "blog", "blog", start=START + 86400).user("yak").save()
    assert places("yak") == [("new", 1), ("old", 1)]
    assert places("yak", "--all") == [("new", 1), ("blog", 1), ("old", 1)]
    assert places("yak", "--project", "BLOG") == [("blog", 1)]
    assert places("yak", "--all", "--since", "2026-03-03", "--until", "2026-03-03") == [("blog", 1)]
    assert data("search", "yak", "--limit", 1)["more"]
    codex.write([Prompt("yak"), Say("Done.")], home, shop)
    assert [hit["agent"] for hit in hits("yak", "--agent", "codex")] == ["codex"]


@pytest.mark.parametrize("agent", [name for name in WRITERS if name != "atif"])
def test_every_agent_is_searched_and_forgotten(agent, shop, home):
    WRITERS[agent](STORY, home, shop)
    (hit,) = hits("also document the rounding", "--all")
    assert "document the rounding" in run("show", hit["transcript"], "--lines", hit["line"]).stdout
    os.unlink(hit["transcript"].partition("#")[0])  # noqa: PTH108
    assert hits("also document the rounding", "--all") == []
    assert b"rounding" not in stored()


def test_the_text_form_gives_the_outcome_and_both_commands(shop):
    Story(shop, "a").user("Fix it").fails().edit(new="a = 1").fails().edit("tax.py").passes().save()
    assert run("search", "assert 190").stdout.splitlines()[2:] == [
        "                 Fixed after editing `tax.py` (L9): `pytest -q` passed at L11.",
        "                 Tried at L5: Changed `cart.py` (`+a = 1`), which may be needed but was not enough to fix "
        "`test_discount`.",
        "  L3     error   …tests/test_cart.py::test_discount - assert 190 == 180 1 failed, 10 passed in 0.31s",
        "  $ skribbl review a --at 7",
        f"  $ cd {shop} && claude --resume a",
        "",
    ]


def test_a_session_that_is_deleted_from_a_database_is_forgotten(shop, home):
    WRITERS["opencode"](STORY, home, shop)
    (hit,) = hits("also document the rounding")
    with closing(sqlite3.connect(hit["transcript"].partition("#")[0])) as db:
        db.executescript("DELETE FROM session")
    assert hits("also document the rounding") == []
    assert b"rounding" not in stored()


def test_empty_text_is_wrong_usage():
    assert "TEXT is empty" in run("search", " ", code=2).stderr


def test_only_new_lines_are_read(shop, monkeypatch):
    story = Story(shop, "a").user("yak").fails()
    story.save()
    assert hits("assert 190")[0]["outcome"]["status"] == "open"
    lines, see = [], reading.Collector.see
    monkeypatch.setattr(reading.Collector, "see", lambda *given: (lines.append(given[2].line), see(*given)))
    story.edit().passes().says("yak").save()
    assert (places("yak"), min(lines)) == ([("a", 8), ("a", 1)], 4)
    assert hits("assert 190")[0]["outcome"]["status"] == "fixed"


def test_a_truncated_or_rewritten_file_is_read_again(shop):
    story = Story(shop, "a").user("yak").says("zebra")
    story.save()
    assert places("zebra") == [("a", 2)]
    story.rows.pop()
    story.save()
    assert (places("zebra"), places("yak")) == ([], [("a", 1)])
    Story(shop, "a").user("a longer start").says("yak").save()
    assert places("yak") == [("a", 2)]


@pytest.mark.parametrize("indexed_between", [False, True])
def test_a_secret_that_is_recognised_later_does_not_stay(shop, indexed_between):
    story = Story(shop).user(f"log in with {PASSWORD} or {SECRET}").fails()
    story.edit(new=f"{'x' * 55}={PASSWORD}").fails().save()  # the excerpt of this edit ends inside the password
    if indexed_between:
        assert hits(PASSWORD)
    story.run(f"export DB_PASSWORD={PASSWORD}").save()
    assert hits("log in")[0]["snippet"] == "log in with [redacted] or [redacted]"
    assert hits(PASSWORD[:8]) == hits(SECRET[:12]) == []
    assert PASSWORD[:8].encode() not in stored()


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE passages SET data = x'00'",
        "UPDATE sessions SET entry = 7",
        "UPDATE sessions SET facts = NULL",
        "UPDATE trigrams_data SET block = x'ffffffffffffffffffffffffffffffff'",
        "ALTER TABLE sessions DROP COLUMN version",
        b"not a database" * 500,
    ],
    ids=lambda damage: str(damage[:30]),
)
def test_a_damaged_index_is_built_again(shop, damage):
    Story(shop, "a").user("yak").save()
    hits("yak")
    if isinstance(damage, bytes):
        search_path().write_bytes(damage)
    else:
        with closing(sqlite3.connect(search_path())) as db:
            db.executescript(damage)
    assert places("yak") == [("a", 1)]
    assert b"yak" in stored()


def test_search_works_without_a_cache_folder(shop, home):
    Story(shop, "a").user("yak").save()
    (home / ".cache").write_text("a file")
    assert places("yak") == [("a", 1)]


def test_lines_that_another_process_stored_meanwhile_are_not_stored_twice(shop, monkeypatch):
    story = Story(shop, "a").user("yak")
    story.save()
    hits("yak")
    story.says("yak").save()

    def read_beside_another(*given):
        subprocess.run([sys.executable, "-m", "skribbl", "search", "yak"], check=True, capture_output=True)
        return reading.read_update(*given)

    monkeypatch.setattr(reading, "READING", reading.READING._replace(read=read_beside_another))
    assert places("yak") == [("a", 2), ("a", 1)]


def test_progress_is_reported_and_reading_can_be_bounded(shop):
    Story(shop, "long").user("yak " * 50_000).save()
    Story(shop, "short").user("yak").save()
    listings, progress = SessionLocator(Config()).everywhere(), []
    assert [hit.listing.id for hit in SearchIndex(listings, max_bytes=100_000).search(Query("yak")).hits] == ["short"]
    assert len(SearchIndex(listings, lambda *counts: progress.append(counts)).search(Query("yak")).hits) == 2
    assert progress == [(0, 1), (1, 1)]


def test_a_hit_fits_a_narrow_terminal_with_its_match_in_sight(shop, monkeypatch):
    Story(shop).user("words that come before it " * 5 + "needle" + " and those that follow" * 5).save()
    monkeypatch.setattr("skribbl.cli.search.screen_width", lambda: 50)
    (line,) = [line for line in run("search", "needle").stdout.splitlines() if "needle" in line]
    assert len(line) == 50
