import json
import lzma

import pytest
from click.testing import CliRunner

from tests.benchmarks.accuracy.__main__ import main
from tests.benchmarks.accuracy.corpus import Episode, Finding, Label, find, is_backdated
from tests.benchmarks.accuracy.scoring import Score
from tests.story import Story

LOOP = {"kind": "error-loop", "strength": "clear", "first": 2, "last": 15}


def stuck():
    return Story().user("Fix the discount").fails().edit().fails().edit().fails().edit().fails()


def healthy():
    return Story().user("Fix the discount").fails().edit().passes()


@pytest.fixture
def folder(tmp_path):
    """One loop that is caught, one flag on a session labelled healthy, one missed episode and one quiet session."""
    stuck().save(tmp_path / "caught.jsonl")
    stuck().save(tmp_path / "sessions/accused.jsonl")
    healthy().save(tmp_path / "missed.jsonl")
    (tmp_path / "sessions/quiet.jsonl.xz").write_bytes(lzma.compress(healthy().text().encode()))
    labels = [
        {"session": "caught", "split": "tune", "episodes": [LOOP]},
        {"session": "accused", "split": "check", "episodes": []},
        {"session": "missed", "split": "check", "episodes": [LOOP | {"what": "It went round."}]},
        {"session": "quiet", "split": "tune", "episodes": []},
    ]
    (tmp_path / "labels.json").write_text(json.dumps(labels))
    return tmp_path


def benchmark(*arguments, code=0):
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == code
    return " ".join(result.output.split())


def test_the_figures_and_mistakes_of_a_folder(folder):
    shown = benchmark(folder, "-v", "--backdating")
    assert "error-loop 2 1 1 2 1 1" in shown
    assert "precision 0.500 (1/2) recall 0.500 (1/2)" in shown
    assert "healthy left quiet 0.500 (1/2)" in shown
    assert "said/did recall unknown" in shown
    assert "false accused:" in shown
    assert "missed missed:2-15 error-loop: It went round." in shown
    assert shown.endswith("backdated 0")


def test_a_split_is_scored_alone(folder):
    assert "precision 1.000 (1/1) recall 1.000 (1/1)" in benchmark(folder, "--split", "tune")


def test_changes_are_listed_as_true_or_false(folder):
    saved = folder / "before.json"
    healthy().save(folder / "caught.jsonl")
    benchmark(folder, "--save", saved)
    assert "0 added, 0 removed" in benchmark(folder, "--against", saved)
    stuck().save(folder / "caught.jsonl")
    healthy().save(folder / "sessions/accused.jsonl")
    shown = benchmark(folder, "--against", saved)
    assert "+ true caught:" in shown
    assert "- false accused:" in shown
    assert "precision 1.000 (1/1), was 0.000 (0/1)" in shown


def test_bad_input_is_named(folder):
    assert "no session is in the split test" in benchmark(folder, "--split", "test", code=1)
    benchmark(folder, "--split", "tune", "--save", folder / "tune.json")
    assert "without the session accused" in benchmark(folder, "--against", folder / "tune.json", code=1)
    (folder / "caught.jsonl").unlink()
    assert "has no caught.jsonl" in benchmark(folder, code=1)
    (folder / "labels.json").write_text(json.dumps([{"session": "quiet", "episodes": [LOOP | {"kind": "lop"}]}]))
    assert "'lop'" in benchmark(folder, code=1)


@pytest.mark.parametrize(
    ("signal", "line", "true", "named"),
    [
        ("error-loop", 1, False, False),
        ("error-loop", 27, True, True),
        ("error-loop", 28, False, False),
        ("repeat", 5, True, True),
        ("revisit", 5, True, False),
        ("false-claim", 5, False, False),
    ],
)
def test_a_flag_is_judged_by_its_line_and_family(signal, line, true, named):
    [flag] = Score([Label("a", [Episode(**LOOP)])], {"a": [Finding(signal, "warning", line)]}).flags
    assert (flag.true, flag.named) == (true, named)


def test_a_third_flag_on_an_episode_is_false_and_a_note_is_no_flag():
    findings = [Finding("error-loop", "note", 3), *(Finding("error-loop", "alarm", line) for line in (4, 5, 6))]
    measures = Score([Label("a", [Episode(**LOOP)])], {"a": findings}).measures()
    assert measures["precision"] == measures["alarm precision"] == (2, 3)


def test_a_flag_dated_before_its_evidence_is_backdated():
    transcript = stuck().text().encode()
    [flag] = [finding for finding in find("a", transcript) if finding.is_flag]
    assert not is_backdated("a", transcript, flag)
    assert is_backdated("a", transcript, Finding(flag.signal, flag.severity, flag.line - 2))
