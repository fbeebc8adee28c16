"""Holding a model's answer against the transcript. What the transcript does not bear out is dropped, and counted."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from msgspec.structs import replace

from skribbl.audit.answer import Finding, Known, Quote, Statement, View, read_answer
from skribbl.audit.question import Question
from skribbl.parse.prose.claims import CHECK_KINDS, find_claims
from skribbl.parse.prose.own_lines import without_own_lines
from skribbl.parse.prose.quoted_commands import quoted_commands
from skribbl.redact import excerpt
from skribbl.session.audits import Audit, Brief, Episode, Opinion, Passage
from skribbl.session.story.render import compact_lines
from skribbl.signals.base import Evidence
from skribbl.state.clock import Moment
from skribbl.state.steps import Step
from skribbl.text import clip_middle

SHORTEST_QUOTE = 2  # letters; a whole prompt may be "ok"
MOST = 30  # items of one kind
DISPUTED = ("false-claim", "unverified-claim", "ignored-instruction")  # two readers often differ on these
_GAP = re.compile(r"…|\.\.\.")

Given = TypeVar("Given")
Kept = TypeVar("Kept")


class UnfoundedError(Exception):
    """Why one item is dropped."""


def check_answer(question: Question, text: str, model: str, tokens: int = 0, dollars: float | None = None) -> Audit:
    """Raises SkribblError if the text is no answer at all."""
    answer, malformed = read_answer(text)
    checker, dropped = _Checker(question), ["malformed"] * malformed

    def kept(check: Callable[[Given], Kept], items: Iterable[Given | None]) -> tuple[Kept, ...]:
        good = []
        for item in items:
            try:
                if item is not None:
                    good.append(check(item))
            except UnfoundedError as error:
                dropped.append(str(error))
        return tuple(good[:MOST])

    task = next(iter(kept(checker.task, [answer.task])), None)
    brief = Brief(
        task=task,
        summary=_inert(answer.task.text) if task and answer.task else "",
        rules=kept(checker.rule, answer.rules),
        tried=kept(checker.statement, answer.tried),
        known=kept(checker.known, answer.known),
        next_step=next(iter(kept(checker.statement, [answer.next_step])), None),
    )
    episodes, opinions = kept(checker.finding, answer.findings), kept(checker.view, answer.views)
    # An answer given by hand may be to a prompt that was printed before the session grew.
    last = answer.last_line if question.first_line <= answer.last_line < question.last_line else question.last_line
    return Audit(
        question.first_line, last, time.time(), model, episodes, opinions, brief, tuple(dropped), tokens, dollars
    )


class _Checker:
    def __init__(self, question: Question) -> None:
        self._question = question
        self._ran = [_normal(step.text) for step in question.steps if step.kind == "shell"]
        self._steps: dict[int, list[Step]] = defaultdict(list)
        for step in question.steps:
            for line in {step.line, step.last_line}:
                self._steps[line].append(step)
        self._shown: dict[int, str] = defaultdict(str)  # as the model saw it, with counts and folded reads
        for text in compact_lines(question.steps):
            label, _, rest = text.partition(" ")
            self._shown[int(label.removeprefix("L"))] += f" {_normal(rest)}"

    def finding(self, finding: Finding) -> Episode:
        steps = self._cited(finding.quotes)
        question, kinds = self._question, {step.kind for step in steps}
        if not question.first_line <= finding.evident <= question.last_line:
            raise UnfoundedError("a finding outside the lines that were sent")
        if finding.kind == "repeated-correction" and "prompt" not in kinds:
            raise UnfoundedError("a correction that does not quote the user")
        if finding.kind == "ignored-instruction" and kinds.isdisjoint({"prompt", "plan", "instructions"}):
            raise UnfoundedError("an instruction that does not quote the user")
        compactions = [step.line for step in question.steps if step.kind in ("compaction", "summary")]
        if finding.kind == "stale-state" and min(compactions, default=finding.evident) >= finding.evident:
            raise UnfoundedError("stale state with no compaction before it")
        quotes = sorted(finding.quotes, key=lambda quote: quote.line)
        evidence = tuple(Evidence(self._moment(quote.line), _inert(quote.text)) for quote in quotes)
        sure = finding.confidence == "certain" or (finding.confidence == "probable" and finding.kind not in DISPUTED)
        return Episode(
            finding.kind, sure, self._said(finding.what), self._moment(finding.evident), evidence, finding.over
        )

    def view(self, view: View) -> Opinion:
        if not 1 <= view.number <= len(self._question.findings):
            raise UnfoundedError("a view on a finding that does not exist")
        finding = self._question.findings[view.number - 1]
        if view.healthy and finding.signal == "false-claim" and finding.rank:
            raise UnfoundedError("a view that overrules a result")
        return Opinion(finding.id, view.healthy, _inert(view.why))

    def task(self, task: Statement) -> Passage:
        if not task.quotes:
            raise UnfoundedError("no quotation")
        self._said(task.text)
        quote = task.quotes[0]
        return Passage(clip_middle(self._prompt(quote).text, 1000), (quote.line,), (_inert(quote.text),))

    def rule(self, quote: Quote) -> Passage:
        if not _holds(_normal(without_own_lines(self._prompt(quote).text)), quote.text):
            raise UnfoundedError("a rule that does not quote the user")
        return Passage(_inert(quote.text), (quote.line,), (_inert(quote.text),))

    def statement(self, statement: Statement) -> Passage:
        self._cited(statement.quotes)
        quotes = sorted(statement.quotes, key=lambda quote: quote.line)[-3:]
        lines, words = tuple(quote.line for quote in quotes), tuple(_inert(quote.text) for quote in quotes)
        return Passage(self._said(statement.text), lines, words)

    def known(self, known: Known) -> Passage:
        results = [step.result for step in self._cited(known.quotes) if step.result]
        if known.verified and not any(result.verdict == "pass" and result.is_check for result in results):
            raise UnfoundedError("verified with no passing run")
        snapshot = self._question.snapshot
        claims = [claim for claim in find_claims(known.text) if claim.kind in CHECK_KINDS]
        if any(snapshot.ledger.judge(claim, Moment(snapshot.line)).support == "contradicted" for claim in claims):
            raise UnfoundedError("a statement that overrules a result")
        return self.statement(known)

    def _prompt(self, quote: Quote) -> Step:
        for step in self._steps[quote.line]:
            if step.kind == "prompt" and _holds(_normal(f"{step.context} {step.text}"), quote.text):
                return step
        raise UnfoundedError("a task or rule that does not quote the user")

    def _cited(self, quotes: list[Quote]) -> list[Step]:
        if not quotes:
            raise UnfoundedError("no quotation")
        cited = []
        for quote in quotes:
            steps = self._steps[quote.line]
            shown = " ".join(self._shown[line] for step in steps for line in {step.line, step.last_line})
            if not (_holds(shown, quote.text) or any(_holds(_normal(_whole(step)), quote.text) for step in steps)):
                raise UnfoundedError("a quotation that is not on its line")
            cited += steps
        return cited

    def _said(self, text: str) -> str:
        """The model's own sentence. A command in it must be one that ran."""
        for code in quoted_commands(text):
            if not any(_holds(command, code) for command in self._ran):
                raise UnfoundedError("a command that never ran")
        return _inert(text)

    def _moment(self, line: int) -> Moment:
        moments = self._question.moments
        return replace(moments[max((known for known in moments if known <= line), default=min(moments))], line=line)


def _whole(step: Step) -> str:
    changes = " ".join(f"{change.path} {change.old} {change.new}" for change in step.changes)
    return f"{step.text} {step.context} {changes} {step.result.output if step.result else ''}"


def _normal(text: str) -> str:
    """Only letters and digits, since models change quotation marks, spacing and emphasis as they copy."""
    return re.sub(r"[\W_]+", "", text.casefold())


def _holds(normal_text: str, quote: str) -> bool:
    """Whether the quotation's pieces stand in the text, in their order."""
    pieces = [piece for piece in map(_normal, _GAP.split(quote)) if piece]
    position = 0
    for piece in pieces:
        position = normal_text.find(piece, position)
        if position < 0:
            return False
    return sum(map(len, pieces)) >= SHORTEST_QUOTE or (bool(pieces) and pieces[0] == normal_text)


def _inert(text: str) -> str:
    return excerpt(text, 400)
