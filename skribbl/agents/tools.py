"""What kind of tool a name stands for. Agents name the same few tools in many ways."""

from skribbl.events import ToolKind

# All names here are as `plain_name` gives them.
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


def kind_of(name: str) -> ToolKind:
    return KINDS.get(plain_name(name), "mcp" if name.startswith("mcp_") else "other")


def plain_name(name: str) -> str:
    """In lower case and without separators: `read_file` and `ReadFile` are one."""
    return name.lower().replace("_", "").replace("-", "")
