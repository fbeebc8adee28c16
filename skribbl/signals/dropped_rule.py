from skribbl.events import Summary
from skribbl.parse.prose.sentences import MAX_PROSE, terms
from skribbl.signals.base import Evidence, Signal, Watch, quoted
from skribbl.state.request import Request

KEPT_SHARE = 0.5
MAX_SUMMARY = 100_000


class DroppedRule(Signal):
    """A rule of yours is missing from a compaction summary. Only ever a note.

    ## What it is
    Less than half of the key words of a firm rule that you typed occur in the summary.

    It clears with your next prompt.

    ## Why it matters
    After a compaction the agent knows only what the summary kept, and it cannot follow a rule that it does not know.

    ## When it is wrong
    The summary puts the rule in other words, or the rule was for a task that is over.
    """

    name = "dropped-rule"
    advice = "Say the rule again. With `skribbl setup`, rules are given back after each compaction."

    episode: int = 0

    def on_summary(self, summary: Summary, watch: Watch) -> None:
        watch.clear(self.episode)
        text = summary.text[:MAX_SUMMARY]
        kept = {term for start in range(0, len(text), MAX_PROSE) for term in terms(text[start : start + MAX_PROSE])}
        dropped = [
            standing
            for standing in watch.ledger.rules
            if standing.rule.kind == "order" and not (standing.from_summary or standing.in_document)
            if len((words := terms(standing.rule.text)) & kept) < KEPT_SHARE * len(words)
        ]
        if kept and dropped:
            self.episode = watch.now.line
            more = f" and {len(dropped) - 1} more" if dropped[1:] else ""
            evidence = [
                *(Evidence(standing.at, standing.rule.text) for standing in dropped),
                Evidence(watch.now, "the summary"),
            ]
            watch.flag(
                self.episode,
                "note",
                f"The summary leaves out your rule {quoted(dropped[-1].rule.text)}{more}",
                evidence,
            )

    def on_request(self, request: Request, watch: Watch) -> None:
        watch.clear(self.episode)
