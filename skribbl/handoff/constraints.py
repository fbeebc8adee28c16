"""The person's standing rules, and what they decided before the task in hand."""

from collections.abc import Iterator
from itertools import groupby

from skribbl.handoff.items import Item
from skribbl.handoff.wording import quote
from skribbl.state.conversation import StandingRule
from skribbl.state.ledger import Ledger

RULES_PER_LINE = 4
ONE_THOUGHT = 3  # sentences
DECISIONS_SHOWN = 6


def constraint_items(began: int, ledger: Ledger) -> Iterator[Item]:
    """Latest first. The requirements and choices of the task in hand are given with the goal."""
    typed = [standing for standing in ledger.rules if not standing.in_document]
    binding: list[StandingRule] = []
    for _, group in groupby(typed, key=lambda standing: standing.at):
        said = list(group)
        orders = [standing for standing in said if _binds(standing, began)]
        # An order is often half of a thought, so the few choices in the same prompt go with it.
        binding += said if orders and len(said) <= ONE_THOUGHT else orders
    yield from _by_prompt(binding)
    # The orders of an earlier brief may hold still, above all if the task's start was misjudged.
    decisions = [
        one for one in ledger.rules if one.rule.kind == "order" or not (one.in_document or one.rule.may_be_pasted)
    ]
    if earlier := [one for one in decisions if one.at.line < began and one not in binding][-DECISIONS_SHOWN:]:
        lines = tuple(dict.fromkeys(one.at.line for one in earlier))
        quoted = " ".join(quote(one.rule.text, 220) for one in earlier)
        yield Item("decision", "decisions", f"From earlier prompts, and may no longer hold: {quoted}", lines)


def _binds(standing: StandingRule, began: int) -> bool:
    rule = standing.rule
    return rule.for_good or rule.kind == "habit" or (rule.kind == "order" and standing.at.line >= began)


def _by_prompt(rules: list[StandingRule]) -> Iterator[Item]:
    groups = [(line, list(group)) for line, group in groupby(rules, key=lambda one: one.at.line)]
    for line, group in reversed(groups):
        for start in range(0, len(group), RULES_PER_LINE):
            text = " ".join(quote(one.rule.text, 300) for one in group[start : start + RULES_PER_LINE])
            if group[0].from_summary:
                text = f"Only from a compaction summary: {text}"
            yield Item("rule", f"rule {line} {start}", text, (line,))
