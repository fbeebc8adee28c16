"""A story as kimi-cli writes it. Its wire holds neither the model nor a compaction's summary."""

import json
from hashlib import md5

from tests.agents.steps import MODEL, SESSION_ID, Compact, Edit, Prompt, Read, Run, Say, moment
from tests.agents.writers.files import write_document, write_lines

WINDOW = 262_144


def write(steps, home, folder):
    root = home / ".kimi"
    write_document(root / "kimi.json", {"work_dirs": [{"path": str(folder), "kaos": "local"}]})
    (root / "config.toml").write_text(f'default_model = "work"\n[models.work]\nmodel = "{MODEL}"\n')
    rows = [{"type": "metadata", "protocol_version": "1.10"}]
    rows += [
        {"timestamp": moment(index).timestamp(), "message": {"type": kind, "payload": payload}}
        for index, step in enumerate(steps)
        for kind, payload in _messages(step, index)
    ]
    return write_lines(root / "sessions" / md5(str(folder).encode()).hexdigest() / SESSION_ID / "wire.jsonl", rows)


def _messages(step, index):
    match step:
        case Prompt(text):
            yield "TurnBegin", {"user_input": text}
        case Compact():
            yield from (("CompactionBegin", {}), ("CompactionEnd", {}))
        case Say(text):
            yield "StepBegin", {"n": index}
            yield "ContentPart", {"type": "text", "text": text}
            yield from (_status(step.tokens, index), ("TurnEnd", {}))
        case _:
            name, given, value = _tool(step)
            arguments = json.dumps(given)
            yield "StepBegin", {"n": index}
            yield "ToolCall", {"id": f"call_{index}", "function": {"name": name, "arguments": arguments[:5]}}
            yield "ToolCallPart", {"arguments_part": arguments[5:]}
            yield _status(step.tokens, index)
            yield "ToolResult", {"tool_call_id": f"call_{index}", "return_value": value}


def _status(tokens, index):
    usage = {"input_other": tokens.input, "input_cache_read": tokens.cache_read, "output": tokens.output}
    fill = {"context_tokens": tokens.prompt, "max_context_tokens": WINDOW}
    return "StatusUpdate", {**fill, "token_usage": usage, "message_id": f"cmpl-{index}"}


def _tool(step):
    match step:
        case Run(command, output, code):
            message = f"Command failed with exit code: {code}." if code else "Command executed successfully."
            return "Shell", {"command": command}, {"is_error": bool(code), "output": output, "message": message}
        case Edit(path, old, new):
            value = {"is_error": False, "output": "", "message": "File successfully edited."}
            return "StrReplaceFile", {"path": path, "edit": {"old": old, "new": new}}, value
        case Read(path, content):
            return "ReadFile", {"path": path}, {"is_error": False, "output": content}
