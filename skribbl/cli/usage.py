from datetime import date
from typing import TYPE_CHECKING, Any

import click

from skribbl.cli.options import agent_option, json_option, parse_day
from skribbl.cli.output import Column, cost_cell, print_json, print_notices, print_table, print_wrapped, progress_bar
from skribbl.session.settings import load_config

if TYPE_CHECKING:
    from skribbl.history.usage.totals import Row, Totals

GROUPS = ("day", "week", "month", "project", "model", "agent")
FIGURES = (
    Column("Replies", right=True, drop_order=2),
    Column("Input", right=True),
    Column("Cache read", right=True, drop_order=1),
    Column("Cache write", right=True, drop_order=1),
    Column("Output", right=True),
    Column("Cost", right=True),
)


@click.command()
@click.option("--by", type=click.Choice(GROUPS), default="day", show_default=True)
@click.option("--since", metavar="DATE", callback=parse_day, help="From this local day on: 2026-03-01, or 7d ago.")
@click.option("--until", metavar="DATE", callback=parse_day, help="Up to and including this day.")
@click.option("--loops", is_flag=True, help="Add what was spent in loops. Slower: every session is analysed.")
@agent_option
@json_option
def usage(by: str, since: date | None, until: date | None, loops: bool, agent: str | None, as_json: bool) -> None:
    """Total the tokens and spend of your whole history.

    \b
    Examples:
      skribbl usage                         by local day
      skribbl usage --by week --loops
      skribbl usage --by model --since 7d
      skribbl usage --by project --json
    """
    from skribbl.history.usage.totals import Query, total_usage

    if since and until and until < since:
        raise click.UsageError(f"--until {until} is before --since {since}")
    with progress_bar() as on_progress:
        totals = total_usage(load_config(), Query(by, since, until, agent, loops), on_progress)
    print_notices(totals.troubles)
    if as_json:
        rows = [{by: name or None, **_row_data(row)} for name, row in totals.rows.items()]
        overall = _row_data(totals.overall) | {"unpriced_models": totals.unpriced_models}
        print_json({"by": by, "since": since, "until": until, "rows": rows, "totals": overall})
    elif totals.rows:
        _print_totals(totals, by)
    elif since or until:
        bounds = [f"{word} {day}" for word, day in (("since", since), ("until", until)) if day]
        print_notices([f"no usage {' '.join(bounds)}"])
    else:
        print_notices(["no usage found; `skribbl doctor` shows where skribbl looks"])


def _row_data(row: "Row") -> dict[str, Any]:
    from skribbl.history.usage.totals import tally_data

    data = tally_data(row.tally)
    if row.in_loops:
        data["loops_usd"] = None if row.tally.dollars is None else tally_data(row.in_loops)["cost_usd"]
    return data


def _cells(row: "Row") -> list[str]:
    tally = row.tally
    if tally.is_unknown:
        cells = [f"{tally.replies:,}", "", "", "", "", "unknown"]
    else:
        counts = tally.replies, tally.input, tally.cache_read, tally.cache_write, tally.output
        cells = [*(f"{number:,}" for number in counts), cost_cell(tally.dollars, tally.is_floor)]
    if row.in_loops:
        cells.append(cost_cell(row.in_loops.dollars, row.in_loops.is_floor) if row.in_loops.cost else "")
    return cells


def _print_totals(totals: "Totals", by: str) -> None:
    columns = [Column(by.title(), shrinks=True, keeps_end=by == "project"), *FIGURES]
    if totals.overall.in_loops:
        columns.append(Column("In loops", right=True))
    rows = [[name or "unknown", *_cells(row)] for name, row in [*totals.rows.items(), ("Total", totals.overall)]]
    print_table(columns, rows, total=True)
    remarks = ["Costs are at list price."]
    if totals.unpriced_models:
        remarks.append(f"No price is known for {', '.join(totals.unpriced_models)}: see [prices] in config.toml.")
    if totals.overall.tally.partial or totals.overall.tally.uncounted:
        remarks.append("≥ marks a floor: some replies were not fully counted, or ran on a tier with no list price.")
    click.echo()
    print_wrapped(" ".join(remarks), dim=True)
