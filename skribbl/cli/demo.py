import contextlib
from pathlib import Path

import click

from skribbl.cli.options import theme_option
from skribbl.cli.output import has_terminal
from skribbl.errors import SkribblError


@click.command()
@theme_option
@click.pass_context
def demo(context: click.Context, theme: str | None) -> None:
    """Watch a made-up session rot.

    It plays for under half a minute in a temporary folder, which is kept only if you write the note.

    \b
    Example:
      skribbl demo --theme light
    """
    if not has_terminal():
        raise SkribblError("the demo needs a terminal")

    import shutil
    import tempfile

    from skribbl.config import Config
    from skribbl.session.settings import load_config
    from skribbl.tui.demo.screen import DemoScreen, stage
    from skribbl.tui.running import run_app

    config = Config(theme=load_config().theme)  # the user's thresholds and commands are for real sessions
    folder = Path(tempfile.mkdtemp(prefix="skribbl-demo-")).resolve()
    player = stage(folder)
    try:
        with contextlib.chdir(player.project):
            context.exit(run_app(DemoScreen(player, config), config, theme))
    finally:
        if (note := player.project / "NOTES.md").exists():
            click.echo(f"The demo's note is in {note}", err=True)
        else:
            shutil.rmtree(folder, ignore_errors=True)
