"""Carrying out a plan: ask, check and store, one part at a time."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import filelock
from msgspec.structs import replace

from skribbl.audit.answer import answer_schema
from skribbl.audit.auditors.base import Deadline, NotSentError, Reply, Stop
from skribbl.audit.budget import Budget
from skribbl.audit.check import check_answer
from skribbl.audit.plan import Cost, Plan, estimate, plan_audit, total
from skribbl.audit.question import Question, next_question
from skribbl.errors import PostponedError, SkribblError, naming_errors
from skribbl.session.audits import Audit, Brief, read_audits, save_audit
from skribbl.session.sidecar import audits_path
from skribbl.storage import make_private_dir
from skribbl.text import count


def run_audit(
    plan: Plan, on_asking: Callable[[str], object], stop: Stop = lambda: False, *, live: bool = False
) -> Iterator[Audit]:
    """Each part, once it is stored. The caller has the user's consent. `on_asking` is told of each call beforehand."""
    path, reached = audits_path(plan.transcript), 0
    with ExitStack() as stack:
        if live:
            stack.enter_context(_alone(path.with_name("live.lock"), "another window is auditing"))
        stack.enter_context(_alone(path.with_suffix(".lock"), "this session is being audited in another window"))
        if path.exists() and not read_audits(plan.transcript):  # the answer would be paid for, and then lost
            raise SkribblError(f"{path}: cannot be read; move it away to audit this session again")
        budget = Budget(plan.transcript, plan.config.audit) if live else None
        while reached < plan.last_line:
            question = next_question(plan.transcript, plan.config, plan.last_line)
            if not question and not plan_audit(plan.transcript, plan.config, plan.last_line):
                return  # another window has done it since the plan was made
            if not question or question.last_line <= reached:  # never pay for the same lines in a loop
                raise SkribblError(f"cannot go on after line {reached}; try another audit.max_tokens")
            audit = _checked(plan, question, _ask(plan, question, budget, on_asking, stop))
            save_audit(plan.transcript, audit)
            yield audit
            reached = question.last_line


def summary(audits: list[Audit]) -> str:
    """`Lines 1 to 80: 2 findings; 1 item dropped by the check; 14k tokens, $0.09.`"""
    found = count(sum(len(audit.episodes) for audit in audits), "finding")
    dropped = count(sum(len(audit.dropped) for audit in audits), "item")
    text = f"Lines {audits[0].first_line} to {audits[-1].last_line}: {found}; {dropped} dropped by the check"
    cost = total([Cost(audit.tokens, audit.dollars) for audit in audits])
    return f"{text}; {cost.text}." if cost.tokens else f"{text}."


def _ask(
    plan: Plan, question: Question, budget: Budget | None, on_asking: Callable[[str], object], stop: Stop
) -> Reply:
    auditor, guess = plan.auditor, estimate(plan.auditor, question.tokens)
    deadline = Deadline(auditor.title, plan.config.audit.timeout_seconds, stop)
    deadline.check()
    if budget:
        budget.reserve(guess, question.snapshot.spend)
    lines = f"lines {question.first_line:,} to {question.last_line:,}"
    if not question.is_last:
        lines += f" of {plan.last_line:,}"
    on_asking(f"{auditor.title} is reading {lines} (about {guess.text})")
    try:
        with naming_errors(auditor.title):
            reply = auditor.ask(question.prompt, answer_schema(), deadline)
    except NotSentError as error:
        reply = Reply(tokens=0, failure=str(error))
    if budget and reply.tokens is not None:
        budget.settle(Cost(reply.tokens, reply.dollars))
    return reply


def _checked(plan: Plan, question: Question, reply: Reply) -> Audit:
    if reply.failure:
        raise SkribblError(reply.failure)
    try:
        audit = check_answer(question, reply.text, plan.auditor.title, reply.tokens or 0, reply.dollars)
    except SkribblError as error:
        raise SkribblError(plan.auditor.failure(str(error))) from None
    if audit.dropped and not (audit.episodes or audit.opinions or audit.brief != Brief()):
        # Stored, it would mark the lines as audited, and no better model could read them.
        raise SkribblError(plan.auditor.failure(f"the check dropped its whole answer ({audit.dropped[0]})"))
    # We know which lines were sent. Believing a model that says fewer would mean paying for the rest again.
    return replace(audit, last_line=question.last_line)


@contextmanager
def _alone(lock_file: Path, if_held: str) -> Iterator[None]:
    lock = filelock.FileLock(lock_file, thread_local=False)
    with naming_errors(lock_file):
        make_private_dir(lock_file.parent)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise PostponedError(if_held) from None
    try:
        yield
    finally:
        lock.release()
