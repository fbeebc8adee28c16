from datetime import date
from typing import TYPE_CHECKING

import click

from skribbl.cli.options import agent_option, json_option, parse_day
from skribbl.cli.output import Column, cost_cell, print_json, print_notices, print_table, print_wrapped, progress_bar
from skribbl.session.settings import load_config

if TYPE_CHECKING:
    from skribbl.history.usage.totals import Totals

FIGURES = (
    Column("Replies", right=True, drop_order=2),
    Column("Input", right=True),
    Column("Cache read", right=True, drop_order=1),
    Column("Cache write", right=True, drop_order=1),
    Column("Output", right=True),
    Column("Cost", right=True),
)


@click.command()
@click.option("--by", type=click.Choice(["day", "project", "model", "agent"]), default="day", show_default=True)
@click.option("--since", metavar="DATE", callback=parse_day, help="From this local day on: 2026-03-01, or 7d ago.")
@agent_option
@json_option
def usage(by: str, since: date | None, agent: str | None, as_json: bool) -> None:
    """Total the tokens and spend of your whole history.

    \b
    Examples:
      skribbl usage                         by local day
      skribbl usage --by model --since 7d
      skribbl usage --by project --json
    """
    from skribbl.history.usage.totals import tally_data, total_usage

    with progress_bar() as on_progress:
        totals = total_usage(load_config(), by, since, agent, on_progress)
    print_notices(totals.troubles)
    if as_json:
        rows = [{by: name or None, **tally_data(tally)} for name, tally in totals.rows.items()]
        overall = tally_data(totals.overall) | {"unpriced_models": totals.unpriced_models}
        print_json({"by": by, "since": since, "rows": rows, "totals": overall})
    elif totals.rows:
        _print_totals(totals, by)
    elif since:
        print_notices([f"no usage since {since}"])
    else:
        print_notices(["no usage found; `skribbl doctor` shows where skribbl looks"])


def _print_totals(totals: "Totals", by: str) -> None:
    rows = []
    for name, tally in [*totals.rows.items(), ("Total", totals.overall)]:
        counts = tally.replies, tally.input, tally.cache_read, tally.cache_write, tally.output
        if tally.is_unknown:
            cells = [f"{tally.replies:,}", "", "", "", "", "unknown"]
        else:
            cells = [*(f"{number:,}" for number in counts), cost_cell(tally.dollars, tally.is_floor)]
        rows.append([name or "unknown", *cells])
    print_table([Column(by.title(), shrinks=True, keeps_end=by == "project"), *FIGURES], rows, total=True)
    remarks = ["Costs are at list price."]
    if totals.unpriced_models:
        remarks.append(f"No price is known for {', '.join(totals.unpriced_models)}: see [prices] in config.toml.")
    if totals.overall.partial or totals.overall.uncounted:
        remarks.append("≥ marks a floor: some replies were not fully counted, or ran on a tier with no list price.")
    click.echo()
    print_wrapped(" ".join(remarks), dim=True)
