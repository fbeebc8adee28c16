import sys

import click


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
