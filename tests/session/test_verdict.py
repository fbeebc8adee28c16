"""The verdict, its dismissal, and what is news to the user."""

from skribbl.agents.base import Limit
from skribbl.config import Config, ContextConfig, NotifyConfig
from skribbl.session import sidecar
from skribbl.session.alerts import Alerts
from tests.story import START, Story

KNOWN_LIMIT = Config(context=ContextConfig(limit=300_000))


def attempts(story, times):
    for _ in range(times):
        story.edit().fails()
    return story


def begun(**options):
    return Story(**options).user("Fix the discount")


def dismiss(story, config=None):
    sidecar.toggle_dismissed(story.transcript(), story.snapshot(config).verdict.key)


def test_fill_past_the_line_is_no_rot():
    snapshot = begun().edit().fill(221_000).passes().snapshot()
    assert (snapshot.verdict.level, snapshot.good_moment) == ("healthy", "the checks just passed")
    assert (snapshot.context.saving.tokens, snapshot.context.saving.dollars) == (200_000, 0.04)


def test_a_guessed_limit_raises_nothing_and_a_larger_fill_ends_it(monkeypatch):
    guess = Limit(300_000, "a guess", guessed=True)
    monkeypatch.setattr("skribbl.agents.claude_code.agent.ClaudeCode.limit", lambda *_: guess)
    story = begun().fill(295_000).read()
    assert (story.snapshot().verdict.level, story.snapshot().context.limit) == ("healthy", guess)
    assert story.fill(320_000).read().snapshot().context.limit != guess


def test_a_sure_compaction_can_be_dismissed_for_this_context():
    story = begun().fill(280_000).read()
    assert story.snapshot(KNOWN_LIMIT).verdict.level == "handoff"
    dismiss(story, KNOWN_LIMIT)
    assert story.fill(290_000).read().snapshot(KNOWN_LIMIT).verdict.level == "healthy"
    assert story.compact().fill(280_000).read().snapshot(KNOWN_LIMIT).verdict.level == "handoff"


def test_time_counts_only_if_asked_for():
    story = begun()
    for _ in range(14):
        story.wait(260).edit()
    assert story.snapshot().verdict.level == "healthy"
    timed = Config(context=ContextConfig(long_minutes=60))
    assert story.snapshot(timed).verdict.reason == "1h 05m of work in one context"


def test_a_dismissal_holds_until_it_gets_worse():
    story = attempts(begun().fails(), 2)
    dismiss(story)
    assert attempts(story, 1).snapshot().verdict.level == "healthy"
    assert attempts(story, 1).snapshot().verdict.level == "handoff"


def test_a_dismissal_by_the_first_release_holds_and_can_be_taken_back():
    story = attempts(begun().fails(), 2)
    sidecar.toggle_dismissed(story.transcript(), story.findings()[0].id)
    snapshot = attempts(story, 2).snapshot()
    assert snapshot.verdict.level == "healthy"
    sidecar.toggle_dismissed(story.transcript(), snapshot.findings[0].key)
    assert story.snapshot().verdict.level == "handoff"


def windows(number=1, opened=START, **config):
    """Shows a story to each of several windows, and gives the kinds of what they told."""
    each = [Alerts(NotifyConfig(**config), opened) for _ in range(number)]

    def told(story, config=None):
        alerts = [window.take(story.snapshot(config), story.time) for window in each]
        return [alert.kind for alert in alerts if alert]

    return told


def test_each_event_is_told_once_among_three_windows():
    told, story = windows(3), begun().fails()
    assert told(story) == []
    assert told(attempts(story, 2)) == ["verdict"]
    assert told(attempts(story, 1)) == []
    assert told(attempts(story, 1)) == ["verdict"]
    assert told(story.wait(60).begins("Bash", command="make").client("waiting")) == ["blocked"]
    assert told(story.wait(600)) == []
    assert told(story.api_error("Credit balance is too low").client("idle")) == ["failed"]


def test_fill_is_told_once_for_each_context():
    told, story = windows(min_seconds=0), begun()
    fills = [told(story.fill(tokens).edit(), KNOWN_LIMIT) for tokens in (90_000, 210_000, 190_000, 220_000, 290_000)]
    assert fills == [[], ["fill"], [], [], []]
    assert told(story.compact().fill(210_000).edit(), KNOWN_LIMIT) == ["fill"]


def test_what_was_so_before_the_window_opened_is_no_news():
    story = attempts(begun().fails(), 2).fill(210_000).api_error("Overloaded")
    assert windows(opened=story.time)(story) == []


def test_what_comes_too_soon_is_told_later_if_it_still_holds():
    told, story = windows(2, min_seconds=100), begun().api_error("Overloaded")
    assert told(story) == ["failed"]
    assert told(begun(session_id="other").api_error("Overloaded")) == ["failed"]
    assert told(story.user("Again").api_error("Overloaded")) == []
    assert told(story.wait(100)) == ["failed"]
    assert told(story.user("Again").api_error("Overloaded")) == []
    assert told(story.wait(100).user("Again")) == []


def test_the_settings_choose_which_states_are_told():
    assert windows()(begun().says("Done.")) == []
    assert windows(when_waiting=True)(Story(session_id="new").wait(5).row("system").client("idle")) == []
    assert windows(when_waiting=True)(begun().says("Done.")) == ["waiting"]
    assert windows(when_blocked=False)(begun(session_id="other").api_error("Overloaded")) == []


def test_a_fixed_failure_with_no_name_is_left_out_of_the_state():
    story = begun().run("golangci-lint run", "1 issues:\n* errcheck: 1", 1).edit().run("golangci-lint run", "0 issues.")
    assert [line.text for line in story.snapshot().state] == ["golangci-lint run"]
