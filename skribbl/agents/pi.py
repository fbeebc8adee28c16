"""pi, and other clients that write its format. A session's entries form a tree, of which one branch is live."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from skribbl import events as ev
from skribbl.agents.base import (
    PROMPT,
    Agent,
    Limit,
    Listing,
    Part,
    Transcript,
    WindowFacts,
    Wording,
    expanded,
    home_folder,
    list_file,
    parse_time,
)
from skribbl.agents.common.calls import call_events, exited, kind_of
from skribbl.agents.common.discovery import header_text, store_in
from skribbl.agents.common.fields import (
    Given,
    cost_in,
    counts_in,
    integer_in,
    joined_text,
    object_in,
    objects_in,
    text_in,
    whole_number,
)
from skribbl.agents.common.limits import first_not_passed, whole_window
from skribbl.agents.common.recent import remember
from skribbl.agents.common.rows import RowParser, said
from skribbl.agents.common.settings import (
    first_setting,
    folders_named,
    project_then_user,
    read_commented_json,
    read_json,
)
from skribbl.projects import same_folder
from skribbl.sources.lines import LineSource
from skribbl.sources.sample import Sample
from skribbl.text import digest

COMPACTION_RESERVE = 16_384
ENTRIES_KEPT = 3000
BROKEN = ("aborted", "error")  # reasons for a reply to stop
BOOKKEEPING = ("thinking_level_change", "usage", "context_edit", "custom", "label", "message/system")
INJECTED = ("custom_message", "branch_summary", "message/custom", "message/hookMessage")
_EXIT_LINE = re.compile(r"Command exited with code (-?\d{1,10})")
_SKILL = re.compile(r'<skill name="([^"]++)"')


class PiParser(RowParser):
    location: str = ""
    forked_at: float = 0  # older entries were copied from the parent session
    leaf: str = ""
    lines: dict[str, int] = {}  # for each entry, the last line that a return to it keeps

    def events(self, row: Given, line: int) -> Iterator[ev.Event]:
        copied = (parse_time(row.get("timestamp")) or self.forked_at) < self.forked_at
        if "parentId" in row:
            yield from self._follow(text_in(row, "id"), text_in(row, "parentId"), line)
        if not copied:
            yield from self._spend(row)
        yield from self._entry(row, line)
        if copied:
            yield ev.Inherited()

    def _follow(self, entry: str, parent: str, line: int) -> Iterator[ev.Rewind]:
        """An entry whose parent is not the one before it begins a new branch."""
        kept = self.lines.get(parent) if parent else 1
        if parent != self.leaf and kept:
            self.lines = {name: min(own, kept) for name, own in self.lines.items()}
            yield ev.Rewind(kept + 1)
        self.leaf = entry
        remember(self.lines, entry, line, ENTRIES_KEPT)

    def _spend(self, row: Given) -> Iterator[ev.Usage]:
        call = object_in(row, "message") or row
        fresh, read, write, output = counts = _counts(call)
        answered = call.get("role") == "assistant" and call.get("stopReason") not in BROKEN
        if any(counts) or answered:
            # Entry ids are short, and a file that is upgraded gets new ones.
            name = f"pi/{row.get('timestamp')}/{digest(str([call.get('responseId'), *counts]))}"
            tokens = object_in(call, "usage")
            cost, (long_lived,) = cost_in(object_in(tokens, "cost"), "total"), counts_in(tokens, "cacheWrite1h")
            model = text_in(call, "model") or self.model
            yield ev.Usage(name, model, fresh, read, write, long_lived, output, cost=cost)

    def _entry(self, row: Given, line: int) -> Iterator[ev.Event]:
        message = object_in(row, "message")
        match f"message/{message.get('role')}" if message else row.get("type"):
            case "session":
                if self._parent_exists(text_in(row, "parentSession", "branchedFrom")):
                    self.forked_at = parse_time(row.get("timestamp")) or 0
                yield ev.About(text_in(row, "id"), text_in(row, "cwd"))
                yield from self.switch_model(text_in(row, "modelId"))
            case "message/user":
                yield from _user_text(joined_text(message.get("content")).strip() or "[image]")
            case "message/assistant":
                yield from self._reply(message, str(line))
            case "message/toolResult":
                yield _result(message)
            case "message/bashExecution":
                yield ev.ToolCall(f"user-{line}", "!", "shell", text_in(message, "command"))
                result = exited(f"user-{line}", text_in(message, "output"), integer_in(message, "exitCode"))
                if message.get("cancelled"):
                    result.status = "cancelled"
                yield result
            case "compaction":
                yield from (ev.Compaction(), ev.Summary(text_in(row, "summary")))
            case "model_change":
                yield from self.switch_model(text_in(row, "modelId"))
            case "session_info":
                yield ev.About(title=text_in(row, "name"))
            case kind if kind in INJECTED:
                yield ev.Injected("other", text_in(row, "summary") or joined_text((message or row).get("content")))
            case kind if kind not in BOOKKEEPING:
                self.count_unknown(kind)

    def _reply(self, message: Given, batch: str) -> Iterator[ev.Event]:
        stop = message.get("stopReason")
        broken = stop in BROKEN  # its calls never ran
        if not broken:
            yield from self.switch_model(text_in(message, "model"))
            if tokens := integer_in(object_in(message, "usage"), "totalTokens") or sum(_counts(message)):
                yield ev.Fill(tokens)
        blocks = objects_in(message, "content")
        for block in blocks:
            yield from said(text_in(block, "text", "thinking"), thinking="thinking" in block)
            if block.get("type") == "toolCall" and not broken:
                yield from call_events(text_in(block, "id"), text_in(block, "name"), block.get("arguments"), batch)
        if stop == "aborted":
            yield ev.Interrupt()
        elif broken or not any(block.get("type") == "toolCall" for block in blocks):
            yield ev.TurnEnd(text_in(message, "errorMessage"))

    def _parent_exists(self, parent: str) -> bool:
        """If the parent is gone, the copy is the only record of what its history cost."""
        here, named = Path(self.location).parent, PureWindowsPath(parent)  # which splits on either slash
        return any((folder / named.name).is_file() for folder in (here, here.parent / named.parent.name))


def _counts(call: Given) -> list[int]:
    return counts_in(object_in(call, "usage"), "input", "cacheRead", "cacheWrite", "output")


def _user_text(text: str) -> Iterator[ev.Event]:
    """The command for a skill is stored as the skill's text, followed by what was typed after it."""
    skill = _SKILL.match(text)
    if skill and "</skill>" in text:
        expansion, _, typed = text.rpartition("</skill>")
        yield ev.Prompt(f"/skill:{skill[1]} {typed.strip()}".strip(), "command")
        yield ev.Injected("command", expansion.partition("\n")[2], skill[1])
    else:
        yield ev.Prompt(text)


def _result(message: Given) -> ev.ToolResult:
    call_id, text = text_in(message, "toolCallId"), joined_text(message.get("content"))
    text = text.removeprefix("(no output)")
    is_command = kind_of(text_in(message, "toolName")) == "shell"
    output, _, last = text.rstrip().rpartition("\n")
    if is_command and (code := _EXIT_LINE.fullmatch(last)):
        return exited(call_id, output.rstrip("\n"), int(code[1]))
    if not message.get("isError"):
        return ev.ToolResult(call_id, text, exit_code=0 if is_command else None)
    stopped = last in ("Command aborted", "Operation aborted", "Skipped due to queued user message.")
    return ev.ToolResult(call_id, text, "cancelled" if stopped else "error")


class Pi(Agent):
    name = "pi"
    title = "pi"
    wording = Wording(resume="pi --session {id}", clear="/new", compact="/compact {focus}")
    start_command = ("pi", "--", PROMPT)

    def roots(self) -> list[Path]:
        named = os.environ.get("PI_CODING_AGENT_SESSION_DIR")
        return [_home(), expanded(named)] if named else [_home()]

    def chosen_roots(self, project: Path) -> list[Path]:
        return folders_named(_settings(str(project)), project, "sessionDir")

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        """A folder that is named for sessions holds those of all projects, with no folders between."""
        sessions = store_in(root, "sessions")
        if folder:
            projects = [sessions / project_name(folder)]
        else:
            projects = [inner for inner in sessions.glob("*") if not _is_beside_parent(inner)]
        for project in [sessions, *projects]:
            for path in project.glob("*.jsonl"):
                if folder is None or same_folder(header_text(str(path), "cwd"), folder):
                    yield from list_file(self.name, path, path.stem.split("_", 1)[-1])

    def recognises(self, sample: Sample) -> bool:
        return any(row.get("type") == "session" and {"id", "cwd"} <= row.keys() for row in sample.rows[:3])

    def parser(self, transcript: Transcript) -> PiParser:
        return PiParser(location=transcript.location)

    def parts(self, transcript: Transcript) -> list[Part]:
        """Extensions keep the sessions of subagents at any depth in a folder that is named like the parent's file."""
        parts, folder = super().parts(transcript), transcript.path.with_suffix("")
        for path in sorted(folder.rglob("*.jsonl")):
            if header_text(str(path), "cwd"):
                name = path.relative_to(folder).with_suffix("").as_posix()
                parts.append(Part(f"{name}.jsonl", LineSource(path), PiParser(location=transcript.location), name))
        return parts

    def limit(self, facts: WindowFacts) -> Limit | None:
        """The window is not recorded, and pi's own list of models may differ from the price library's."""
        configured = _configured_window(read_commented_json(_home() / "models.json"), facts.model)
        window = configured or facts.listed_window
        if not window:
            return None
        whole = whole_window(window, guessed=not configured)
        layers = _settings(facts.folder)
        tokens = window - _reserve(layers, facts.model)
        if tokens < 1 or first_setting(layers, "compaction", "enabled") is False:
            return first_not_passed(facts.peak, whole)
        expected = Limit(tokens, f"{whole.origin} less a reserve", whole.guessed)
        return first_not_passed(facts.peak, expected, whole)


def _home() -> Path:
    return home_folder("PI_CODING_AGENT_DIR", ".pi/agent")


def _settings(project: str) -> list[Given]:
    return [read_json(path) for path in project_then_user(project, ".pi/settings.json", _home() / "settings.json")]


def _is_beside_parent(folder: Path) -> bool:
    """Whether this folder holds the subagents of a session, and not the sessions of a project."""
    return Path(f"{folder}.jsonl").exists()


def _configured_window(models: Given, model: str) -> int | None:
    providers = object_in(models, "providers")
    for name in providers:
        provider = object_in(providers, name)
        defined = [entry for entry in objects_in(provider, "models") if entry.get("id") == model]
        entries = [object_in(provider, "modelOverrides", model), *defined]
        if window := whole_number(first_setting(entries, "contextWindow")):
            return window
    return None


def _reserve(layers: Sequence[Given], model: str) -> int:
    """A model's own reserve, kept under `provider/model` in either file, overrides the general one."""
    general = [object_in(layer, "compaction") for layer in layers]
    own = [
        object_in(table, "modelOverrides", name)
        for table in general
        for name in object_in(table, "modelOverrides")
        if name.partition("/")[2] == model
    ]
    reserve = whole_number(first_setting([*own, *general], "reserveTokens"))
    return COMPACTION_RESERVE if reserve is None else reserve


def project_name(folder: Path) -> str:
    return "--" + re.sub(r"[/\\:]", "-", re.sub(r"^[/\\]", "", str(folder))) + "--"


AGENT = Pi()
