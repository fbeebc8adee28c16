"""The section "Tried and failed": what was changed, and what stayed broken."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from skribbl.handoff.budget import Line
from skribbl.handoff.wording import code, file_code, listed, quote, short_name
from skribbl.state.files import Mutation
from skribbl.state.ledger import Ledger

DEAD_END_PROMPTS = 7


class DeadEnd(NamedTuple):
    line: int
    tried: str
    result: str
    still_open: bool


def tried_lines(ledger: Ledger) -> Iterator[Line]:
    ends = {end.tried: end for end in sorted([*_setbacks(ledger), *_failed_attempts(ledger), *_rejected_fixes(ledger)])}
    for age, end in reversed(list(enumerate(reversed(ends.values())))):
        yield Line(f"{end.tried}: {end.result}", (78 if end.still_open else 45) - 5 * age)


def _failed_attempts(ledger: Ledger) -> Iterator[DeadEnd]:
    open_checks = [problem.check for problem in ledger.open_problems if problem.check]
    for problem in ledger.known_problems:
        if (
            problem.state not in ("open", "superseded")
            or problem.set_aside
            or problem.transient
            or problem.origin == "edit"
        ):
            continue
        if problem.state == "superseded" and problem.check not in open_checks:
            continue
        error = short_name(problem)
        for attempt in problem.attempts[1:]:
            what = _changes(attempt.mutations) if attempt.mutations else f"Ran {code(attempt.command, 120)} instead"
            yield DeadEnd(attempt.at.line, what, f"{error} stayed.{_belief(attempt.belief)}", problem.state == "open")


def _setbacks(ledger: Ledger) -> Iterator[DeadEnd]:
    """Where an error stayed, that says it better."""
    told = {
        mutation for problem in ledger.open_problems for attempt in problem.attempts for mutation in attempt.mutations
    }
    for setback in ledger.admitted_setbacks:
        if told.isdisjoint(setback.mutations):
            result = f"the agent then said {quote(setback.words, 160)}"
            yield DeadEnd(setback.at.line, _changes(setback.mutations), result, still_open=True)


def _rejected_fixes(ledger: Ledger) -> Iterator[DeadEnd]:
    """Work after which the person came back with a fault, or said no."""
    report, mutations, account = ledger.open_report, list[Mutation](), ""
    claims = [judged.at.line for judged in ledger.claims if judged.claim.kind == "fixed"]
    for before, after in pairwise(ledger.requests[-DEAD_END_PROMPTS:]):
        if made := [
            mutation
            for mutation in ledger.mutations_since(before.at.line)
            if mutation.path and mutation.at.line < after.at.line
        ]:
            mutations, account = (
                made,
                _belief(before.belief) or f" The agent had said: {quote(before.account, 150)}" * bool(before.account),
            )
        message = after.message
        claimed = any(before.at.line < line < after.at.line for line in claims)
        followed_a_fix = message.again or claimed or before.message.intent == "report"
        persists = message.intent == "report" and followed_a_fix and not message.new_matter
        if mutations and (persists or message.rejects):
            said = message.complaint or (message.text if message.own_words else message.excerpt)
            yield DeadEnd(
                after.at.line, _changes(mutations), f"the user answered {quote(said, 100)}.{account}", bool(report)
            )
        mutations = (
            [] if persists or message.rejects or (message.intent == "task" and after.via == "typed") else mutations
        )


def _changes(mutations: list[Mutation]) -> str:
    if not any(mutation.path for mutation in mutations):
        return f"Ran {listed((code(mutation.gist, 110) for mutation in mutations[-2:]), 220)}"
    gists: dict[str, list[str]] = {}
    for mutation in reversed(mutations):
        if mutation.path:
            gists.setdefault(mutation.path, []).extend([code(mutation.gist, 72)] * bool(mutation.gist))
    parts = (
        file_code(path) + f" ({', '.join(list(dict.fromkeys(found))[:2])})" * bool(found)
        for path, found in gists.items()
    )
    return f"Changed {listed(parts, 240)}"


def _belief(text: str) -> str:
    return f" The agent believed: {quote(text, 170)}" if text else ""
