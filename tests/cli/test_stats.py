from random import Random

import pytest

from tests.cli.history import data, run
from tests.story import Story


def write_history(chance):
    random = Random(1)
    for number in range(12):
        story = Story(session_id=f"session-{number}").user("Tidy up")
        for tokens in range(30_000, 190_000, 4000):
            slipped = random.random() < chance(tokens)
            given = {"file_path": f"/home/dev/shop/{tokens}.py"}
            story.fill(tokens).call("Read", given, "File does not exist." if slipped else "text", slipped)
        story.compact().read().save()


def test_a_line_planted_in_transcripts_is_suggested():
    write_history(lambda tokens: 0.4 if tokens >= 110_000 else 0.03)
    [model] = data("stats")["models"]
    assert (model["model"], model["sessions"], model["calls"]) == ("claude-opus-5-6", 12, 12 * 41)
    assert sum(band["rates"]["slips"]["calls"] for band in model["bands"]) == model["calls"]
    assert model["after_compaction"]["slips"]["calls"] == 12
    assert model["suggestion"]["warn_at"] == pytest.approx(110_000, abs=10_000)
    brief, text = run("stats").stdout, run("stats", "--intervals").stdout
    assert brief.startswith("Suggested warning line")
    assert text.startswith("Suggested warning line")
    assert len(brief.splitlines()) <= 5
    assert f"warn_at = {model['suggestion']['warn_at']}" in brief
    slips = text.partition("Slips")[2].partition("Repeated calls")[0].splitlines()
    low, high = (next(line.index("◆") for line in slips if line.startswith(band)) for band in ("40k-", "160k-"))
    assert low < high


def test_without_one_it_says_so():
    write_history(lambda tokens: 0.1)
    assert data("stats")["models"][0]["suggestion"] is None
    assert "does not support a warning line" in run("stats").stdout


def test_an_empty_history():
    assert data("stats") == {"schema": 1, "sessions": 0, "models": []}
    assert "nothing to chart" in run("stats").stderr
