"""Serves `--help`. A real call goes to the guard before click loads."""

import click


@click.command()
def statusline() -> None:
    """Print Claude Code's status line.

    It shows the verdict, fill, spend and top finding, fitted to COLUMNS. `skribbl setup claude-code` installs it. To
    add it to a status line of your own, hand it the same JSON on stdin.

    \b
    Example:
      input=$(cat); my-status <<<"$input"; skribbl statusline <<<"$input"
    """
    from skribbl.guard.entry import run

    run(["statusline"])
