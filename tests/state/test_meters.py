"""Time, burn rate and the pace of the context."""

from itertools import permutations

import pytest

from skribbl.state.context import MAX_POINTS
from skribbl.state.prices import NANO
from skribbl.state.spend import Charge, Spend
from tests.story import Story


def spend_of(*charges):
    spend = Spend()
    for name, minute, dollars in charges:
        spend.add(name, Charge("", minute, (0, 0, 0, dollars), dollars * NANO, partial=False))
    return spend


def test_spend_does_not_depend_on_the_order_of_reading():
    first, *others = (spend_of(*order) for order in permutations([("a", 1, 1), ("a", 2, 5), ("a", 3, 5), ("b", 4, 2)]))
    assert all(other == first for other in others)
    assert first.by_model[""].cost == 7 * NANO


def test_the_burn_rate_is_that_of_the_last_half_hour_and_needs_a_few_minutes():
    assert spend_of(("old", 1, 90), ("a", 101, 1), ("b", 110, 1)).burn_rate() == 12
    assert spend_of(("a", 101, 1), ("b", 102, 1)).burn_rate() is None


def test_a_break_counts_as_five_minutes_of_work():
    assert Story().user("Hello").says("Hello.").wait(8 * 3600).user("Back").snapshot().active_seconds == 320


@pytest.mark.parametrize(
    ("step", "status"),
    [
        (Story.read, "working"),
        (lambda story: story.says("Done."), "waiting"),
        (lambda story: story.read().interrupt(), "waiting"),
        (lambda story: story.says("Done.", final=False).wait(60), "waiting"),
        (lambda story: story.read().wait(3600), "working"),
    ],
)
def test_status(step, status):
    assert step(Story().user("Fix it")).snapshot().status.state == status


def test_time_to_compaction_follows_the_pace_since_the_last_one():
    story = Story()
    for number in range(10):
        story.says(f"Step {number}.")
    assert story.snapshot().context.seconds_left == pytest.approx((967_000 - 30_000) / 1000 * 20, abs=1)
    assert story.compact().says("Again.").snapshot().context.seconds_left is None


def test_a_long_history_is_thinned_and_keeps_its_peak_and_compaction():
    story = Story().fill(390_000).says("Full.").compact()
    for number in range(MAX_POINTS + 10):
        story.says(f"Step {number}.")
    history = story.snapshot().context.history
    assert len(history) < MAX_POINTS
    assert (max(point.tokens for point in history), sum(point.compacted for point in history)) == (390_000, 1)
