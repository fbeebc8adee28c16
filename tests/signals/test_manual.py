from pathlib import Path

import pytest
from click.testing import CliRunner

from skribbl.cli.main import cli
from skribbl.signals.registry import SIGNAL_NAMES


def test_the_docs_page_is_up_to_date():
    page = Path(__file__).parents[2] / "docs/signals.md"
    assert page.read_text("utf-8") == CliRunner().invoke(cli, ["explain", "--markdown"]).output


@pytest.mark.parametrize("name", SIGNAL_NAMES)
def test_each_signal_explains_itself(name):
    output = CliRunner().invoke(cli, ["explain", name]).output
    headings = [line for line in output.split("\n")[1:] if line[:1].isalpha()]
    assert headings == ["What it is", "Why it matters", "When it is wrong", "What to do"]
    assert name in CliRunner().invoke(cli, ["explain"]).output


def test_an_unknown_signal_is_wrong_usage():
    result = CliRunner().invoke(cli, ["explain", "loop"])
    assert (result.exit_code, "error-loop" in result.output) == (2, True)
