import pytest
from click.testing import CliRunner

from skribbl.cli.main import cli
from tests.story import Story


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr("skribbl.cli.screens.has_terminal", lambda: True)


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


def test_without_a_terminal_it_prints_the_report():
    path = Story().user("Fix the cart").fails().save()
    result = run(path)
    assert (result.exit_code, result.stdout) == (0, run("report", path).stdout)
    assert "test_discount" in result.stdout


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), ("hello\n", "not a transcript")])
def test_a_bad_file_gets_one_line_and_no_pane(terminal, tmp_path, content, cause):
    path = tmp_path / "bad.jsonl"
    if content:
        path.write_text(content)
    result = run(path)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr


def test_an_unknown_theme_names_the_known_ones(terminal):
    result = run(Story().user("Hello").save(), "--theme", "neon")
    assert result.exit_code == 1
    assert "'neon'; there are dark, high-contrast, light, terminal" in result.stderr


def test_the_demo_needs_a_terminal():
    result = run("demo")
    assert (result.exit_code, result.stderr) == (1, "skribbl: the demo needs a terminal\n")
