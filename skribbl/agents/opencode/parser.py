"""OpenCode's records (see `records.py`) as events."""

import re
from collections.abc import Iterable, Iterator

from skribbl import events as ev
from skribbl.agents.base import parse_time
from skribbl.agents.common.calls import call_events, exited, is_foreign, kind_of
from skribbl.agents.common.fields import (
    Given,
    cost_in,
    counts_in,
    integer_in,
    joined_text,
    object_in,
    objects_in,
    text_in,
)
from skribbl.agents.common.rows import RowParser, said

BOOKKEEPING_TYPES = ("system", "model-switched", "agent-switched", "location-switched", "skill")
UNTITLED = ("New session - ", "Child session - ")
SUBAGENT_PREAMBLE = "You are a subagent spawned by another session.\n"
FAILURES: dict[str, ev.ResultStatus] = {
    "The user rejected permission": "refused",
    "The user dismissed this question": "refused",
    "The user has specified a rule": "blocked",
    "Tool execution aborted": "cancelled",
    "Tool execution interrupted": "cancelled",
}
FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: "
_EXIT_LINE = re.compile(r"(?:^|\n)Exited with code -?\d++\Z")


class OpenCodeParser(RowParser):
    began: float = 0  # a fork opens with copies of messages that are older than the session
    reverted_from: str | None = None  # an undone message stays in the database until the next prompt
    reverted: bool = False
    working: bool = False
    fill: int = 0
    compacted_at: dict[str, int] = {}  # by model

    def events(self, row: Given, line: int) -> Iterator[ev.Event]:
        if row.get("type") == "session":
            self.began, self.reverted_from = parse_time(row.get("timestamp")) or 0, row["reverted_from"] or None
            title = "" if row["title"].startswith(UNTITLED) else row["title"]
            yield ev.About(row["id"], row["directory"], title=title, version=row["version"])
            return
        copied = (parse_time(row.get("created")) or self.began) < self.began
        self.reverted = self.reverted or row["message"] == self.reverted_from
        if not copied:
            yield from _spend(row)
        if self.fill and (row.get("reason") == "auto" or any(part["auto"] for part in objects_in(row, "parts"))):
            # The client began a compaction by itself. The fill differs each time, so the highest stands for all.
            self.compacted_at[self.model] = max(self.fill, self.compacted_at.get(self.model, 0))
            yield ev.About(compact_window=self.compacted_at[self.model])
        for event in self._row_events(row):
            if not self.reverted:
                yield event
            elif isinstance(event, ev.Prompt):
                yield from (event, ev.Rewind(line))
        if copied:
            yield ev.Inherited()

    def _row_events(self, row: Given) -> Iterable[ev.Event]:
        match row.get("type"):
            case "user":
                self.working = True
                return _user_text(objects_in(row, "parts"))
            case "text" | "reasoning" as kind:
                return said(text_in(row, "text"), thinking=kind == "reasoning")
            case "call":
                return call_events(row["id"], row["name"], row["input"], _message_name(row))
            case "result":
                return _result(row)
            case "step":
                return self._reply_end(row)
            case "compaction":
                if row.get("status") == "completed":
                    return [ev.Compaction(), ev.Summary(text_in(row, "summary"))]
            case "synthetic":
                return _notice(row)
            case "shell":
                return _user_command(row)
            case "idle":
                return self._stop(ev.Interrupt() if row.get("outcome") == "interrupted" else ev.TurnEnd())
            case "":
                raise ValueError("a message that is not JSON")
            case kind if kind not in BOOKKEEPING_TYPES:
                self.count_unknown(kind)
        return ()

    def _reply_end(self, row: Given) -> Iterator[ev.Event]:
        self.working = True
        yield from self.switch_model(text_in(object_in(row, "model"), "id"))
        if tokens := sum(_counts(row)):
            yield ev.Fill(tokens)
            self.fill = tokens
        error = object_in(row, "error")
        if kind := text_in(error, "name", "type"):
            reason = text_in(object_in(error, "data"), "message") or text_in(error, "message") or kind
            yield from self._stop(ev.Interrupt() if "abort" in kind.lower() else ev.TurnEnd(reason))
        elif row["finish"] not in (None, "tool-calls", "unknown") and not row["called"]:
            yield from self._stop(ev.TurnEnd())

    def _stop(self, event: ev.Event) -> list[ev.Event]:
        was_working, self.working = self.working, False
        return [event] if was_working else []


def _message_name(row: Given) -> str:
    """The id alone will not do: tools that scrub secrets from an export replace some ids, all with one word."""
    return f"{row['message']}/{row['created']}"


def _counts(row: Given) -> tuple[int, int, int, int]:
    """Uncached input, cache reads, cache writes and output. Up to release 1.3, `output` held the reasoning too."""
    tokens = object_in(row, "tokens")
    fresh, output, reasoning, total = counts_in(tokens, "input", "output", "reasoning", "total")
    read, write = counts_in(object_in(tokens, "cache"), "read", "write")
    return fresh, read, write, output if total == fresh + read + write + output else output + reasoning


def _spend(row: Given) -> Iterator[ev.Usage]:
    fresh, read, write, output = counts = _counts(row)
    answered = row.get("type") == "step" and row["finish"] and not row["error"]
    if any(counts) or answered:
        model, cost = text_in(object_in(row, "model"), "id"), cost_in(row, "cost")
        yield ev.Usage(f"opencode/{_message_name(row)}", model, fresh, read, write, output=output, cost=cost)


def _user_text(parts: list[Given]) -> Iterator[ev.Event]:
    shown = [part for part in parts if not part["ignored"]]
    if typed := joined_text([part for part in shown if not part["synthetic"]]).strip():
        # `opencode run` puts quotes around an argument that has spaces.
        quoted = re.fullmatch(r'"((?>(?:[^"\\]++|\\.)*))"', typed, re.DOTALL)
        yield ev.Prompt(quoted[1].replace('\\"', '"') if quoted else typed.removeprefix(SUBAGENT_PREAMBLE))
    if added := joined_text([part for part in shown if part["synthetic"]]):
        yield ev.Injected("other", added)


def _result(row: Given) -> Iterator[ev.Event]:
    output, facts = row["output"], row["facts"]
    result = ev.ToolResult(row["id"], output)
    if row["status"] == "error":
        known = (status for start, status in FAILURES.items() if output.removeprefix("Error: ").startswith(start))
        result.status = next(known, "error")
    elif row["status"] != "completed":
        result.status = "cancelled"
    elif facts.get("status") == "running":
        result.status, result.job = "running", text_in(facts, "shellID", "sessionID")
    elif kind_of(row["name"]) == "shell":
        result = _command_result(row["id"], output, facts)
    elif row["name"] == "invalid":  # stands in for a call that was malformed
        result.status = "error"
    yield result
    before, _, feedback = output.removeprefix("Error: ").partition(FEEDBACK)
    if result.status == "refused" and feedback and not before and not is_foreign(kind_of(row["name"])):
        yield ev.Prompt(feedback, "refusal")
    questions = objects_in(object_in(row, "input"), "questions")
    for asked, answer in zip(questions, facts.get("answers") or (), strict=False):
        if answer:
            yield ev.Prompt(", ".join(answer), "answer", text_in(asked, "question"))


def _command_result(call_id: str, output: str, facts: Given) -> ev.ToolResult:
    result = exited(call_id, _EXIT_LINE.sub("", output).removeprefix("(no output)"), integer_in(facts, "exit"))
    if result.exit_code is None and "User aborted the command" in output[-200:]:
        result.status = "cancelled"
    elif result.exit_code is None and ("exit" in facts or facts.get("timeout") or "timeout" in output[-300:]):
        result.status = "error"  # it was killed
    return result


def _notice(row: Given) -> Iterator[ev.Event]:
    facts, text = object_in(row, "metadata"), text_in(row, "text")
    if job := text_in(facts, "shellID", "sessionID", "jobID"):
        yield ev.JobEnded(job, text.partition('">\n')[2].rpartition("\n</")[0], integer_in(facts, "exit"))
    else:
        yield ev.Injected("other", text)


def _user_command(row: Given) -> Iterator[ev.Event]:
    """A command that the person ran with `!`."""
    yield from call_events(row["message"], "shell", row)
    output = text_in(row, "output") or text_in(object_in(row, "output"), "output")
    yield exited(row["message"], output, integer_in(row, "exit"))
