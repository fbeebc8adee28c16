"""Whether an earlier session of the project solved an error that is open now."""

from pathlib import Path
from typing import NamedTuple

from skribbl.agents.base import Listing
from skribbl.agents.locator import SessionLocator
from skribbl.config import Config
from skribbl.history.index.index import Stop
from skribbl.history.search.index import SearchIndex
from skribbl.history.search.outcomes import is_specific
from skribbl.history.search.records import Outcome
from skribbl.session.snapshot import Snapshot

MAX_CHANGES = 3
MAX_BYTES = 40 << 20  # read for one question, newest session first; `skribbl search` reads the rest


class EarlierFix(NamedTuple):
    listing: Listing
    outcome: Outcome


def open_fingerprints(snapshot: Snapshot) -> tuple[str, ...]:
    """Of the open errors that are specific enough to look up, latest first."""
    problems = snapshot.ledger.pressing_problems
    return tuple(problem.failures[0].key for problem in problems if is_specific(problem))


def earlier_fixes(snapshot: Snapshot, config: Config, stop: Stop) -> dict[str, EarlierFix]:
    """By fingerprint, the latest fix that held in the project's other sessions."""
    listings = SessionLocator(config).of_project(Path(snapshot.project)) if snapshot.project else []
    others = [listing for listing in listings if listing.id != snapshot.session_id]
    if not others:
        return {}
    outcomes = SearchIndex(others, stop=stop, max_bytes=MAX_BYTES).outcomes()
    return {each.key: EarlierFix(listing, each) for listing, each in reversed(outcomes) if is_worth_opening(each)}


def is_worth_opening(outcome: Outcome) -> bool:
    """Among many changes, nothing shows which one helped. An edit that did not hold is no fix."""
    held = not (outcome.edits and outcome.returned_at)
    return outcome.is_specific and held and 0 < len(outcome.fix) <= MAX_CHANGES
