"""The text that a command gives to a commit or a pull request."""

import re
from itertools import pairwise

from skribbl.parse.shell.commands import Command

_OPTION = re.compile(r"-[a-z]*m|--message|--body|-b")
_FROM_STDIN = re.compile(r"(?:-F|--file|--body-file)[ =]- *<<-?\s*['\"]?(\w+)['\"]?[^\n]*\n(.*?)\n\s*\1\b", re.DOTALL)


def published_text(command: Command) -> str:
    steps = [step.argv for step in command.steps if "commit" in step.argv[:4] or step.argv[:2] == ("gh", "pr")]
    texts = [value for argv in steps for option, value in pairwise(argv) if _OPTION.fullmatch(option)]
    if steps:
        texts += [body for _, body in _FROM_STDIN.findall(command.text)]
    return "\n".join(texts)
