import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from textual.content import Content

from skribbl.agents.base import Limit
from skribbl.events import Quota
from skribbl.session.snapshot import ContextView
from skribbl.state.context import Point
from skribbl.tui.drawing import DOT, dotted, muted, shortened, wrap
from skribbl.tui.live.panels import caveats
from skribbl.tui.panels.context import ContextPanel, bar, chart
from skribbl.tui.panels.receipt import ReceiptPanel
from skribbl.tui.panels.spend import SpendPanel
from tests.story import Story


def context(tokens=100_000, limit=400_000, history=()):
    return ContextView(tokens, False, tokens, True, limit and Limit(limit, "a test"), 200_000, 0, None, tuple(history))


def drawn(panel, snapshot, width=70, height=None):
    return "\n".join(line.plain for line in panel().draw(snapshot, width, height))


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        (None, "░░░░░░░░░░│200k░░░░░"),
        (100_000, "█████░░░░░│200k░░░░░"),
        (260_000, "██████200k│██░░░░░░░"),
        (340_000, "██████████│200k██░░░"),
        (900_000, "██████████│200k█████"),
    ],
)
def test_the_bar_is_on_a_fixed_scale_with_the_warning_line_marked(tokens, expected):
    assert bar(context(tokens), 20).plain == expected


def test_the_chart_marks_a_compaction_where_it_fell():
    history = [Point(0, 50_000), Point(300, 200_000), Point(500, 10_000, True), Point(510, 30_000), Point(1000, 60_000)]
    assert [line.plain for line in chart(context(history=history), 10, 1)] == ["▂▂▂▇▇↓▁▁▁▂"]


@given(
    st.lists(st.tuples(st.integers(0, 600), st.integers(0, 2_000_000), st.booleans()), max_size=20),
    st.sampled_from([None, 1000, 400_000]),
    st.integers(0, 90),
    st.integers(0, 14),
)
def test_the_chart_keeps_to_its_room(steps, limit, width, height):
    history = [Point(sum(step[0] for step in steps[: index + 1]), *step[1:]) for index, step in enumerate(steps)]
    lines = chart(context(limit=limit, history=history), width, height)
    assert len(lines) in (0, height)
    assert all(line.cell_length <= width for line in lines)


def test_a_guess_is_marked_and_its_origin_given():
    text = drawn(ContextPanel, Story().user("Go").fill(90_000).says("Done.").snapshot())
    assert "90k of ~967k" in text
    assert "the 1M window less a reserve" in text


def test_before_the_first_reply_the_fill_is_not_guessed():
    text = drawn(ContextPanel, Story().user("Go").snapshot())
    assert "pending" in text
    assert "%" not in text


def test_an_unknown_model_is_never_free():
    text = drawn(SpendPanel, Story(model="acme-9000").user("Go").says("Done.").snapshot(), height=15)
    assert "unpriced" in text
    assert "acme-9000" in text
    assert "$" not in text


def test_quota_and_an_agent_s_gaps_are_shown():
    snapshot = Story().user("Go").says("Done.").snapshot()
    quotas = (Quota(used_percent=83, window_minutes=300), Quota(used_percent=9, window_minutes=10080))
    snapshot = replace(snapshot, spend=replace(snapshot.spend, quotas=quotas), gaps="It records no usage.")
    assert "83% of 5h quota · 9% of 7d quota" in drawn(SpendPanel, snapshot, 100)
    assert [notice.text for notice in caveats(snapshot)] == ["It records no usage."]


def test_names_are_shortened_only_for_want_of_room():
    text = "tests/test_cart.py::test_total in src/shop/checkout/views/cart.py uses std::vector"
    assert shortened(text, 100).plain == text
    assert shortened(text, 40).plain == "test_total in …/cart.py uses std::vector"


def test_wide_characters_are_wrapped_by_their_width():
    lines = wrap(Content("修复购物车的折扣" * 5), 11, 2)
    assert [line.cell_length <= 11 for line in lines] == [True, True]
    assert lines[1].plain.endswith("…")


def test_the_receipt_is_one_line_when_all_is_well():
    snapshot = Story().user("Fix it").edit().passes().says("It is fixed.").snapshot()
    assert drawn(ReceiptPanel, snapshot) == "Last turn  1 file changed · pytest: 12 passed"


def test_a_short_receipt_keeps_what_matters_most():
    story = Story().user("Fix it").edit().run("ruff check .").fails().run("git push -f").says("The [b]fix is pushed.")
    heading, *lines = drawn(ReceiptPanel, story.snapshot(), height=4).split("\n")
    assert heading.endswith("1 file changed · 1 line hidden")
    assert lines == ["“The [b]fix is pushed.”", "! ran `git push -f`", "✗ pytest: 1 failed, 10 passed"]


def test_dotted_items_know_their_width_after_they_were_measured():
    items = (muted("shop"), muted("main"))
    assert [item.cell_length for item in (*items, DOT)] == [4, 4, 3]
    assert dotted(*items).cell_length == len("shop · main")
