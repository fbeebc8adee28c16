import pytest

from skribbl.agents.locator import SessionLocator
from skribbl.config import Config
from skribbl.history.search.fixes import earlier_fixes, open_fingerprints
from skribbl.history.search.index import SearchIndex
from skribbl.state.problems import MAX_PROBLEMS
from tests.story import Story

MISSING = "ModuleNotFoundError: No module named 'yaml'"


def begun(session_id="old", **options):
    return Story(session_id=session_id, **options).user("Fix the discount")


def first_outcome(story):
    story.save()
    return SearchIndex(SessionLocator(Config()).everywhere()).outcomes()[-1][1]


@pytest.mark.parametrize(
    ("story", "status", "summary"),
    [
        (begun().fails().edit(), "open", "Still open: no run after L3 shows it fixed."),
        (begun().fails().edit().says("Fixed it."), "open", "Still open: no run after L3 shows it fixed."),
        (begun().fails().edit().fails(), "tried", "Tried without success: no run after L7 shows it fixed."),
        (begun().fails().passes(), "fixed", "Gone with no edit seen: `pytest -q` passed at L5."),
        (
            begun().fails().edit().fails("test_tax: KeyError: 'rate'"),
            "changed",
            "Changed: at L7 it failed in another way, and no later run passed.",
        ),
        (
            begun().fails().edit().edit("README.md").passes().edit().fails(),
            "fixed",
            "Fixed after editing `cart.py` (L5): `pytest -q` passed at L9. It came back at L13.",
        ),
        (
            begun().run("python app.py", MISSING, 1).run("pip install pyyaml").run("python app.py"),
            "fixed",
            "Fixed after running `pip install pyyaml` (L5): `python app.py` passed at L7.",
        ),
        (
            begun().run("pytest -q", "bash: pytest: command not found", 127).passes("uv run pytest -q"),
            "fixed",
            "Fixed by another command: `uv run pytest -q` passed at L5.",
        ),
        (
            begun().fails().user("Go on").edit().passes().rewind_to(4).user("No, stop"),
            "open",
            "Still open: no run after L3 shows it fixed.",
        ),
    ],
)
def test_an_outcome_says_what_the_ledger_shows(story, status, summary):
    outcome = first_outcome(story)
    assert (outcome.status, outcome.summary) == (status, summary)


def test_an_outcome_outlasts_the_ledgers_memory():
    story = begun().fails().edit().passes()
    for number in range(MAX_PROBLEMS + 1):
        story.fails(f"test_{number}: KeyError: {number}").edit().passes()
    assert first_outcome(story).edits[0].line == 5


def offered(earlier, live):
    earlier.save()
    snapshot = live.snapshot()
    fixes = earlier_fixes(snapshot, Config(), lambda: False)
    return [step.text for key in open_fingerprints(snapshot) if key in fixes for step in fixes[key].outcome.fix]


def test_the_fix_of_the_same_error_is_offered():
    assert offered(begun().fails().edit("tax.py").passes(), begun("live").fails()) == ["`tax.py`"]


@pytest.mark.parametrize(
    "earlier",
    [
        begun().fails("test_discount: assert 170 == 180").edit().passes(),
        begun(project="/home/dev/blog").fails().edit().passes(),
        begun().fails().edit().fails(),
        begun().fails().passes("pytest"),
        begun().fails().edit().passes().edit().fails(),
        begun().fails().edit("a.py").edit("b.py").edit("c.py").edit("d.py").passes(),
    ],
    ids=["other value", "other project", "not fixed", "flaky", "came back", "many edits"],
)
def test_no_fix_is_offered(earlier):
    assert offered(earlier, begun("live").fails()) == []


@pytest.mark.parametrize("output", ["", "FAIL", "Test Files 1 failed | 7 passed (8)", "Error: bad input"])
def test_a_vague_error_is_not_matched(output):
    earlier = begun().run("npm test", output, 1).edit().run("npm test")
    assert offered(earlier, begun("live").run("npm test", output, 1)) == []
