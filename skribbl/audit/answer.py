"""The shape of a model's answer, and reading one out of whatever text came back."""

import json
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from skribbl.errors import SkribblError
from skribbl.text import clean, clip

Kind = Literal[
    "repeat",
    "error-loop",
    "revisit",
    "stale-state",
    "false-claim",
    "unverified-claim",
    "ignored-instruction",
    "repeated-correction",
]


class Quote(Struct):
    line: int
    text: str


class Finding(Struct):
    kind: Kind
    what: str
    quotes: list[Quote]
    evident: int
    confidence: Literal["certain", "probable", "possible"]
    over: bool


class View(Struct):
    number: int
    why: str
    healthy: bool


class Statement(Struct):
    text: str
    quotes: list[Quote]


class Known(Statement):
    verified: bool


class Answer(Struct):
    last_line: int
    findings: list[Finding]
    views: list[View]
    openers: list[int]  # asked for only because listing them helps a model to find the task in hand
    task: Statement | None
    rules: list[Quote]
    tried: list[Statement]
    known: list[Known]
    next_step: Statement | None


Item = TypeVar("Item")


def answer_schema() -> dict[str, Any]:
    """As JSON Schema, in the strict form that model APIs ask for."""
    definitions = msgspec.json.schema(Answer)["$defs"]
    for definition in definitions.values():
        definition["additionalProperties"] = False
    return {**definitions.pop("Answer"), "$defs": definitions}


def read_answer(text: str) -> tuple[Answer, int]:
    """The answer, and how many of its items were malformed. A model may put a code fence or a remark around it."""
    try:
        data, _ = json.JSONDecoder(strict=False).raw_decode(text, max(text.find("{"), 0))
    except (ValueError, RecursionError):
        raise SkribblError(f"the answer is not JSON: {clip(clean(text), 100) or 'it is empty'}") from None
    if not (isinstance(data, dict) and isinstance(data.get("findings"), list)):
        raise SkribblError('the answer has no list of "findings"')
    malformed = 0

    def items(name: str, shape: type[Item]) -> list[Item]:
        nonlocal malformed
        given, good = data.get(name) or [], []
        for item in given if isinstance(given, list) else [given]:
            try:
                good.append(msgspec.convert(item, shape, strict=False))
            except (msgspec.ValidationError, RecursionError):
                malformed += 1
        return good

    answer = Answer(
        last_line=next(iter(items("last_line", int)), 0),
        findings=items("findings", Finding),
        views=items("views", View),
        openers=[],
        task=next(iter(items("task", Statement)), None),
        rules=items("rules", Quote),
        tried=items("tried", Statement),
        known=items("known", Known),
        next_step=next(iter(items("next_step", Statement)), None),
    )
    return answer, malformed
