"""Gemini CLI: sessions as JSONL or, before release 0.39, as one document."""

import os
from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import field

from skribbl import events as ev
from skribbl.agents import base
from skribbl.agents.common.calls import PATH_FIELDS, call_events, kind_of
from skribbl.agents.common.discovery import folder_above, header_text, kept_once_found, store_in
from skribbl.agents.common.fields import Given, counts_in, given_in, joined_text, object_in, objects_in, text_in
from skribbl.agents.common.gemini_results import function_result
from skribbl.agents.common.limits import first_not_passed, whole_window
from skribbl.agents.common.rows import RowParser, said
from skribbl.agents.common.settings import as_share, first_setting, project_then_user, read_commented_json
from skribbl.packed import PackedTable
from skribbl.projects import same_folder
from skribbl.sources.documents import ReloadingSource, read_document
from skribbl.sources.lines import LineSource
from skribbl.sources.repair import parse_object
from skribbl.sources.sample import Sample
from skribbl.text import digest

FINAL_STATUSES = ("success", "error", "cancelled")
MACHINE_STARTS = (
    "<session_context>",
    "<hook_context>",
    "System: ",
    "This is the Gemini CLI.",
    "Here is the user's editor",
)
REFERENCED_FILES = "--- Content from referenced files ---"
WINDOW = 1_048_576
GEMMA_WINDOW = 256_000
COMPRESSION_THRESHOLD = 0.5


class GeminiParser(RowParser):
    """A message is written again, whole, each time something is added to it."""

    folder: str = ""
    whole_messages: bool = False  # in a single document, each message comes once and complete
    project_hash: str = ""
    lines: dict[int, int] = {}  # the first line of each message, by a digest of its id
    seen: PackedTable = field(default_factory=PackedTable)  # the texts, counts, calls and results already emitted
    replaying: bool = False  # after a summary, the messages that it keeps are written again under new ids

    def events(self, row: Given, line: int) -> Iterator[ev.Event]:
        if "type" in row:
            yield from self._message(row, line)
        elif "sessionId" in row:
            self.project_hash = text_in(row, "projectHash")
            title, started = text_in(row, "summary"), base.parse_time(row.get("startTime"))
            yield ev.About(text_in(row, "sessionId"), self.folder, title=title, time=started)
        elif "$rewindTo" in row:
            if first := self.lines.get(digest(text_in(row, "$rewindTo"))):
                yield ev.Rewind(first)
        elif "$set" in row or "$patch" in row:
            for message in objects_in(object_in(row, "$set"), "messages"):
                for event in self._message(message, line):
                    event.time = event.time or base.parse_time(message.get("timestamp"))
                    yield event
            self.replaying = False
            if title := text_in(object_in(row, "$set"), "summary"):
                yield ev.About(title=title)
        else:
            self.count_unknown(next(iter(row), "(no type)"))

    def _message(self, message: Given, line: int) -> Iterator[ev.Event]:
        name, kind = text_in(message, "id") or str(line), message.get("type")
        self.lines.setdefault(digest(name), line)
        if kind == "gemini":
            yield from self._reply(name, message)
        elif kind not in ("user", "info", "warning", "error"):
            self.count_unknown(kind)
        elif self._is_new(name):
            text = joined_text(message.get("content")).strip()
            if kind == "user":
                yield from self._user(text, joined_text(message.get("displayContent")))
            elif text.startswith(("Request cancelled", "User cancelled the request")):
                yield ev.Interrupt()
            elif text.startswith("[API Error"):
                yield ev.TurnEnd(text)

    def _user(self, text: str, displayed: str) -> Iterator[ev.Event]:
        if "<state_snapshot>" in text and "</state_snapshot>" in text[-40:]:
            self.replaying = True
            yield ev.Compaction()
            yield ev.Summary(text.partition("<state_snapshot>")[2].rpartition("</state_")[0].strip())
        elif text.startswith(MACHINE_STARTS):
            yield ev.Injected("other", text)
        elif text and not self.replaying:
            typed = displayed or text.partition(REFERENCED_FILES)[0].partition("<hook_context>")[0]
            yield ev.Prompt(typed.strip() or text, "command" if displayed.startswith("/") else "typed")

    def _reply(self, name: str, message: Given) -> Iterator[ev.Event]:
        model, calls = text_in(message, "model"), objects_in(message, "toolCalls")
        if isinstance(message.get("content"), list) and not (model or calls or message.get("tokens")):
            return  # history that the client wrote again, or a reply that the client made up
        self.replaying = False
        yield from self.switch_model(model)
        tokens = object_in(message, "tokens")
        prompt, cached, output, thoughts, tool = counts_in(tokens, "input", "cached", "output", "thoughts", "tool")
        if tokens and self._is_new(f"{name}/tokens/{prompt}/{output}"):
            fresh = max(prompt - cached, 0) + tool
            yield ev.Usage(f"gemini/{name}", self.model, fresh, cached, output=output + thoughts)
            if prompt:
                yield ev.Fill(prompt)
        content = message.get("content")
        text_parts = [part for part in objects_in(message, "content") if not part.get("thought")]
        text = content if isinstance(content, str) else joined_text(text_parts)
        if self._is_new(name):
            for thought in objects_in(message, "thoughts"):
                yield from said(f"{text_in(thought, 'subject')}\n{text_in(thought, 'description')}", thinking=True)
            yield from said(text)
            # In JSONL a reply is written before its calls are, so nothing tells that it is the turn's last.
            if self.whole_messages and text.strip() and not calls:
                yield ev.TurnEnd()
        for index, call in enumerate(calls):
            yield from self._call(f"{name}/{index}", call, name)
        if calls and all(call.get("status") == "cancelled" for call in calls) and self._is_new(f"{name}/cancelled"):
            yield ev.TurnEnd()

    def _call(self, call_id: str, call: Given, batch: str) -> Iterator[ev.Event]:
        tool, given, status = text_in(call, "name"), object_in(call, "args"), text_in(call, "status")
        path = text_in(given, *PATH_FIELDS, "dir_path")
        if self._is_new(call_id):
            yield from self._find_folder(path, path)
            yield from call_events(call_id, tool, given, batch)
        if status in FINAL_STATUSES and self._is_new(f"{call_id}/result"):
            yield from self._find_folder(text_in(object_in(call, "resultDisplay"), "filePath"), path)
            responses = (object_in(part, "functionResponse", "response") for part in objects_in(call, "result"))
            result = function_result(call_id, tool, status, next(filter(None, responses), {}))
            result.time = base.parse_time(call.get("timestamp"))
            yield result
            answers = object_in(given_in(result.output), "answers") if kind_of(tool) == "ask" else {}
            for index, asked in enumerate(objects_in(given, "questions")):
                if answer := text_in(answers, str(index)):
                    yield ev.Prompt(answer, "answer", text_in(asked, "question"))

    def _find_folder(self, path: str, as_given: str) -> Iterator[ev.About]:
        """The project is what has the header's hash, or what the client put before a relative path."""

        def is_project(above: str) -> bool:
            return f"{above}/{as_given}" == path or project_hash(above) == self.project_hash

        if not self.folder and (folder := folder_above(path, is_project)):
            self.folder = folder
            yield ev.About(folder=folder)

    def _is_new(self, name: str) -> bool:
        return self.seen.swap(name) is None


def project_hash(folder: str) -> str:
    return sha256(folder.encode("utf-8", "replace")).hexdigest()


class Gemini(base.Agent):
    name = "gemini"
    title = "Gemini CLI"
    wording = base.Wording(resume="gemini --resume {id}", clear="/clear", compact="/compress")
    start_command = ("gemini", "-i", base.PROMPT)

    def roots(self) -> list[Path]:
        home = base.home_folder("GEMINI_CLI_HOME", "")
        return [home / ".gemini", home / ".cache" / ".gemini"]  # the second is for the macOS sandbox

    def discover(self, root: Path, folder: Path | None) -> Iterator[base.Listing]:
        projects = store_in(root, "tmp")
        hashed = project_hash(str(folder))
        for project in list(os.scandir(projects)):
            if folder is None or project.name == hashed or same_folder(_folder_of(project.path), folder):
                paths = set(Path(project).glob("chats/session-*.json*"))
                for path in paths:
                    # Resuming a document converts it, and leaves it in place.
                    if path.suffix == ".jsonl" or (path.suffix == ".json" and path.with_suffix(".jsonl") not in paths):
                        yield from base.list_file(self.name, path, header_text(str(path), "sessionId") or path.stem)

    def recognises(self, sample: Sample) -> bool:
        header = sample.document or next(iter(sample.rows), {})
        return "sessionId" in header and ("projectHash" in header or {"startTime", "messages"} <= header.keys())

    def parser(self, transcript: base.Transcript) -> GeminiParser:
        return GeminiParser(folder=_folder_of(str(transcript.path.parent.parent)) or "")

    def parts(self, transcript: base.Transcript) -> list[base.Part]:
        path, parser = transcript.path, self.parser(transcript)
        if _is_document(path):
            parser.whole_messages = True
            return [base.Part(ev.MAIN, ReloadingSource(path, partial(_document_records, path)), parser)]
        session_id = header_text(str(path), "sessionId") or ""
        children = path.parent.joinpath(session_id).glob("*.jsonl") if session_id.replace("-", "").isalnum() else ()
        return [
            base.Part(ev.MAIN, LineSource(path), parser),
            *(base.Part(child.name, LineSource(child), GeminiParser(), child.stem) for child in sorted(children)),
        ]

    def limit(self, facts: base.WindowFacts) -> base.Limit | None:
        window = facts.window or (GEMMA_WINDOW if facts.model.startswith("gemma") else WINDOW)
        files = project_then_user(facts.folder, ".gemini/settings.json", self.roots()[0] / "settings.json")
        chosen = as_share(first_setting(map(read_commented_json, files), "model", "compressionThreshold"))
        points = [
            base.Limit(int(window * share), f"Gemini CLI compresses at {share:.0%} of the window")
            for share in (chosen, COMPRESSION_THRESHOLD)
            if share
        ]
        return first_not_passed(facts.peak, *points, whole_window(window))


@kept_once_found
def _folder_of(project: str) -> str | None:
    """Where the sessions of a project's folder were started. The oldest are named by a hash, and do not say."""
    return Path(project, ".project_root").read_text("utf-8", "replace").strip() or None


def _is_document(path: Path) -> bool:
    """A JSONL file's first line is a short header, which has no messages."""
    start = Sample(path).start
    header = parse_object(start.partition(b"\n")[0])
    return "messages" in header if header else b'"messages"' in start


def _document_records(path: Path) -> list[bytes] | None:
    document = read_document(path)
    if document is None:
        return None
    header = {name: document.get(name) for name in ("sessionId", "projectHash", "startTime", "summary")}
    return [msgspec.json.encode(row) for row in (header, *objects_in(document, "messages"))]


AGENT = Gemini()
