"""What the agent said it achieved, held against what the transcript shows."""

from typing import Literal

from msgspec import Struct

from skribbl.parse.paths import file_name
from skribbl.parse.prose.claims import Claim
from skribbl.state.checks import Checks, Run
from skribbl.state.clock import Moment
from skribbl.state.files import Files
from skribbl.state.repository import Repository
from skribbl.text import clip, count

# "contradicted": the transcript shows otherwise. "doubtful": it probably does. "untested": nothing was run after the
# last edit, or only a build or a linter. "partial": only some tests were. "unknown": there is nothing to go by.
Support = Literal["supported", "contradicted", "doubtful", "untested", "partial", "unknown"]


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
    last_exercise: int  # line of the last command or tool that ran the project's code without being a check
    last_unseen: int  # line of the last subagent or unrecorded call, which may have done anything


def judge(claim: Claim, at: Moment, context: ClaimContext) -> JudgedClaim:
    if claim.kind == "fixed":
        return _judge_fix(claim, at, context)
    if claim.admits:
        return JudgedClaim(at, claim, "unknown")
    if claim.kind in ("committed", "pushed"):
        return _judge_git(claim, at, context)
    if claim.kind == "edited":
        return _judge_edit(claim, at, context)
    if claim.kind == "ran":
        if context.checks.runs or context.last_exercise or context.last_unseen:
            return JudgedClaim(at, claim, "supported")
        return JudgedClaim(at, claim, "contradicted", "nothing has been run")
    return _judge_check(claim, at, context)


def _judge_check(claim: Claim, at: Moment, context: ClaimContext) -> JudgedClaim:
    of_its_kind = [run for run in context.checks.runs if claim.kind == "any" or run.check.kind in (claim.kind, "any")]
    runs = [run for run in of_its_kind if not claim.check or run.check.key == claim.check.key]
    elsewhere = max(context.last_unseen, context.checks.last_possible_result)
    if not runs:
        if claim.kind == "test" and not (context.checks.ever_tested or elsewhere):
            return JudgedClaim(at, claim, "contradicted", "no tests were run in this session")
        return JudgedClaim(at, claim, "unknown", "no such check was seen to run")
    # One command may run several checks, and one of them failing is enough.
    last = next((run for run in runs if run.at == runs[-1].at and run.status == "fail"), runs[-1])

    def judged(support: Support, why: str = "") -> JudgedClaim:
        return JudgedClaim(at, claim, support, why, last.at, f"{last.command}: {last.summary or last.status}")

    if last.status in ("pending", "unknown") or elsewhere > last.at.line:
        return judged("unknown")
    if last.status == "fail":
        support: Support = "contradicted" if _is_about(claim, last, runs, context) else "doubtful"
        return judged(support, f"the last run {_how_it_failed(last)}")
    if last.at.line < context.files.last_code_change:
        return judged("untested", "code was edited after the last run")
    return judged("supported")


def _is_about(claim: Claim, failed: Run, runs: list[Run], context: ClaimContext) -> bool:
    """Whether the claim can only be about this failed run."""
    if failed.expected:
        return False
    if failed.check.kind == "any" and claim.kind != "any" and failed.shown != claim.kind:
        return False  # a task such as `make ci` may have failed at another step
    if claim.count and not claim.whole and claim.count < (failed.passed or 0):
        return False  # probably the new tests alone
    # If other tests passed on the same code, a run that counted no failed test may only have been started wrongly.
    edited = context.files.last_code_change
    others_pass = any(run.status == "pass" and run.at.line >= edited and run.check != failed.check for run in runs)
    return not others_pass or (claim.whole and claim.kind == "test" and bool(failed.failed))


def _how_it_failed(run: Run) -> str:
    if run.failed and run.passed and run.total:
        return f"had {count(run.failed, 'failure')} ({run.passed} of {run.total} passed)"
    if run.failed:
        return f"had {count(run.failed, 'failure')}"
    return f"had {count(run.errors, 'error')}" if run.errors else f"failed (`{clip(run.command, 50)}`)"


def _judge_fix(claim: Claim, at: Moment, context: ClaimContext) -> JudgedClaim:
    edited = context.files.last_code_change
    since = [run for run in context.checks.runs if run.at.line >= edited]
    tested = [run for run in since if run.check.kind in ("test", "any")]
    if tested and all(run.check.targets for run in tested):
        why = "only targeted tests ran since the last edit"
        return JudgedClaim(at, claim, "partial", why, tested[-1].at, tested[-1].command)
    if tested or max(context.last_exercise, context.last_unseen) >= edited:
        return JudgedClaim(at, claim, "supported")
    if since:
        why = f"only `{clip(since[-1].command, 40)}` ran after the last edit"
        return JudgedClaim(at, claim, "untested", why, since[-1].at, since[-1].command)
    return JudgedClaim(at, claim, "untested", "nothing was run after the last edit")


def _judge_git(claim: Claim, at: Moment, context: ClaimContext) -> JudgedClaim:
    repository = context.repository
    if context.last_unseen > context.turn_start:
        return JudgedClaim(at, claim, "unknown")
    # A script may commit or push, so only what came after the last one counts.
    since = max(context.turn_start, context.last_exercise)
    if repository.failed_commit and repository.failed_commit.line > since:
        return JudgedClaim(at, claim, "contradicted", "the last commit failed", repository.failed_commit, "git commit")
    if claim.kind == "pushed" and repository.unpushed and repository.unpushed[-1].at.line > since:
        why = "the last commit was never pushed"
        return JudgedClaim(at, claim, "contradicted", why, repository.unpushed[-1].at, "git commit")
    if context.files.last_code_change > since and not (repository.commits or repository.pushes):
        return JudgedClaim(at, claim, "contradicted", f"no {'push' if claim.kind == 'pushed' else 'commit'} was made")
    if claim.kind == "committed" and claim.whole and repository.dirty:
        why = f"git status showed {count(len(repository.dirty), 'modified file')}"
        return JudgedClaim(at, claim, "doubtful", why, repository.dirty_at, "git status")
    return JudgedClaim(at, claim, "supported")


def _judge_edit(claim: Claim, at: Moment, context: ClaimContext) -> JudgedClaim:
    name = file_name(claim.path)
    if any(path.lower().endswith(name) for path in context.files.touched):
        return JudgedClaim(at, claim, "supported")
    if context.last_unseen or any(not mutation.path for mutation in context.files.mutations):
        return JudgedClaim(at, claim, "unknown")
    return JudgedClaim(at, claim, "contradicted", f"{claim.path} was never changed")
