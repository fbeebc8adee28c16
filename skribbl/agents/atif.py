"""ATIF, the trajectory format of Harbor, into which the runs of benchmark and home-made agents are converted."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from skribbl.agents.base import Agent, Listing, Part, Transcript, list_file
from skribbl.agents.common.calls import call_events, kind_of
from skribbl.agents.common.discovery import header_text
from skribbl.agents.common.fields import (
    Given,
    cost_in,
    counts_in,
    given_in,
    integer_in,
    joined_text,
    object_in,
    objects_in,
    text_in,
)
from skribbl.agents.common.rows import RowParser, said
from skribbl.events import MAIN, About, Compaction, Event, Fill, Injected, Prompt, Summary, ToolResult, TurnEnd, Usage
from skribbl.sources.documents import ReloadingSource, read_document
from skribbl.sources.sample import Sample
from skribbl.text import digest

# The format has no field for an exit code, so it is looked for in the output, in each converted agent's wording.
_EXIT_CODE = re.compile(
    r"^(?:<returncode>|\[exit_code\] |\[?(?:Command (?:finished|failed|exited)|Process exited) with (?:exit )?code:? "
    r"|Exit [Cc]ode:? )(-?\d{1,10})(?:</returncode>|\.?\]?)$\n?",
    re.MULTILINE,
)
_WALL_TIME = re.compile(r"\A(?>(?:(?:Chunk ID|Wall time|Original token count): .*+\n)+)Output:\n")
ERROR_FLAGS = ("is_error", "tool_result_is_error")


class AtifParser(RowParser):
    """Reads a trajectory's header, and then its steps, each with the `stream` that it belongs to."""

    session_id: str = ""

    def events(self, row: Given, line: int) -> Iterator[Event]:
        for event in self._step(row) if "source" in row else self._header(row):
            event.stream = text_in(row, "stream")
            yield event

    def _header(self, row: Given) -> Iterator[Event]:
        agent, extra = object_in(row, "agent"), object_in(row, "agent", "extra")
        self.session_id, self.model = text_in(row, "session_id"), text_in(agent, "model_name")
        folder = text_in(extra, "cwd") or next(iter(extra.get("cwds") or ()), "")
        yield About(self.session_id, folder, model=self.model, version=text_in(agent, "version"))

    def _step(self, step: Given) -> Iterator[Event]:
        text, results = joined_text(step.get("message")), objects_in(object_in(step, "observation"), "results")
        if management := object_in(step, "extra", "context_management"):
            if management.get("type") != "injection":
                yield Compaction()
                yield Summary("\n".join(joined_text(result.get("content")) for result in results).strip() or text)
            yield from self._spend(step)
        elif step["source"] == "agent":
            yield from self._reply(step, text, results)
        elif step["source"] not in ("user", "system"):
            self.count_unknown(step["source"])
        else:
            yield from self._spend(step)
            if text.strip():
                yield Prompt(text.strip()) if step["source"] == "user" else Injected("other", text)

    def _reply(self, step: Given, text: str, results: list[Given]) -> Iterator[Event]:
        yield from self.switch_model(text_in(step, "model_name"))
        for usage in self._spend(step):
            yield usage
            if usage.prompt and (integer_in(step, "llm_call_count") or 1) == 1:  # else it is a sum over several calls
                yield Fill(usage.prompt)
        yield from said(text_in(step, "reasoning_content"), thinking=True)
        yield from said(text)
        calls, batch = objects_in(step, "tool_calls"), str(step.get("step_id"))
        unclaimed = [result for result in results if not result.get("source_call_id")]
        for index, call in enumerate(calls):
            call_id, name = f"{batch}/{index}", text_in(call, "function_name")
            yield from call_events(call_id, name, call.get("arguments"), batch)
            own = [result for result in results if result.get("source_call_id", "") == call.get("tool_call_id")]
            if len(unclaimed) == len(calls):
                own = own or [unclaimed[index]]
            elif index == len(calls) - 1:  # one screen may show what all of the calls printed
                own = own or unclaimed
            yield _result(call_id, name, own, object_in(step, "extra") if len(calls) == 1 else {})
        if not (calls or results) and text:
            yield TurnEnd()

    def _spend(self, step: Given) -> Iterator[Usage]:
        metrics = object_in(step, "metrics")
        prompt, cached, output = counts = counts_in(metrics, "prompt_tokens", "cached_tokens", "completion_tokens")
        (written,) = counts_in(object_in(metrics, "extra"), "cache_creation_input_tokens")
        answered = step["source"] == "agent" and "prompt_tokens" in metrics and step.get("llm_call_count") != 0
        if any(counts) or answered:
            # The prompt should include what was cached, but some converters leave that out.
            fresh = prompt - cached - written if prompt >= cached + written else prompt
            name = f"atif/{self.session_id}/{digest(msgspec.json.encode({**step, 'stream': ''}))}"
            yield Usage(name, self.model, fresh, cached, written, output=output, cost=cost_in(metrics, "cost_usd"))


def _result(call_id: str, tool: str, results: list[Given], step_extra: Given) -> ToolResult:
    if not results:
        return ToolResult(call_id, status="unrecorded")
    text = "\n".join(joined_text(result.get("content")) for result in results)
    extra, code = {**step_extra, **object_in(results[-1], "extra")}, None
    if kind_of(tool) == "shell":
        text, code = _command_output(text)
        if code is None:
            code = integer_in(extra, "exit_code")
    return ToolResult(call_id, text, "error" if code or any(map(extra.get, ERROR_FLAGS)) else "ok", code)


def _command_output(text: str) -> tuple[str, int | None]:
    fields = given_in(text)
    for code in (integer_in(fields, "returncode"), integer_in(object_in(fields, "metadata") or fields, "exit_code")):
        if code is not None:
            return text_in(fields, "output", "stdout") or text, code
    if mentions := list(_EXIT_CODE.finditer(text)):
        found = mentions[0 if mentions[0].start() == 0 or text.startswith("Chunk ID") else -1]  # header or trailer
        return _WALL_TIME.sub("", text[: found.start()] + text[found.end() :]).rstrip("\n"), int(found[1])
    return text, None


def _records(path: Path) -> list[bytes] | None:
    trajectory = read_document(path)
    return None if trajectory is None else list(map(msgspec.json.encode, _rows(trajectory, "", path.parent, {path})))


def _rows(trajectory: Given, stream: str, folder: Path, opened: set[Path]) -> Iterator[Given]:
    """A trajectory, those that continue it, and then those of its subagents."""
    yield {"session_id": trajectory.get("session_id"), "agent": trajectory.get("agent"), "stream": stream}
    steps = [step for step in objects_in(trajectory, "steps") if not step.get("is_copied_context")]
    for step in steps:
        sidechain = "sidechain" if object_in(step, "extra").get("is_sidechain") else ""
        yield {"source": None, **step, "stream": stream or sidechain}
    if not any(step.get("metrics") for step in steps) and (totals := object_in(trajectory, "final_metrics")):
        metrics = {name.removeprefix("total_"): value for name, value in totals.items()}
        yield {"source": "system", "metrics": metrics, "stream": stream}
    for sequel in _referenced(folder, text_in(trajectory, "continued_trajectory_ref"), opened):
        yield from _rows(sequel, stream, folder, opened)
    children = objects_in(trajectory, "subagent_trajectories")
    for step in steps:
        for result in objects_in(object_in(step, "observation"), "results"):
            for reference in objects_in(result, "subagent_trajectory_ref"):
                children += _referenced(folder, text_in(reference, "trajectory_path"), opened)
    for number, child in enumerate(children, 1):
        name = text_in(child, "trajectory_id", "session_id") or f"{stream or 'subagent'}-{number}"
        yield from _rows(child, name, folder, opened)


def _referenced(folder: Path, reference: str, opened: set[Path]) -> list[Given]:
    """The trajectory that another refers to. A reference is untrusted, so only the same folder is looked in."""
    path = folder / Path(reference).name
    with suppress(OSError, ValueError):
        if path not in opened and path.name.startswith("trajectory") and path.is_file():
            opened.add(path)
            if document := read_document(path):
                return [document]
    return []


class Atif(Agent):
    name = "atif"
    title = "ATIF"
    gaps = "ATIF has no field for exit codes or the window: a failure is known only from what a command printed."

    def roots(self) -> list[Path]:
        return []

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        """Trials run in containers, so they belong to no folder here."""
        if folder is not None:
            return
        for path in root.rglob("trajectory.json"):
            yield from list_file(self.name, path, header_text(str(path), "session_id") or path.parent.parent.name)

    def recognises(self, sample: Sample) -> bool:
        version = text_in(sample.document, "schema_version")
        return version.startswith("ATIF") and not re.match(r"ATIF-v?[2-9]", version)

    def parser(self, transcript: Transcript) -> AtifParser:
        return AtifParser()

    def parts(self, transcript: Transcript) -> list[Part]:
        return [Part(MAIN, ReloadingSource(transcript.path, partial(_records, transcript.path)), AtifParser())]


AGENT = Atif()
