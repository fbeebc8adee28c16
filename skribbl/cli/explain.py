import click

from skribbl.signals.manual import manual_page, signal_summary, signal_text
from skribbl.signals.registry import SIGNAL_NAMES, SIGNALS


@click.command()
@click.argument("signal", required=False, type=click.Choice(SIGNAL_NAMES), metavar="[SIGNAL]")
@click.option("--markdown", is_flag=True, help="Print an overview of all signals as Markdown.")
def explain(signal: str | None, markdown: bool) -> None:
    """Say what a signal means, or list them all.

    \b
    Example:
      skribbl explain error-loop
    """
    if markdown:
        click.echo(manual_page(), nl=False)
    elif signal:
        width = click.HelpFormatter().width
        title, *sections = signal_text(SIGNALS[SIGNAL_NAMES.index(signal)]).split("\n\n## ")
        click.echo(f"{click.style(signal, bold=True)}: {title}")
        for heading, _, body in (section.partition("\n") for section in sections):
            click.echo(f"\n{click.style(heading, bold=True)}")
            click.echo(click.wrap_text(body, width, "  ", "  ", preserve_paragraphs=True))
    else:
        for kind in SIGNALS:
            click.echo(f"{click.style(kind.name.ljust(20), bold=True)} {signal_summary(kind)}")
