import re

from click.testing import CliRunner

from skribbl.cli.main import COMMANDS, GROUPS, cli


def test_help_groups_the_commands_and_gives_each_a_whole_sentence_on_one_line():
    text = CliRunner().invoke(cli, ["--help"]).stdout
    assert re.findall(r"^(\w.*):$", text, re.MULTILINE) == ["Options", *GROUPS]
    assert re.findall(r"^  (\w+)  +[A-Z].*[^.]\.$", text, re.MULTILINE) == list(COMMANDS)
