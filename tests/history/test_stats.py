"""Made-up histories, with a line planted in them and with none."""

from random import Random

import pytest

from skribbl.config import Config
from skribbl.history.sessions.session_list import SessionList
from skribbl.history.stats.by_model import history_stats
from skribbl.history.stats.rates import rate_of
from skribbl.history.stats.series import BUCKET_TOKENS, COMPACTED, FINDING, REPEAT, SLIP, CallSeries
from tests.story import Story


def made_up(seed, chance, sessions=40, burst=0.0, mark=SLIP):
    """`chance(tokens, peak)` is that of trouble at one call, and `burst` that of trouble going on."""
    random, history = Random(seed), []
    for _ in range(sessions):
        peak, troubled, marks = random.randrange(80_000, 300_000), False, []
        fills = range(20_000, peak, 1500)
        for tokens in fills:
            troubled = random.random() < (burst if troubled and burst else chance(tokens, peak))
            marks.append(mark * troubled)
        history.append({"model": CallSeries(bytes(tokens // BUCKET_TOKENS for tokens in fills), bytes(marks))})
    return history


def suggestion(history):
    return history_stats(history)[0].suggestion


@pytest.mark.parametrize(("line", "mark", "measure"), [(100_000, SLIP, "slips"), (180_000, REPEAT, "repeats")])
@pytest.mark.parametrize("seed", range(3))
def test_a_planted_line_is_found(line, mark, measure, seed):
    found = suggestion(made_up(seed, lambda tokens, _: 0.12 if tokens >= line else 0.03, mark=mark))
    assert found.measure == measure
    assert abs(found.warn_at - line) <= BUCKET_TOKENS
    assert 2.5 < found.ratio < 6.5
    assert found.below.high < found.above.low


NO_LINE = {
    "steady": {"chance": lambda *_: 0.05},
    "long sessions are hard from their start": {"chance": lambda _, peak: 0.2 if peak > 200_000 else 0.01},
    "trouble comes in bursts": {"chance": lambda *_: 0.004, "burst": 0.92},
    "it gets better": {"chance": lambda tokens, _: 0.03 if tokens > 120_000 else 0.1},
}


@pytest.mark.parametrize("kind", NO_LINE)
def test_no_line_is_invented(kind):
    conclusions = [history_stats(made_up(seed, sessions=25, **NO_LINE[kind]))[0].conclusion for seed in range(12)]
    assert sum("does not support" in conclusion for conclusion in conclusions) >= 11  # one in twenty may err


def test_a_rise_that_is_sure_but_small_is_no_reason():
    assert not suggestion(made_up(1, lambda tokens, _: 0.6 if tokens >= 120_000 else 0.5))


def test_one_bad_session_is_no_pattern_however_often_it_was_copied():
    [bad] = made_up(5, lambda tokens, _: float(tokens >= 60_000), sessions=1)
    assert not suggestion([*made_up(1, lambda *_: 0.002, sessions=12), *[bad] * 20])


def test_few_sessions_are_too_little_data():
    [stats] = history_stats(made_up(1, lambda tokens, _: float(tokens >= 70_000), sessions=5))
    assert (stats.suggestion, stats.conclusion[:15]) == (None, "Too little data")


def test_an_interval_is_near_wilsons_for_like_sessions_and_wide_for_unlike_ones():
    alike, unlike = rate_of([(1, 10)] * 100), rate_of([(10, 10)] * 10 + [(0, 10)] * 90)
    assert (alike.low, alike.rate, alike.high) == pytest.approx((0.083, 0.1, 0.120), abs=0.001)
    assert (unlike.low, unlike.rate, unlike.high) == pytest.approx((0.055, 0.1, 0.176), abs=0.001)
    assert (rate_of([(1, 10), (2, 10)]).low, rate_of([(0, 0)]).rate) == (None, None)


def series():
    sessions = SessionList(Config())
    sessions.refresh()
    return sessions.series()


def test_each_call_is_collected_with_its_fill_model_and_marks():
    story = Story().user("Go").fill(55_000).edit(error="String to replace not found in file.")
    story.fill(120_000).read().read().compact()
    story.model = "claude-sonnet-5-6"
    story.passes().save()
    [found] = series()
    assert found == {
        "claude-opus-5-6": CallSeries(bytes([5, 12, 12]), bytes([SLIP, 0, REPEAT])),
        "claude-sonnet-5-6": CallSeries(bytes([2]), bytes([COMPACTED])),
    }


def test_a_finding_counts_once_at_the_call_that_raised_it():
    story = Story().user("Fix the discount").fails()
    for _ in range(5):
        story.edit().fails()
    [finding] = story.findings("error-loop")
    [found] = series()
    flagged = [at for at, marks in enumerate(found[story.model].flags) if marks & FINDING]
    assert flagged == [(finding.raised.line - 3) // 2]  # each call takes two lines, after the prompt's
