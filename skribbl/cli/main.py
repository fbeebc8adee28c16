"""The `skribbl` command. A subcommand's module is imported only when it is used."""

import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

import skribbl
from skribbl.errors import INTERRUPTED, SkribblError, discard_stdout, reason
from skribbl.text import one_line

DEFAULT = "watch"
GROUPS = {  # the headings of --help, each with its commands and their modules
    "While an agent works": {"watch": "screens", "top": "top", "handoff": "handoff", "audit": "audit"},
    "One session": {"review": "screens", "report": "report", "show": "show"},
    "All your sessions": {
        "sessions": "sessions",
        "search": "search",
        "lessons": "lessons",
        "usage": "usage",
        "stats": "stats",
    },
    "Inside the agent": {"setup": "guard", "trim": "guard", "statusline": "guard", "hook": "guard", "mcp": "mcp"},
    "Help": {"demo": "screens", "explain": "explain", "doctor": "doctor"},
}
COMMANDS = {name: module for group in GROUPS.values() for name, module in group.items()}
OWN_OPTIONS = ("-h", "--help", "--version")
HELP_WIDTH = 100


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for heading, names in GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), _load(name).get_short_help_str(HELP_WIDTH)) for name in names])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args == ["help"]:
            args = ["--help"]
        if ctx.resilient_parsing or (args and args[0] in (*COMMANDS, *OWN_OPTIONS)):
            return super().parse_args(ctx, args)
        if args and not os.path.lexists(args[0]):
            from difflib import get_close_matches

            similar = get_close_matches(args[0], COMMANDS, n=1, cutoff=0.8)
            if similar:
                raise click.UsageError(f"No such command {one_line(args[0])!r}. Did you mean {similar[0]}?", ctx)
        return super().parse_args(ctx, [DEFAULT, *args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            raise  # click ends quietly
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except (SkribblError, OSError) as error:
            _print_error(error)
            ctx.exit(1)
        return result


def _load(name: str) -> click.Command:
    command: click.Command = getattr(import_module(f"skribbl.cli.{COMMANDS[name]}"), name)
    return command


def run_command() -> None:
    """Run the command line in a real process, whose output may be closed, full or in any encoding."""
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115 - it lasts as long as the process
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a C locale or a Windows pipe would refuse most of Unicode
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        cli(prog_name="skribbl")
    except OSError as error:
        _print_error(error)
        sys.exit(1)
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            discard_stdout()


def _print_error(error: Exception) -> None:
    place = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
    click.echo(one_line(f"skribbl: {place}{reason(error)}"), err=True)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": HELP_WIDTH})
@click.version_option(skribbl.__version__, prog_name="skribbl", message="%(prog)s %(version)s")
def cli() -> None:
    """Watch a coding agent's session, flag rot with evidence, and write the handoff.

    With no command, skribbl watches the newest session of this folder. To see what that looks like, run
    `skribbl demo`. Where a command takes a SESSION, give an id or its prefix, a transcript's path, or database#id.
    """
