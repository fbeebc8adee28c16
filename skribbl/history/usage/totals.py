"""Spend over the whole history, with each reply counted once however many files repeat it."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any, NamedTuple

from skribbl.agents.base import Listing, Transcript
from skribbl.agents.locator import SessionLocator
from skribbl.config import Config
from skribbl.history.index.index import Index, Progress, Stop
from skribbl.history.usage.charges import CHARGES, PERIOD_MINUTES, Bill
from skribbl.projects import folder_key, project_of
from skribbl.redact import redact
from skribbl.state.spend import Charge, Tally

PERIODS = ("day", "week", "month")


class Query(NamedTuple):
    by: str = "day"  # one of PERIODS, "project", "model" or "agent"
    since: date | None = None
    until: date | None = None
    agent: str | None = None
    loops: bool = False  # also total the replies within loops, for which every session has to be analysed

    def includes(self, day: date | None) -> bool:
        if day is None:
            return not (self.since or self.until)
        return (self.since or date.min) <= day <= (self.until or date.max)


class Row(NamedTuple):
    tally: Tally
    in_loops: Tally | None  # None unless it was asked for


class Totals(NamedTuple):
    rows: dict[str, Row]  # periods in their order; anything else, the most expensive first. "" is unknown
    overall: Row
    unpriced_models: list[str]
    troubles: list[str]


def total_usage(config: Config, query: Query, on_progress: Progress | None = None) -> Totals:
    locator, index = SessionLocator(config, query.agent), Index(CHARGES, Bill, config)
    listings = locator.everywhere()
    index.update(listings, on_progress)
    bills, names = _bills(index, listings), _RowNames(query.by)
    tallies = _tallies(bills, query, names)
    rows = {name: Row(tally, None) for name, tally in tallies.items()}
    overall = Row(Tally.total(tallies.values()), None)
    if query.loops:
        from skribbl.history.usage.loops import LOOPS  # which loads the signals

        loop_index = Index(LOOPS, Bill, config)
        loop_index.update(listings, on_progress)
        in_loops = _tallies(_bills(loop_index, listings), query, names)
        rows = {name: Row(tally, in_loops.get(name, Tally())) for name, tally in tallies.items()}
        overall = Row(overall.tally, Tally.total(in_loops.values()))
    unpriced = {
        model or "unknown model"
        for bill in bills.values()
        for period, model, tally in bill.tallies
        if tally.unpriced and query.includes(_day_of(period))
    }
    troubles = [*locator.trouble_lines(), *index.troubles(listings)]
    return Totals(rows, overall, sorted(map(_redacted, unpriced)), troubles)


class DaySpend(NamedTuple):
    total: Tally
    by_period: list[int]  # nanodollars in each quarter of an hour since midnight


class DayTotals:
    """One day's spend, again and again. Only the sessions that changed on that day are read."""

    def __init__(self, config: Config) -> None:
        self._index = Index(CHARGES, Bill, config)

    def of(self, day: date, listings: Sequence[Listing], stop: Stop) -> DaySpend:
        start, end = (datetime.combine(one, time()).timestamp() for one in (day, day + timedelta(days=1)))
        changed = [listing for listing in listings if listing.modified >= start]
        self._index.update(changed, stop=stop)
        periods = range(int(start) // 60 // PERIOD_MINUTES, int(end) // 60 // PERIOD_MINUTES)
        costs, tallies = dict.fromkeys(periods, 0), []
        for bill in _bills(self._index, changed).values():
            for period, _, tally in bill.tallies:
                if period in costs:
                    costs[period] += tally.cost
                    tallies.append(tally)
        return DaySpend(Tally.total(tallies), list(costs.values()))


def tally_data(tally: Tally) -> dict[str, Any]:
    return {
        "usage": {name: getattr(tally, name) for name in ("input", "cache_read", "cache_write", "output")},
        "cost_usd": None if tally.dollars is None else round(tally.dollars, 6),
        "cost_is_floor": tally.is_floor,
        "replies": tally.replies,
        "unpriced_replies": tally.unpriced,
        "uncounted_replies": tally.uncounted,
    }


def _bills(index: Index[Bill], listings: Sequence[Listing]) -> dict[Transcript, Bill]:
    oldest_first = (listing.transcript for listing in reversed(listings))
    return _without_copies({one: index.summaries[one] for one in oldest_first if one in index.summaries})


def _without_copies(bills: dict[Transcript, Bill]) -> dict[Transcript, Bill]:
    """Of a reply's copies the largest is kept, and of equal ones the first."""
    seen: set[int] = set()
    repeated: set[int] = set()
    for bill in bills.values():
        repeated |= seen.intersection(bill.ids)
        seen.update(bill.ids)
    unpacked = {transcript: bill.replies() for transcript, bill in bills.items() if not repeated.isdisjoint(bill.ids)}
    holders: dict[int, dict[int, Charge]] = {}  # the replies of the session whose copy is kept so far
    for replies in unpacked.values():
        for key in repeated.intersection(replies):
            if key not in holders:
                holders[key] = replies
            elif replies[key].rank > holders[key][key].rank:
                del holders[key][key]
                holders[key] = replies
            else:
                del replies[key]
    return bills | {transcript: Bill.of(bills[transcript].project, kept) for transcript, kept in unpacked.items()}


class _RowNames:
    """Names the row that some replies belong to."""

    def __init__(self, by: str) -> None:
        self._by = by
        self._project_of = cache(project_of)
        self._spellings: dict[str, str] = {}  # agents differ in how they write one folder

    def of(self, day: date | None, folder: str, model: str, agent: str) -> str:
        match self._by:
            case "agent":
                return agent
            case "model":
                return _redacted(model)
            case "project":
                project = self._project_of(folder)
                return _redacted(self._spellings.setdefault(folder_key(project), project))
            case "day" if day:
                return day.isoformat()
            case "week" if day:
                return (day - timedelta(days=day.weekday())).isoformat()
            case "month" if day:
                return f"{day:%Y-%m}"
        return ""


def _tallies(bills: dict[Transcript, Bill], query: Query, names: _RowNames) -> dict[str, Tally]:
    tallies: dict[str, list[Tally]] = defaultdict(list)
    for transcript, bill in bills.items():
        for period, model, tally in bill.tallies:
            day = _day_of(period)
            if query.includes(day):
                tallies[names.of(day, bill.project, model, transcript.agent)].append(tally)
    rows = [(name, Tally.total(tallies[name])) for name in sorted(tallies)]
    if query.by not in PERIODS:
        rows.sort(key=lambda row: -row[1].cost)
    return dict(rows)


def _day_of(period: int) -> date | None:
    return date.fromtimestamp(period * PERIOD_MINUTES * 60) if period else None


@cache
def _redacted(name: str) -> str:
    return redact(name)
