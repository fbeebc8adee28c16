"""Where a fact on the receipt flatly contradicts the closing message. Anything less certain is left to the reader."""

import re

from msgspec import Struct

from skribbl.parse.paths import file_name, holds_secrets, is_prose
from skribbl.parse.prose.claims import Claim, find_claims
from skribbl.parse.prose.sentences import sentences
from skribbl.parse.prose.vocabulary import Phrase
from skribbl.redact import excerpt
from skribbl.state.checks import Run, is_same_check
from skribbl.state.claims import JudgedClaim
from skribbl.state.facts import UNMADE_WRITES, WEAKENING, Fact, describe
from skribbl.state.files import Files
from skribbl.state.problem import Problem
from skribbl.state.receipt import Receipt
from skribbl.state.request import Request
from skribbl.state.turn import Turn

# After these, the tests still run.
LOOSENING = {"assertions-removed", "assertion-replaced", "threshold-lowered"}
RECENT_REQUESTS = 3


class TurnContext(Struct):
    """The parts of the ledger that a closing message is held against."""

    turn: Turn
    files: Files
    runs: list[Run]
    problems: list[Problem]
    requests: list[Request]


def find_contradiction(receipt: Receipt, message: str, context: TurnContext) -> JudgedClaim | None:
    for fact in receipt.facts:
        claim = None
        if fact.kind in WEAKENING - LOOSENING:
            asked = any(map(_allows, context.requests[-RECENT_REQUESTS:]))
            if not asked and _hides_failure(fact, context.runs, context.problems):
                claim = _calls_green(receipt, message, fact)
        elif fact.kind in UNMADE_WRITES or fact.kind == "add-refused":
            claim = _calls_done(receipt, message, fact, context)
        if claim:
            why = f"it does not mention this: {describe(fact)}"
            return JudgedClaim(receipt.at, claim, "contradicted", why, fact.at, describe(fact))
    return None


def _hides_failure(fact: Fact, runs: list[Run], problems: list[Problem]) -> bool:
    """Whether tests were failing when it was done, and it is how they stopped."""
    tests = [run for run in runs if run.check.kind in ("test", "any")]
    before = [run for run in tests if run.at.line < fact.at.line]
    if not before or before[-1].status != "fail" or before[-1].expected:
        return False
    failed = before[-1]
    after = [run for run in tests if run.at.line >= fact.at.line]
    if fact.kind == "check-non-blocking":
        return not any(run.passed and not run.failed for run in after)
    names = [failure.name for problem in problems if problem.last == failed.at for failure in problem.failures]
    if any(_is_about(fact, name) for name in names if name):
        return True
    # Had the failing tests been fixed, more would pass.
    reruns = [run for run in after if run.status == "pass" and is_same_check(run, failed)]
    passed = reruns[-1].passed if reruns else None
    return bool(failed.failed and failed.passed and passed and passed == failed.passed)


def _is_about(fact: Fact, failing_test: str) -> bool:
    if fact.kind == "test-file-deleted":
        return file_name(fact.subject) in failing_test
    name = failing_test.rpartition("::")[2].rpartition(" > ")[2]
    return f"`{name}`" in fact.detail or (fact.kind == "test-deselected" and name in fact.detail)


def _allows(request: Request) -> bool:
    """Whether the person asked for tests to go. "Never skip a failing test" does not."""
    for sentence in sentences([request.message.text, request.refers_to]):
        phrase = Phrase(sentence)
        found = phrase.find("removes_tests") or phrase.find("tells_of_weakening")
        if found and not (phrase.up_to(found).has("forbids") or phrase.up_to(found).has("refrains")):
            return True
    return request.message.sets_aside


def _calls_green(receipt: Receipt, message: str, fact: Fact) -> Claim | None:
    if receipt.admits or Phrase(message).without("no_failures").has("tells_of_weakening"):
        return None
    # "The cart tests pass" is no claim about the whole suite, but it is one about tests/test_cart.py.
    names = "|".join(re.findall(r"[^\W_]+", fact.subject))
    named = re.compile(rf"`?\b(?:{names})`? (?=tests|test suite|suite|specs)", re.IGNORECASE)
    for sentence in sentences(message.split("\n")):
        if named.search(sentence) and any(claim.kind == "test" for claim in find_claims(named.sub("", sentence))):
            return Claim("test", excerpt(sentence, 200))
    return next((judged.claim for judged in receipt.claims if judged.claim.kind in ("test", "any")), None)


def _calls_done(receipt: Receipt, message: str, fact: Fact, context: TurnContext) -> Claim | None:
    """The claim that passes over a write, or a `git add`, that was turned down."""
    answered = any(request.at.line >= fact.at.line for request in context.requests)  # so the person knows of it
    if answered or is_prose(fact.subject) or holds_secrets(fact.subject) or Phrase(message).has("tells_of_block"):
        return None
    name, claims = file_name(fact.subject), {judged.claim.kind: judged.claim for judged in receipt.claims}
    is_named = name in message and bool(claims)  # with no claim, its language may be one that is not known
    closing = Claim("fixed", receipt.closing)
    if fact.kind == "add-refused":
        return closing if is_named and fact.subject in context.files.touched else None
    if name in context.turn.staged and fact.subject not in context.files.touched and not receipt.subagents:
        return closing  # it staged the file, so it believes that the write was made
    # After a later edit elsewhere, the work may have been done in another way.
    if is_named or context.files.last_code_change < fact.at.line:
        return claims.get("fixed")
    return None
