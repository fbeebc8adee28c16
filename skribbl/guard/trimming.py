"""Trimming a shell command's output before the model reads it. Only Claude Code lets a hook replace one."""

from pathlib import Path

from skribbl.agents.common.fields import Given, given_in, text_in
from skribbl.parse.prose.own_lines import tokens_kept_out
from skribbl.parse.shell.commands import parse_command
from skribbl.trim.output import CLIENT_LIMIT, PIECE, TrimmedOutput
from skribbl.trim.select import SHORT, reads_files

PREVIEW = 2000  # characters that the client shows of an output that it has saved to a file
SAVED_FIELDS = ("persistedOutputPath", "persistedOutputSize")  # with these, a replacement is cut to a preview too


def trimmed_response(payload: Given) -> Given | None:
    """What to give the model in place of the tool's response. None to leave it as it is."""
    response, command = given_in(payload.get("tool_response")), text_in(given_in(payload.get("tool_input")), "command")
    text = "\n".join(filter(None, (text_in(response, "stdout"), text_in(response, "stderr"))))
    if len(text) <= SHORT or not command or response.get("isImage") or tokens_kept_out(text):
        return None
    parsed = parse_command(command)
    if reads_files(parsed) or (parsed.looks_only and parsed.waits):  # the second, as in `tail build.log`
        return None
    shown: list[str] = []
    saved = text_in(response, "persistedOutputPath")
    output = TrimmedOutput(command, shown.append, PREVIEW if saved else CLIENT_LIMIT)
    if saved:  # the payload has only the start
        with Path(saved).open("rb") as file:
            while chunk := file.read(PIECE):
                output.add(chunk)
    else:
        output.add(text.encode(errors="replace"))
    output.finish(None if parsed.hides_exit else 0)
    if output.log_error:
        return None
    kept = {name: value for name, value in response.items() if name not in SAVED_FIELDS}
    return kept | {"stdout": "".join(shown).encode(errors="replace").decode(), "stderr": ""}
