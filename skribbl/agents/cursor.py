"""Cursor, whose transcripts hold only messages and tool calls."""

import re
from collections.abc import Iterator
from pathlib import Path

from skribbl.agents.base import PROMPT, Agent, Listing, Part, Transcript, Wording, list_file
from skribbl.agents.common.calls import FOLDER_FIELDS, PATH_FIELDS, call_events
from skribbl.agents.common.discovery import folder_above, store_in
from skribbl.agents.common.fields import Given, joined_text, object_in, objects_in, text_in
from skribbl.agents.common.rows import RowParser, said
from skribbl.events import About, Event, Injected, Interrupt, Prompt, ToolResult, TurnEnd
from skribbl.sources.lines import LineSource
from skribbl.sources.sample import Sample

TRANSCRIPTS = "agent-transcripts"


class CursorParser(RowParser):
    session_id: str = ""  # cleared once it is emitted
    project: str = ""  # the name of the project's folder of transcripts, until the project itself is found

    def events(self, row: Given, line: int) -> Iterator[Event]:
        if self.session_id:
            yield About(self.session_id)
            self.session_id = ""
        message = object_in(row, "message")
        match text_in(row, "role", "type"):
            case "user":
                yield from self._user(joined_text(message.get("content")).strip())
            case "assistant":
                for index, block in enumerate(objects_in(message, "content")):
                    yield from self._block(block, f"{line}/{index}", str(line))
            case "turn_ended":
                yield Interrupt() if row.get("status") == "aborted" else TurnEnd(text_in(row, "error"))
            case kind:
                self.count_unknown(kind or "(no type)")

    def _user(self, text: str) -> Iterator[Event]:
        if "<user_query>" in text:
            text = text.partition("<user_query>")[2].rsplit("</user_query>", 1)[0].strip()
        elif text.startswith("<") and text.endswith(">"):
            yield Injected("other", text)
            return
        if text:
            yield Prompt(text)

    def _block(self, block: Given, call_id: str, batch: str) -> Iterator[Event]:
        if block.get("type") != "tool_use":
            text = text_in(block, "text", "thinking").replace("[REDACTED]", "")  # which stands for reasoning
            yield from said(text.strip(), thinking="thinking" in block)
            return
        path = text_in(object_in(block, "input"), *FOLDER_FIELDS, *PATH_FIELDS, "target_directory")
        if self.project and (folder := folder_above(path, lambda above: project_name(above) == self.project)):
            self.project = ""
            yield About(folder=folder)
        yield from call_events(call_id, text_in(block, "name"), block.get("input"), batch)
        yield ToolResult(call_id, status="unrecorded")


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    wording = Wording(resume="agent --resume {id}")
    start_command = ("cursor-agent", PROMPT)
    gaps = (
        "Cursor records no tool results, tokens, model or times. Repeated calls can be seen; "
        "failures, spend and the true size of the context cannot."
    )

    def roots(self) -> list[Path]:
        return [Path.home() / ".cursor"]

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        projects = store_in(root, "projects")
        # Reports differ on whether dashes at the start, or in a row, are kept.
        plain = re.sub("[^A-Za-z0-9]", "-", str(folder))
        for name in {project_name(str(folder)), plain, plain.lstrip("-")} if folder else {"*"}:
            for entry in projects.glob(f"{name}/{TRANSCRIPTS}/*"):
                path = entry if entry.suffix == ".jsonl" else entry / f"{entry.name}.jsonl"
                yield from list_file(self.name, path, path.stem)

    def recognises(self, sample: Sample) -> bool:
        return any(
            row.get("role") in ("user", "assistant") and "type" not in row and "content" in object_in(row, "message")
            for row in sample.rows
        )

    def parser(self, transcript: Transcript) -> CursorParser:
        project = next((above.parent.name for above in transcript.path.parents if above.name == TRANSCRIPTS), "")
        return CursorParser(session_id=transcript.path.stem, project=project_name(project))

    def parts(self, transcript: Transcript) -> list[Part]:
        path = transcript.path
        children = path.parent.glob("subagents/*.jsonl") if path.parent.name == path.stem else ()
        return super().parts(transcript) + [
            Part(child.name, LineSource(child), CursorParser(), child.stem) for child in sorted(children)
        ]


def project_name(folder: str) -> str:
    return re.sub("[^A-Za-z0-9]+", "-", folder).strip("-")


AGENT = Cursor()
