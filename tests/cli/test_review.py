import pytest
from click.testing import CliRunner

from skribbl.cli.main import cli
from tests.story import Story


def review(*arguments):
    return CliRunner().invoke(cli, ["review", *arguments])


@pytest.mark.parametrize(("arguments", "instead"), [((), "sessions"), (("1111",), "report")])
def test_without_a_terminal_it_names_the_command_that_prints_text(arguments, instead):
    Story().user("Go.").save()
    result = review(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr == f"skribbl: review needs a terminal; `skribbl {instead}` prints text\n"


def test_a_session_that_does_not_exist_is_named():
    result = review("gone.jsonl")
    assert result.exit_code == 1
    assert "gone.jsonl: No such file" in result.stderr


@pytest.mark.parametrize(("arguments", "first"), [((), "SessionsScreen"), (("1111", "--at", "1"), "ReviewScreen")])
def test_in_a_terminal_it_opens_the_list_or_the_session(arguments, first, monkeypatch):
    Story().user("Go.").save()
    opened = []
    monkeypatch.setattr("skribbl.cli.screens.has_terminal", lambda: True)
    monkeypatch.setattr("sys.setswitchinterval", lambda _: None)
    monkeypatch.setattr("skribbl.tui.app.SkribblApp.run", lambda app: opened.append(type(app.first_screen).__name__))
    assert review(*arguments).exit_code == 0
    assert opened == [first]
