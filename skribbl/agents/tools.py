"""A tool's name and its loose input, as a `ToolCall`. Agents name the same few tools and inputs in many ways."""

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, Literal

import msgspec

from skribbl.agents.patches import changes_in_patch
from skribbl.events import Change, Todo, Todos, ToolCall, ToolKind
from skribbl.sources.repair import parse_object

Given = Mapping[str, Any]

# Tool names are compared in lower case and without separators: `read_file` and `ReadFile` are one.
WRITE_TOOLS = ("write", "writefile", "writetofile", "create", "createfile")
DELETE_TOOLS = ("delete", "deletefile")
PATCH_TOOLS = ("applypatch", "patch")
EDITOR_TOOLS = ("strreplaceeditor", "strreplacebasededittool", "fileeditor")  # their `command` says what they do
TODO_TOOLS = ("todowrite", "writetodos", "todolist", "settodolist", "updateplan")
NAMES: dict[ToolKind, str] = {
    "shell": "bash shell powershell exec execcommand shellcommand localshell runshellcommand bashcommand executebash "
    "executecommand runcommand runterminalcmd runterminalcommand terminal",
    "read": "read readfile readmediafile notebookread view",
    "edit": "edit editfile multiedit notebookedit replace searchreplace strreplace strreplacefile "
    + " ".join(WRITE_TOOLS + DELETE_TOOLS + PATCH_TOOLS),
    "search": "grep rg grepsearch searchfilecontent glob find ls list listdir listdirectory lsp codebasesearch "
    "semanticsearch readmanyfiles",
    "delegate": "agent agentswarm subagent task spawnagent invokeagent delegatetoagent codebaseinvestigator",
    "wait": "wait waitfor sleep bashoutput taskoutput readbash readpowershell readagent await awaitshell "
    "readbackgroundoutput",
    "ask": "askuser askquestion askuserquestion question requestuserinput",
    "plan": "exitplanmode createplan",
    "web": "fetch fetchurl webfetch websearch searchweb googlewebsearch codesearch",
}
KINDS = {name: kind for kind, names in NAMES.items() for name in names.split()}

COMMAND_FIELDS = ("command", "cmd", "keystrokes")
FOLDER_FIELDS = ("workdir", "cwd", "dir_path", "directory", "working_directory")
PATH_FIELDS = ("file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path")
OLD_FIELDS = ("old_string", "oldString", "old_str", "oldText", "old")
NEW_FIELDS = ("new_string", "newString", "new_str", "newText", "new", "new_source")
CONTENT_FIELDS = ("content", "contents", "file_text")
PATCH_FIELDS = ("patchText", "patch", "input")
JOB_FIELDS = ("bash_id", "task_id", "shell_id", "agentId", "agent_id", "shellId", "pid")
GIST_FIELDS = (
    *("description", "pattern", "glob_pattern", "url", "query", "skill", "subject", "path", "dir_path", "command"),
    *(*JOB_FIELDS, "name"),
)
TODO_STATUSES: dict[str, Literal["active", "done"]] = {"in_progress": "active", "completed": "done", "done": "done"}


def tool_call(call_id: str, name: str, given: Given, batch: str = "", kind: ToolKind | None = None) -> ToolCall:
    """`kind` is for a tool that the table does not know, or that means something else in one agent."""
    tool = _plain(name)
    if tool in EDITOR_TOOLS:
        tool = action if (action := text_in(given, "command")) in ("view", "create") else "edit"
    call = ToolCall(call_id, name, kind or KINDS.get(tool) or kind_of(name), batch=batch)
    if call.kind == "shell":
        call.target, call.folder = _command(given), text_in(given, *FOLDER_FIELDS)
    elif call.kind == "read":
        call.target, call.span, call.arguments = text_in(given, *PATH_FIELDS), _span(given), text_in(given, "pages")
    elif call.kind == "edit":
        path = text_in(given, *PATH_FIELDS)
        call.changes = tuple(_changes(tool, path, given))
        call.target = path or next((change.path for change in call.changes), "")
    elif call.kind == "wait":
        call.target = text_in(given, *JOB_FIELDS) or str(_number(given, *JOB_FIELDS) or "")
    elif call.kind in ("plan", "delegate"):
        call.target = text_in(given, "description", "to")
        call.arguments = text_in(given, "plan", "prompt", "message", "objective")
    else:
        call.target, call.arguments = text_in(given, *GIST_FIELDS), msgspec.json.encode(given, order="sorted").decode()
    return call


def call_events(call_id: str, name: str, arguments: object, batch: str = "") -> Iterator[ToolCall | Todos]:
    """The call, then the task list if the call sets it."""
    given = given_in(arguments)
    yield tool_call(call_id, name, given, batch)
    if _plain(name) in TODO_TOOLS and (todos := todos_in(given.get("todos", given.get("plan")))):
        yield todos


def kind_of(name: str) -> ToolKind:
    return KINDS.get(_plain(name), "mcp" if name.startswith("mcp_") else "other")


def given_in(arguments: object) -> Given:
    """A call's input, which may come as an object, as JSON text, or as raw text (kept under `input`)."""
    if isinstance(arguments, str):
        parsed = parse_object(arguments.encode("utf-8", "replace")) if arguments.lstrip().startswith("{") else None
        return {"input": arguments} if parsed is None else parsed
    return arguments if isinstance(arguments, dict) else {}


def todos_in(items: object) -> Todos | None:
    if not isinstance(items, list):
        return None
    return Todos(
        tuple(
            Todo(
                text_in(item, "content", "title", "step", "description"),
                TODO_STATUSES.get(text_in(item, "status"), "pending"),
            )
            for item in items
            if isinstance(item, dict) and item.get("status") != "cancelled"
        )
    )


def text_in(given: Given, *names: str) -> str:
    """The first of these inputs that is text. A model may send anything."""
    for name in names:
        if isinstance(value := given.get(name), str):
            return value
    return ""


def joined_text(content: object) -> str:
    """The text of a message that is either a string or a list of parts."""
    if isinstance(content, list):
        return "\n".join(filter(None, (text_in(part, "text") for part in content if isinstance(part, dict))))
    return content if isinstance(content, str) else ""


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _command(given: Given) -> str:
    if not isinstance(words := given.get("command"), list):
        return text_in(given, *COMMAND_FIELDS)
    is_script = len(words) == 3 and words[1] in ("-c", "-lc", "-Command")
    return str(words[2]) if is_script else shlex.join(map(str, words))


def _changes(tool: str, path: str, given: Given) -> Iterator[Change]:
    if tool in WRITE_TOOLS:
        yield Change(path, "write", new=text_in(given, *CONTENT_FIELDS))
    elif tool in DELETE_TOOLS:
        yield Change(path, "delete")
    elif tool in PATCH_TOOLS:
        yield from changes_in_patch(text_in(given, *PATCH_FIELDS), path)
    else:
        edits = given.get("edits") or given.get("edit")
        for edit in edits if isinstance(edits, list) else [edits if isinstance(edits, dict) else given]:
            if isinstance(edit, dict):
                yield Change(path, "edit", text_in(edit, *OLD_FIELDS), text_in(edit, *NEW_FIELDS))


def _span(given: Given) -> tuple[int, int | None] | None:
    """The lines of a partial read, given as a start and a count or as a first and a last line."""
    if isinstance(bounds := given.get("view_range"), list) and len(bounds) == 2:
        given = {"start_line": bounds[0], "end_line": bounds[1]}
    offset, limit = _number(given, "offset", "line_offset", "start_line"), _number(given, "limit", "n_lines")
    first = max(offset, 1)
    last = first + limit - 1 if limit else _number(given, "end_line") or None
    return (first, last) if offset or last else None


def _number(given: Given, *names: str) -> int:
    values = (str(given.get(name, "")) for name in names)
    return next((int(value) for value in values if re.fullmatch(r"\d{1,9}", value)), 0)
