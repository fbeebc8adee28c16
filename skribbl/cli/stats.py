from collections import defaultdict
from typing import TYPE_CHECKING

import click

from skribbl.cli.options import agent_option, json_option
from skribbl.cli.output import Column, print_json, print_notices, print_table, print_wrapped, progress_bar
from skribbl.session.settings import load_config
from skribbl.text import count, one_line, short_tokens

if TYPE_CHECKING:
    from skribbl.history.stats.by_model import ModelStats
    from skribbl.history.stats.rates import Rate

CHART_WIDTH = 22
FEWEST_CHARTED = 3  # sessions
TITLES = {"slips": "Slips", "repeats": "Repeated calls", "findings": "Findings"}
LEGEND = (
    "Rates are per 100 tool calls of the main agent. Each chart starts at 0: ◆ is the rate, and ━ its 95% interval. "
    "The last two rows are of compacted sessions, before and after their first compaction."
)


@click.command()
@agent_option
@click.option("--intervals", is_flag=True, help="Also chart each rate by fill, with its 95% interval.")
@json_option
def stats(agent: str | None, intervals: bool, as_json: bool) -> None:
    """Say whether your sessions get worse as they fill.

    It suggests a warning line if the data supports one, and never changes your config.

    \b
    Examples:
      skribbl stats
      skribbl stats --intervals
      skribbl stats --agent codex --json
    """
    from skribbl.history.sessions.session_list import SessionList
    from skribbl.history.stats.by_model import history_stats

    session_list = SessionList(load_config(), agent)
    with progress_bar() as on_progress:
        session_list.refresh(on_progress)
    print_notices(session_list.troubles())
    courses = session_list.series()
    models = history_stats(courses)
    if as_json:
        print_json({"sessions": len(courses), "models": models})
        return
    if not models:
        print_notices(["no session has tool calls and a reported fill, so there is nothing to chart"])
        return
    _print_conclusions(models)
    charted = [model for model in models if model.sessions >= FEWEST_CHARTED]
    if not charted:
        print_wrapped(f"A model needs {FEWEST_CHARTED} sessions to be charted.", dim=True)
    elif intervals:
        for model in charted:
            _print_charts(model)
        print_wrapped(LEGEND, dim=True)
    else:
        print_wrapped("--intervals charts slips, repeated calls and findings by fill.", dim=True)


def _print_conclusions(models: list["ModelStats"]) -> None:
    """Suggestions come first. Models with the same conclusion share it."""
    alike = defaultdict(list)
    for model in sorted(models, key=lambda model: not model.suggestion):
        alike[model.conclusion].append(model)
    for conclusion, group in alike.items():
        print_wrapped(conclusion)
        if group[0].suggestion:
            print_wrapped(f"To use it, set warn_at = {group[0].suggestion.warn_at} under [context] in config.toml.")
        print_wrapped("; ".join(map(_heading, group)), "  ", dim=True)
    click.echo()


def _heading(model: "ModelStats") -> str:
    return f"{one_line(model.model)}: {count(model.sessions, 'session')}, {count(model.calls, 'tool call')}"


def _print_charts(model: "ModelStats") -> None:
    click.echo(click.style(_heading(model), bold=True) + "\n")
    rows = {f"{short_tokens(band.from_tokens)}-{short_tokens(band.to_tokens)}": band.rates for band in model.bands}
    rows |= {"before compaction": model.before_compaction, "after compaction": model.after_compaction}
    for measure, title in TITLES.items():
        _print_chart(title, {label: rates[measure] for label, rates in rows.items() if rates[measure].calls})


def _print_chart(title: str, rates: dict[str, "Rate"]) -> None:
    # A row with few calls has a very wide interval, which must not set the scale.
    highest = max(rate.rate or 0 for rate in rates.values())
    top = min(max(rate.high or rate.rate or 0 for rate in rates.values()), 2 * highest or 1) or 1
    columns = (
        Column(title),
        Column("Count", right=True),
        Column("Sessions", right=True, drop_order=3),
        Column("Rate", right=True),
        Column("Interval", right=True, drop_order=2),
        Column(f"0{top * 100:>{CHART_WIDTH - 1}.1f}", drop_order=1),
    )
    print_table(columns, ([label, *_figures(rate), _plot(rate, top)] for label, rate in rates.items()))
    click.echo()


def _figures(rate: "Rate") -> list[str]:
    interval = "" if rate.low is None or rate.high is None else f"{rate.low * 100:.1f}-{rate.high * 100:.1f}"
    return [f"{rate.events:,}/{rate.calls:,}", f"{rate.sessions:,}", f"{(rate.rate or 0) * 100:.1f}", interval]


def _plot(rate: "Rate", top: float) -> str:
    low, middle, high = (round((value or 0) / top * (CHART_WIDTH - 1)) for value in (rate.low, rate.rate, rate.high))
    cells = ["━" if low <= at <= high and rate.high else "·" for at in range(CHART_WIDTH)]
    if high >= CHART_WIDTH:
        cells[-1] = "▸"
    cells[middle] = "◆"
    return "".join(cells)
