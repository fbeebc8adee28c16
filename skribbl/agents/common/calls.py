"""A tool's name and its loose input, as a `ToolCall`. Agents name the same few inputs in many ways."""

import re
import shlex
from collections.abc import Iterator
from typing import Literal

import msgspec

from skribbl.agents.common.fields import Given, given_in, text_in
from skribbl.agents.common.patches import changes_in_patch
from skribbl.events import Change, Todo, Todos, ToolCall, ToolKind, ToolResult

# All names here are as `plain_name` gives them.
WRITE_TOOLS = ("write", "writefile", "writetofile", "create", "createfile")
DELETE_TOOLS = ("delete", "deletefile")
PATCH_TOOLS = ("applypatch", "patch")
EDITOR_TOOLS = ("strreplaceeditor", "strreplacebasededittool", "fileeditor")  # their `command` says what they do
TODO_TOOLS = ("todowrite", "writetodos", "todolist", "settodolist", "updateplan")
TASK_TOOLS = ("taskcreate", "taskupdate")  # which change one task of the list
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


def kind_of(name: str) -> ToolKind:
    return KINDS.get(plain_name(name), "mcp" if name.startswith("mcp_") else "other")


def is_foreign(kind: ToolKind) -> bool:
    """Whether a server or a plugin may have worded the tool's errors, which can then imitate the client's."""
    return kind in ("mcp", "web", "other")


def plain_name(name: str) -> str:
    """In lower case and without separators: `read_file` and `ReadFile` are one."""
    return name.lower().replace("_", "").replace("-", "")


def tool_call(call_id: str, name: str, given: Given, batch: str = "", kind: ToolKind | None = None) -> ToolCall:
    """`kind` is for a tool that the table does not know, or that means something else in one agent."""
    tool = plain_name(name)
    if tool in EDITOR_TOOLS:
        action = text_in(given, "command")
        tool = action if action in ("view", "create") else "edit"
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
    if call.kind == "ask" and not call.target:
        call.target = _questions(given)
    return call


def _questions(given: Given) -> str:
    listed = given.get("questions")
    questions = listed if isinstance(listed, list) else [given]
    return " ".join(text_in(one, "question") for one in questions if isinstance(one, dict))


def call_events(call_id: str, name: str, arguments: object, batch: str = "") -> Iterator[ToolCall | Todos]:
    """The call, then the task list if the call sets it."""
    given = given_in(arguments)
    yield tool_call(call_id, name, given, batch)
    if todos := _todos_set_by(name, given):
        yield todos


def exited(call_id: str, output: str, code: int | None) -> ToolResult:
    """The result of a command that ran to its end."""
    return ToolResult(call_id, output, "error" if code else "ok", code)


def without_reminder(output: str) -> str:
    """Clients append their own remarks to a result, such as a warning of a loop."""
    before, opening, rest = output.rpartition("<system-reminder>")
    return before.rstrip() if opening and rest.rstrip().endswith("</system-reminder>") else output


def todos_in(items: object) -> Todos | None:
    if not isinstance(items, list):
        return None
    return Todos(
        tuple(
            todo(text_in(item, "content", "title", "step", "description"), text_in(item, "status"))
            for item in items
            if isinstance(item, dict) and item.get("status") != "cancelled"
        )
    )


def task_list_gist(name: str, arguments: str) -> str:
    """What a call does to the task list, in a few words. Empty for any other call."""
    given = given_in(arguments)
    if plain_name(name) in TASK_TOOLS:
        return " ".join(str(given[key]) for key in ("taskId", "status", "subject") if key in given)
    todos = _todos_set_by(name, given)
    if todos is None:
        return ""
    done = [item for item in todos.items if item.status == "done"]
    active = [f"now: {item.text}" for item in todos.items if item.status == "active"]
    return "; ".join([f"{len(done)} of {len(todos.items)} done", *active])


def _todos_set_by(name: str, given: Given) -> Todos | None:
    return todos_in(given.get("todos", given.get("plan"))) if plain_name(name) in TODO_TOOLS else None


def todo(text: str, status: str) -> Todo:
    return Todo(text, TODO_STATUSES.get(status, "pending"))


def _command(given: Given) -> str:
    words = given.get("command")
    if not isinstance(words, list):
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
        if not isinstance(edits, list):
            edits = [edits if isinstance(edits, dict) else given]
        for edit in edits:
            if isinstance(edit, dict):
                yield Change(path, "edit", text_in(edit, *OLD_FIELDS), text_in(edit, *NEW_FIELDS))


def _span(given: Given) -> tuple[int, int | None] | None:
    """The lines of a partial read, given as a start and a count or as a first and a last line."""
    bounds = given.get("view_range")
    if isinstance(bounds, list) and len(bounds) == 2:
        given = {"start_line": bounds[0], "end_line": bounds[1]}
    offset, limit = _number(given, "offset", "line_offset", "start_line"), _number(given, "limit", "n_lines")
    first = max(offset, 1)
    last = first + limit - 1 if limit else _number(given, "end_line") or None
    return (first, last) if offset or last else None


def _number(given: Given, *names: str) -> int:
    values = (str(given.get(name, "")) for name in names)
    return next((int(value) for value in values if re.fullmatch(r"\d{1,9}", value)), 0)
