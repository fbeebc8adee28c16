"""The commands that install the guard, and those that agents run.

`hook` and `statusline` are here for `--help`. `__main__` dispatches a real call before click loads.
"""

import sys

import click

from skribbl.errors import SkribblError
from skribbl.guard import entry
from skribbl.guard.clients.base import HOOKED_AGENTS, client_of
from skribbl.storage import current_dir
from skribbl.text import clean


@click.command()
@click.argument("agent", type=click.Choice(HOOKED_AGENTS))
@click.option("--project", is_flag=True, help="Only for the project in this folder.")
@click.option("--mcp", is_flag=True, help="Register the MCP server, and not the guard.")
@click.option("--remove", is_flag=True, help="Take it out again.")
@click.option("--dry-run", is_flag=True, help="Show the change, and make none.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option(
    "--statusline/--no-statusline",
    default=None,
    help="Replace your status line, or install none. By default it is installed if you have none.",
)
def setup(
    agent: str, project: bool, mcp: bool, remove: bool, dry_run: bool, yes: bool, statusline: bool | None
) -> None:
    """Install the guard or the MCP server in an agent's settings.

    The guard stops error loops, writes NOTES.md in time, and restores your rules after a compaction. Every other
    setting is kept, and the file is backed up first.

    \b
    Examples:
      skribbl setup claude-code --dry-run
      skribbl setup codex --project
      skribbl setup claude-code --remove
      skribbl setup claude-code --mcp
    """
    from skribbl.cli.output import confirmed
    from skribbl.guard.installing import apply_plan, could_be_committed, plan_removal, plan_setup
    from skribbl.guard.registering import plan_server

    client, folder = client_of(agent), current_dir() if project else None
    if mcp:
        what, after_setup = "MCP server", "New sessions can use it."
        plan = plan_server(agent, folder, remove=remove)
    else:
        what, after_setup = "guard", client.after_setup
        plan = plan_removal(client, folder) if remove else plan_setup(client, folder, status_line=statusline)
    if plan.status_line_kept:
        click.echo("Your own status line stays; --statusline replaces it.", err=True)
    if plan.after == plan.before:
        click.echo(f"Nothing to do: the {what} is {'not' if remove else 'already'} in {plan.path}.", err=True)
        return
    click.echo(clean("\n  ".join([str(plan.path), *plan.changes])))
    if dry_run:
        return
    if not (yes or confirmed("Make this change?")):
        raise SkribblError("nothing was changed; --yes makes the change without asking")
    if backup := apply_plan(plan):
        click.echo(f"The file as it was: {backup}", err=True)
    if project and plan.has.commands and not plan.had.commands and could_be_committed(plan.path):
        click.echo(f"Have git ignore {plan.path.name}: it names a path on this machine.", err=True)
    if plan.has.hooks_disabled and not remove:
        click.echo("The guard is installed, but will not run: this file switches all hooks off.", err=True)
        return
    click.echo(f"The {what} is removed." if remove else f"The {what} is installed. {after_setup}", err=True)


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
    entry.run(["hook", agent])


@click.command()
def statusline() -> None:
    """Print Claude Code's status line.

    It shows the verdict, fill, spend and top finding, fitted to COLUMNS. `skribbl setup claude-code` installs it. To
    add it to a status line of your own, hand it the same JSON on stdin.

    \b
    Example:
      input=$(cat); my-status <<<"$input"; skribbl statusline <<<"$input"
    """
    entry.run(["statusline"])


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, type=click.UNPROCESSED)
def trim(command: tuple[str, ...]) -> None:
    """Print a command's output without the noise.

    It keeps the summary and each distinct failure, redacts secrets, and names a log that has everything. The exit
    code is the command's. With no command, it trims stdin.

    \b
    Examples:
      skribbl trim -- pytest -x
      make 2>&1 | skribbl trim
    """
    from skribbl.trim.run import filter_trimmed, run_trimmed

    if not command and sys.stdin.isatty():
        raise click.UsageError("Give a command after --, or pipe its output in.")
    sys.exit(run_trimmed(command) if command else filter_trimmed())
