"""Serves `--help`. A real call goes to the guard before click loads."""

import click


@click.command()
@click.argument("agent")
def hook(agent: str) -> None:
    """Answer one of an agent's hooks.

    `skribbl setup` installs this command. It reads the event as JSON on stdin and always exits 0; `skribbl doctor`
    shows what went wrong.

    \b
    Example:
      skribbl hook claude-code < event.json
    """
    from skribbl.guard.entry import run

    run(["hook", agent])
