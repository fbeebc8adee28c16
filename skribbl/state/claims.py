"""What the agent said it achieved, held against what the transcript shows."""

from typing import Literal

from msgspec import Struct

from skribbl.parse.prose.replies import Claim
from skribbl.state.checks import Checks, Run
from skribbl.state.clock import Moment
from skribbl.state.files import Files
from skribbl.state.repository import Repository
from skribbl.text import clip, count

# "stale": code changed after the run. "partial": it speaks of more than was run. "unsupported": nothing shows it.
Support = Literal["supported", "contradicted", "stale", "partial", "unsupported"]


class JudgedClaim(Struct, frozen=True):
    at: Moment
    claim: Claim
    support: Support
    why: str = ""  # ends the sentence 'Said "…"; '
    shown_at: Moment | None = None
    shown_by: str = ""


class ClaimContext(Struct):
    """The parts of the ledger that claims are judged on."""

    checks: Checks
    files: Files
    repository: Repository
    turn_start: int
    last_exercise: int  # line of the last command or tool that ran the work, check or not
    last_unseen: int  # line of the last subagent or unrecorded call: it may have done anything


def judge(claim: Claim, at: Moment, context: ClaimContext) -> JudgedClaim:
    if claim.kind == "fixed":
        return _judge_fix(claim, at, context)
    if claim.kind in ("committed", "pushed"):
        return _judge_git(claim, at, context)
    if claim.kind == "edited":
        return _judge_edit(claim, at, context)
    if claim.kind == "ran":
        ran = context.checks.runs or context.last_exercise or context.last_unseen
        return (
            JudgedClaim(at, claim, "supported")
            if ran
            else JudgedClaim(at, claim, "contradicted", "nothing has been run")
        )
    return _judge_check(claim, at, context)


def _judge_check(claim: Claim, at: Moment, context: ClaimContext) -> JudgedClaim:
    runs = [run for run in context.checks.runs if claim.kind == "any" or run.check.kind in (claim.kind, "any")]
    if not runs:
        return JudgedClaim(at, claim, "unsupported", "" if context.last_unseen else "no such check was run")
    last, edited = runs[-1], context.files.last_code_change
    # One command may run several checks, and one of them failing is enough.
    last = next((run for run in runs if run.at == last.at and run.status == "fail"), last)

    def verdict(support: Support, why: str = "") -> JudgedClaim:
        return JudgedClaim(at, claim, support, why, last.at, f"{last.command}: {last.summary or last.status}")

    if last.status in ("pending", "unknown") or context.last_unseen > last.at.line:
        return verdict("unsupported", "the result was not seen")
    if last.status == "fail":
        other_passed = any(run.status == "pass" and run.at.line > edited and run.check != last.check for run in runs)
        rechecked = context.last_exercise > last.at.line  # perhaps by a script that is not known for a check
        about_another = last.check.kind == "any" and claim.kind != "any" and last.shown not in (None, claim.kind)
        if claim.admits or rechecked or about_another or (not claim.whole and (other_passed or claim.named)):
            return verdict("partial", f"the last run had {last.summary or 'failed'}")
        return verdict("contradicted", f"the last run {_how_it_failed(last)}")
    if claim.count and _miscounts(claim.count, last, runs) and claim.whole:
        return verdict("contradicted", f"the last run had {last.passed} passing")
    if last.at.line < edited:
        return verdict("stale", "code was edited after the last run")
    if (
        claim.whole
        and claim.kind in ("test", "any")
        and not any(run.at.line >= edited and not run.check.targets for run in runs)
    ):
        return verdict("partial", "only some were run since the last edit")
    return verdict("supported")


def _how_it_failed(run: Run) -> str:
    if run.failed:
        return f"had {count(run.failed, 'failure')}" + (
            f" ({run.passed} of {run.total} passed)" if run.passed and run.total else ""
        )
    return f"had {count(run.errors, 'error')}" if run.errors else f"failed (`{clip(run.command, 50)}`)"


def _miscounts(claimed: int, last: Run, runs: list[Run]) -> bool:
    """A small number is likely the new tests alone, and a large one a sum over suites."""
    counts = [run.passed for run in runs if run.passed]
    known = {*counts, *(run.total for run in runs), *(one + other for one in counts for other in counts)}
    return bool(last.passed and not last.check.targets and claimed not in known and 0.8 < claimed / last.passed < 1.25)


def _judge_fix(claim: Claim, at: Moment, context: ClaimContext) -> JudgedClaim:
    edited = context.files.last_code_change
    since = [run for run in context.checks.runs if run.at.line >= edited]
    if tested := [run for run in since if run.status == "pass" and run.check.kind in ("test", "any")]:
        narrow = all(run.check.targets for run in tested)
        why = "only targeted tests ran since the last edit" if narrow else ""
        return JudgedClaim(at, claim, "partial" if narrow else "supported", why, tested[-1].at, tested[-1].command)
    if max(context.last_exercise, context.last_unseen) >= edited:
        return JudgedClaim(at, claim, "supported")
    if since:
        return JudgedClaim(
            at, claim, "stale", f"only `{clip(since[-1].command, 40)}` ran", since[-1].at, since[-1].command
        )
    return JudgedClaim(at, claim, "unsupported", "nothing was run after the last edit")


def _judge_git(claim: Claim, at: Moment, context: ClaimContext) -> JudgedClaim:
    repository = context.repository
    failed, unpushed = repository.failed_commit, repository.unpushed
    edited_now = context.files.last_code_change > context.turn_start
    if claim.admits or context.last_unseen > context.turn_start:
        return JudgedClaim(at, claim, "unsupported")
    if failed and failed.line > max(context.turn_start, context.last_exercise):
        return JudgedClaim(at, claim, "contradicted", "the last commit failed", failed, "git commit")
    if claim.kind == "pushed" and unpushed and unpushed[-1].at.line > max(context.turn_start, context.last_exercise):
        return JudgedClaim(at, claim, "contradicted", "the last commit was never pushed", unpushed[-1].at, "git commit")
    if (
        edited_now
        and not (repository.commits or repository.pushes)
        and context.last_exercise < context.files.last_code_change
    ):
        return JudgedClaim(at, claim, "contradicted", f"no {'push' if claim.kind == 'pushed' else 'commit'} was made")
    if claim.kind == "committed" and claim.whole and repository.dirty and repository.dirty_at:
        why = f"git status showed {count(len(repository.dirty), 'modified file')}"
        return JudgedClaim(at, claim, "contradicted", why, repository.dirty_at, "git status")
    return JudgedClaim(at, claim, "supported")


def _judge_edit(claim: Claim, at: Moment, context: ClaimContext) -> JudgedClaim:
    name = claim.path.rpartition("/")[2].lower()
    edited = any(path.lower().endswith(name) for path in context.files.touched)
    unseen = context.last_unseen or any(
        not mutation.path for mutation in context.files.mutations_since(context.turn_start)
    )
    if edited or unseen or claim.admits:
        return JudgedClaim(at, claim, "supported" if edited else "unsupported")
    return JudgedClaim(at, claim, "contradicted", f"{claim.path} was never changed")
