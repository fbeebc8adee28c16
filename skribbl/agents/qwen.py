"""Qwen Code: rows like Claude Code's, around messages like Gemini CLI's."""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path

from skribbl.agents import base
from skribbl.agents.common.calls import call_events
from skribbl.agents.common.discovery import header_text, store_in
from skribbl.agents.common.fields import Given, counts_in, integer_in, joined_text, object_in, objects_in, text_in
from skribbl.agents.common.gemini_results import function_result
from skribbl.agents.common.limits import first_not_passed, whole_window
from skribbl.agents.common.recent import PROMPTS_KEPT, remember
from skribbl.agents.common.rows import RowParser, said
from skribbl.agents.common.settings import (
    as_share,
    first_setting,
    folders_named,
    project_then_user,
    read_commented_json,
)
from skribbl.events import About, Compaction, Event, Fill, Inherited, Injected, Prompt, Rewind, Summary, TurnEnd, Usage
from skribbl.projects import same_folder
from skribbl.sources.lines import LineSource
from skribbl.sources.sample import Sample

COMPACTION_SHARE = 0.85
COMPACTION_RESERVE = 33_000
COMPRESSED = 1  # the other statuses are failures
REPLY_COUNTERS = ("promptTokenCount", "cachedContentTokenCount", "candidatesTokenCount", "totalTokenCount")
TELEMETRY_COUNTERS = ("input_token_count", "cached_content_token_count", "output_token_count", "total_token_count")
MACHINE_STARTS = ("<qwen:", "<system-reminder>", "--- Content from referenced files ---")


class QwenParser(RowParser):
    subagent: bool = False  # whose spend is in its parent's file
    place: tuple[str, ...] = ()
    window: int | None = None
    prompts: dict[str, int] = {}  # the line of each prompt, by the row before it
    metered: list[list[int]] = []  # the counts of the last few calls, which a reply may repeat

    def events(self, row: Given, line: int) -> Iterator[Event]:
        place = tuple(text_in(row, name) for name in ("sessionId", "cwd", "gitBranch", "version"))
        if place != self.place and not self.subagent:
            self.place = place
            yield About(place[0], place[1], place[2], version=place[3])
        if not (self.subagent or "forkedFrom" in row):
            yield from self._spend(row)
        parts = objects_in(object_in(row, "message"), "parts")
        match row.get("type"):
            case "user":
                yield from self._user(row, parts, line)
            case "assistant":
                yield from self._reply(row, parts)
            case "tool_result":
                yield from _results(parts, object_in(row, "toolCallResult"))
            case "system":
                yield from self._system(row, object_in(row, "systemPayload"))
            case kind:
                self.count_unknown(kind)
        if "forkedFrom" in row:
            yield Inherited()

    def _spend(self, row: Given) -> Iterator[Usage]:
        """Telemetry comes first, and alone has the calls of subagents and compactions. Not every file has it."""
        call = object_in(row, "systemPayload", "uiEvent")
        if call.get("event.name") == "qwen-code.api_response":
            counts = counts_in(call, *TELEMETRY_COUNTERS)
            self.metered = [*self.metered[-20:], counts]
        elif tokens := object_in(row, "usageMetadata"):
            counts = counts_in(tokens, *REPLY_COUNTERS)
            if counts in self.metered:
                self.metered.remove(counts)
                return
        else:
            return
        prompt, cached, candidates, total = counts
        # Providers differ on whether the candidates hold the thoughts; the total always does.
        yield Usage(
            f"qwen/{row.get('uuid')}",
            text_in(call or row, "model"),
            max(prompt - cached, 0),
            cached,
            output=max(total - prompt, candidates),
            stream=text_in(call, "subagent_id", "subagent_name"),
        )

    def _user(self, row: Given, parts: list[Given], line: int) -> Iterator[Event]:
        queued = row.get("subtype") == "mid_turn_user_message"
        if not queued and (row.get("subtype") or row.get("provenance", "real_user") != "real_user"):
            yield Injected("other", joined_text(parts))
            return
        typed = joined_text([part for part in parts if not text_in(part, "text").lstrip().startswith(MACHINE_STARTS)])
        if text := (text_in(object_in(row, "systemPayload"), "displayText") or typed).strip():
            remember(self.prompts, text_in(row, "parentUuid"), line, PROMPTS_KEPT)
            yield Prompt(text, "queued" if queued else "typed")

    def _reply(self, row: Given, parts: list[Given]) -> Iterator[Event]:
        model, window = text_in(row, "model"), integer_in(row, "contextWindowSize") or self.window
        if model and (model, window) != (self.model, self.window):
            self.model, self.window = model, window
            yield About(model=model, window=window)
        prompt, _, candidates, total = counts_in(object_in(row, "usageMetadata"), *REPLY_COUNTERS)
        if tokens := total or prompt + candidates:
            yield Fill(tokens)
        for part in parts:
            yield from said(text_in(part, "text"), thinking=bool(part.get("thought")))
            if call := object_in(part, "functionCall"):
                batch = text_in(row, "uuid")
                yield from call_events(text_in(call, "id"), text_in(call, "name"), call.get("args"), batch)
        # A subagent's calls are written in rows of their own.
        if not (self.subagent or any("functionCall" in part for part in parts)):
            yield TurnEnd()

    def _system(self, row: Given, payload: Given) -> Iterator[Event]:
        info, call = object_in(payload, "info") or payload, object_in(payload, "uiEvent")
        match row.get("subtype"):
            case "chat_compression" if info.get("compressionStatus", COMPRESSED) == COMPRESSED:
                yield Compaction(integer_in(info, "newTokenCount"))
                texts = (joined_text(message.get("parts")) for message in objects_in(payload, "compressedHistory"))
                if summary := next((text for text in texts if not text.startswith(MACHINE_STARTS)), ""):
                    yield Summary(summary.partition("</state_snapshot>")[0].removeprefix("<state_snapshot>").strip())
            case "rewind" if line := self.prompts.get(text_in(row, "parentUuid")):
                yield Rewind(line)
            case "custom_title":
                yield About(title=text_in(payload, "customTitle"))
            case "ui_telemetry" if call.get("event.name") == "qwen-code.api_error" and "subagent_name" not in call:
                yield TurnEnd(text_in(call, "error_message", "error"))


def _results(parts: list[Given], outcome: Given) -> Iterator[Event]:
    status, code = text_in(outcome, "status"), integer_in(object_in(outcome, "resultDisplay"), "exitCode")
    for answer in filter(None, (object_in(part, "functionResponse") for part in parts)):
        call_id = text_in(answer, "id") or text_in(outcome, "callId")
        yield function_result(call_id, text_in(answer, "name"), status, object_in(answer, "response"), code)


class Qwen(base.Agent):
    name = "qwen"
    title = "Qwen Code"
    wording = base.Wording(resume="qwen --resume {id}", clear="/clear", compact="/compress")
    start_command = ("qwen", "-i", base.PROMPT)

    def roots(self) -> list[Path]:
        usual = base.home_folder("QWEN_HOME", ".qwen")
        named = os.environ.get("QWEN_RUNTIME_DIR")
        return [base.expanded(named), usual] if named else [usual]

    def chosen_roots(self, project: Path) -> list[Path]:
        return folders_named(_settings(str(project)), project, "advanced", "runtimeOutputDir")

    def discover(self, root: Path, folder: Path | None) -> Iterator[base.Listing]:
        projects = store_in(root, "projects")
        for path in projects.glob(f"{project_name(folder) if folder else '*'}/chats/*.jsonl"):
            began_in = header_text(str(path), "cwd") if folder else None  # `a.b` and `a-b` share a name
            if not (folder and began_in) or same_folder(began_in, folder):
                yield from base.list_file(self.name, path, path.stem)

    def recognises(self, sample: Sample) -> bool:
        return any({"uuid", "sessionId"} <= row.keys() and "parts" in object_in(row, "message") for row in sample.rows)

    def parser(self, transcript: base.Transcript) -> QwenParser:
        return QwenParser()

    def parts(self, transcript: base.Transcript) -> list[base.Part]:
        folder = transcript.path.parent.parent / "subagents" / transcript.path.stem
        return super().parts(transcript) + [
            base.Part(path.name, LineSource(path), QwenParser(subagent=True), path.stem.removeprefix("agent-"))
            for path in sorted(folder.glob("agent-*.jsonl"))
        ]

    def limit(self, facts: base.WindowFacts) -> base.Limit | None:
        if facts.window is None or facts.window < 1:
            return None
        chosen = as_share(first_setting(_settings(facts.folder), "context", "autoCompactThreshold"))
        points = [_compaction_point(facts.window, share) for share in (chosen, COMPACTION_SHARE) if share]
        return first_not_passed(facts.peak, *points, whole_window(facts.window))


def _settings(project: str) -> list[Given]:
    user_file = base.home_folder("QWEN_HOME", ".qwen") / "settings.json"
    return [read_commented_json(path) for path in project_then_user(project, ".qwen/settings.json", user_file)]


def _compaction_point(window: int, share: float) -> base.Limit:
    """At a share of the window or with a reserve left, whichever comes first."""
    if 0 < window - COMPACTION_RESERVE < window * share:
        return base.Limit(window - COMPACTION_RESERVE, "the window less Qwen Code's reserve")
    return base.Limit(math.ceil(window * share), f"Qwen Code compresses at {share:.0%} of the window")


def project_name(folder: Path) -> str:
    return re.sub("[^A-Za-z0-9]", "-", os.path.normcase(folder))


AGENT = Qwen()
