"""What an audit would send, to whom and at what cost, and whether the user has agreed to that recipient."""

from math import ceil
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from skribbl.agents.base import Transcript
from skribbl.audit.auditors.base import Auditor
from skribbl.audit.auditors.choice import choose_auditor
from skribbl.audit.question import BYTES_PER_TOKEN, INSTRUCTIONS, OTHER_TOKENS, next_question
from skribbl.config import MAX_NUMBER, Config
from skribbl.errors import naming_errors
from skribbl.redact import redact
from skribbl.storage import make_private_dir, state_dir, write_atomic
from skribbl.text import count, hex_digest, money, one_line, short_tokens

ANSWER_TOKENS = 3000  # a guess, with the model's reasoning


class Cost(Struct, frozen=True):
    tokens: int
    dollars: float | None  # None if the model has no price

    @property
    def text(self) -> str:
        tokens = f"{short_tokens(self.tokens)} tokens"
        return tokens if self.dollars is None else f"{tokens}, {money(self.dollars)}"


def total(costs: list[Cost]) -> Cost:
    prices = [cost.dollars for cost in costs if cost.dollars is not None]
    return Cost(sum(cost.tokens for cost in costs), sum(prices) if prices else None)


class Plan(Struct, frozen=True):
    transcript: Transcript
    config: Config
    auditor: Auditor
    first_line: int
    last_line: int
    calls: int  # an estimate, as is the cost
    cost: Cost

    @property
    def terms(self) -> list[tuple[str, str]]:
        """What the user agrees to, each with a label."""
        what = (
            f"Lines {self.first_line:,} to {self.last_line:,} of this session: your prompts, the agent's replies and "
            "commands, and excerpts of code and output. Secrets are redacted as far as they can be recognised."
        )
        price = "no price is known for the model" if self.cost.dollars is None else "at list price"
        return [
            ("Sends", what),
            ("To", redact(one_line(self.auditor.recipient))),
            ("Costs", f"About {self.cost.text} ({price}), in {count(self.calls, 'call')}"),
        ]


def plan_audit(transcript: Transcript, config: Config, at: int | None = None) -> Plan | None:
    """For all that is not yet audited, up to line `at`. None if nothing is. It sends nothing."""
    whole = next_question(transcript, replace(config, audit=replace(config.audit, max_tokens=MAX_NUMBER)), at)
    if not whole:
        return None
    auditor = choose_auditor(config, whole.snapshot)
    instructions = round(INSTRUCTIONS.stat().st_size / BYTES_PER_TOKEN)  # each part repeats them
    story = whole.tokens - instructions
    calls = max(ceil(story / (config.audit.max_tokens - OTHER_TOKENS)), 1)
    cost = estimate(auditor, story + calls * instructions, calls)
    return Plan(transcript, config, auditor, whole.first_line, whole.last_line, calls, cost)


def estimate(auditor: Auditor, prompt_tokens: int, calls: int = 1) -> Cost:
    """The prompt is priced as a cache write, which is how the clients send it."""
    output = calls * ANSWER_TOKENS
    return Cost(prompt_tokens + output, auditor.price(cache_write=prompt_tokens, output=output))


def has_consent(auditor: Auditor) -> bool:
    path = _consent_path(auditor)
    with naming_errors(path):
        return path.exists()


def remember_consent(auditor: Auditor) -> None:
    path = _consent_path(auditor)
    with naming_errors(path):
        make_private_dir(path.parent)
        write_atomic(path, f"{redact(one_line(auditor.recipient))}\n".encode())


def _consent_path(auditor: Auditor) -> Path:
    return state_dir() / "consent" / f"{hex_digest(auditor.recipient)}.txt"
