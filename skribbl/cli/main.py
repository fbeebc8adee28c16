"""The `skribbl` command. Each subcommand is a module of this package, imported only when it is used."""

import io
import sys
from importlib import import_module
from typing import Any

import click

import skribbl
from skribbl.errors import SkribblError, reason
from skribbl.text import clean

DEFAULT = "watch"
COMMANDS = (
    DEFAULT,
    "demo",
    "handoff",
    "report",
    "review",
    "sessions",
    "usage",
    "stats",
    "explain",
    "doctor",
    "setup",
    "hook",
    "statusline",
    "trim",
)
OWN_OPTIONS = ("-h", "--help", "--version")
INTERRUPTED = 130


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"skribbl.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = ctx.resilient_parsing or (args and args[0] in (*COMMANDS, *OWN_OPTIONS))
        return super().parse_args(ctx, args if named else [DEFAULT, *args])

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # a C locale or a Windows pipe would refuse most of Unicode
                stream.reconfigure(encoding="utf-8", errors="replace")
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            raise  # click ends quietly
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except (SkribblError, OSError) as error:
            place = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
            click.echo(" ".join(clean(f"skribbl: {place}{reason(error)}").split("\n")), err=True)
            ctx.exit(1)
        return result


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(skribbl.__version__, prog_name="skribbl", message="%(prog)s %(version)s")
def cli() -> None:
    """Watch a coding agent's session, flag rot with evidence, and write the handoff.

    With no command, skribbl watches the newest session of this folder. SESSION is a transcript's path,
    database#id, or an id or its prefix.

    \b
    Examples:
      skribbl                     the live pane, beside your agent
      skribbl demo                watch a made-up session rot
      skribbl handoff             write NOTES.md for the newest session here
      skribbl report --json       the same analysis as data
      skribbl usage --by model    spend over your whole history
    """
