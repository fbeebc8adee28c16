"""Running the commands that read the history."""

import json

from click.testing import CliRunner

from skribbl.cli.main import cli

SECRET = "ghp_" + "a1B2" * 9


def run(*arguments, code=0):
    result = CliRunner().invoke(cli, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def data(*arguments, code=0):
    return json.loads(run(*arguments, "--json", code=code).stdout)


def loop(story, attempts=5):
    story.fails()
    for _ in range(attempts - 1):
        story.edit().fails()
    return story
