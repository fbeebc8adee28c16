"""What `head`, `tail` and `grep` may have kept out of a check's output."""

from skribbl.parse.output.log import Log, regex
from skribbl.parse.shell.arguments import Argv, has_flag
from skribbl.parse.shell.commands import Command
from skribbl.parse.shell.pipelines import parse_pipelines

DEFAULT_LINES = 10
TRIMMED_LINES = 2  # clients strip blank lines from the ends of an output
_SEARCHES = ("grep", "egrep", "rg")


def filters_of(command: Command, kinds: tuple[str, ...]) -> list[Argv]:
    """The steps that the output of these kinds of check goes through: after a redirect, all that follow."""
    if not command.filtered:
        return []
    filters: list[Argv] = []
    redirected = False
    for pipeline in parse_pipelines(command.text)[0]:
        if redirected or any(check.kind in kinds for stage in pipeline for check in stage.effect.checks):
            filters += [stage.argv for stage in pipeline if stage.argv and not stage.effect.checks]
            redirected = redirected or pipeline[-1].redirected
    return filters


def is_cut_by(program: str, filters: list[Argv], log: Log) -> bool:
    """Whether the output is as long as a `head` or `tail` allows."""
    limits = [_line_limit(argv) for argv in filters if argv[0] == program]
    return bool(limits) and len(log.lines) + TRIMMED_LINES >= min(limits)


def _line_limit(argv: Argv) -> int:
    number = regex(r" (?:-n ?|--lines[= ]|-)(\d{1,9})\b").search(" ".join(argv))
    return int(number[1]) if number else DEFAULT_LINES


def searches_in(filters: list[Argv]) -> list[Argv]:
    """Those that keep only the lines that match."""
    return [argv for argv in filters if argv and argv[0] in _SEARCHES and not has_flag(argv[1:], "v")]


def hides_failures(filters: list[Argv]) -> bool:
    """Whether one keeps only the lines that match something other than a word for failure."""
    return any(not regex(r"(?i)error|fail|test result").search(" ".join(argv)) for argv in searches_in(filters))
