import pytest

from skribbl.agents.base import Transcript
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.history.window.breakdown import measure_window
from tests.story import Story


def text(word, tokens=1000):
    return (f"{word} " * tokens * 3)[: round(tokens * 2.9)]


def measure(story, line=None):
    return measure_window(story.transcript(), Config(), line)


def parts(breakdown):
    return {part.name: part.tokens for part in breakdown.parts}


def stale(story, line=None):
    return [(item.label, item.stale) for item in measure(story, line).items if item.stale]


def begun():
    return Story().user("Fix the cart.")


def test_the_parts_add_up_to_the_reported_total():
    story = begun().fill(20_000).read(output=text("code", 20_000)).run("make report", text("log", 10_000))
    story.call("mcp__tracker__issue", {"id": 7}, text("issue", 3000)).call(
        "Task", {"prompt": "Look"}, text("found", 2000)
    )
    found = measure(story.fill(62_000).says("Done."))
    assert (found.total, found.method) == (62_000, "length")
    assert sum(parts(found).values()) == 62_000
    expected = {"reads": 24_000, "setup": 20_000, "commands": 12_000, "mcp": 3600, "subagents": 2400}
    assert dict(list(parts(found).items())[:5]) == pytest.approx(expected, rel=0.02)
    assert [item.label for item in found.heaviest[:2]] == ["read cart.py", "make report"]


def test_only_large_parts_have_a_remedy_and_it_names_the_culprit():
    story = begun().fill(2000).run("make {report}", text("log", 30_000)).read(output=text("code", 500))
    remedies = {part.name: part.remedy for part in measure(story.fill(33_000).says("Done.")).parts if part.remedy}
    assert list(remedies) == ["commands"]
    assert "make {report}" in remedies["commands"]


def test_what_the_transcript_cannot_explain_is_not_blamed_on_what_it_shows():
    found = parts(measure(begun().fill(10_000).read(output=text("code")).fill(90_000).says("I saw the image.")))
    assert found["reads"] < 2100
    assert found["unseen"] > 75_000


def test_there_are_ten_heaviest():
    story = begun()
    for size in range(1, 14):
        story.read(f"file_{size}.py", output=text(size, size * 100))
    assert [item.label for item in measure(story).heaviest] == [f"read file_{size}.py" for size in range(13, 3, -1)]


@pytest.mark.parametrize(
    ("tell", "expected"),
    [
        (lambda story: story.read().edit(), [("read cart.py", "changed")]),
        (lambda story: story.run("cat cart.py", "code").edit(), [("cat cart.py", "changed")]),
        (lambda story: story.edit().read(), []),
        (lambda story: story.read().edit("other.py"), []),
        (lambda story: story.read(offset=10, limit=5).read(), [("read cart.py", "reread")]),
        (lambda story: story.read().read(offset=10, limit=5), []),
        (lambda story: story.run("git log", text("same")).run("git log", text("same")), [("git log", "duplicate")]),
        (lambda story: story.run("mkdir a", "ok").run("mkdir b", "ok"), []),
        (lambda story: story.fails(), []),
        (lambda story: story.fails().edit().fails(), [("pytest -q", "failed")]),
        (lambda story: story.fails().edit().passes(), [("pytest -q", "solved")]),
        (lambda story: story.fails().edit().fails("test_tax: KeyError: 'rate'"), [("pytest -q", "solved")]),
        (lambda story: story.read().edit(error="String to replace not found"), [("edit cart.py", "failed")]),
    ],
)
def test_what_is_stale(tell, expected):
    assert stale(tell(begun())) == expected


def test_an_earlier_line_knows_nothing_of_later_ones():
    story = begun().read(output=text("code"))
    line = story.line
    story.edit().fill(80_000).says("Done.")
    assert measure(story, line).total < 25_000
    assert stale(story, line) == []
    assert measure(story).stale.tokens == parts(measure(story))["reads"]


def test_a_compaction_leaves_the_summary_and_what_is_always_loaded():
    story = begun().read(output=text("code", 9000)).compact(text("summary", 2000))
    assert set(parts(measure(story))) == {"summary", "setup"}
    found = parts(measure(story.fill(23_000).says("On I go.")))
    assert "reads" not in found
    assert found["setup"] == pytest.approx(21_000, rel=0.01)


def test_a_rewind_takes_back_its_turns_and_what_they_outdated():
    story = begun().read().says("Read it.").user("Now change it.")
    line = story.line
    story.edit().says("Changed.").rewind_to(line).user("Leave it.").says("Left.")
    assert "edits" not in parts(measure(story))
    assert stale(story) == []


def test_without_usage_the_total_is_the_estimate():
    story = begun().read(output=text("code", 5000))
    for row in story.rows:
        row["message"].pop("usage", None)
    found = measure(story)
    assert not found.context.measured
    assert found.total == sum(parts(found).values()) == pytest.approx(5000, rel=0.01)


def test_an_unreadable_transcript_is_an_error(tmp_path):
    with pytest.raises(SkribblError, match="No such file"):
        measure_window(Transcript("claude-code", str(tmp_path / "gone.jsonl")), Config())
