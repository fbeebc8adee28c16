from tests.agents.steps import MODEL, SESSION_ID, Compact, Edit, Prompt, Read, Run, Say, iso
from tests.agents.writers.files import write_lines


def write(steps, home, folder):
    project = "--" + "-".join(folder.parts[1:]) + "--"
    path = home / ".pi/agent/sessions" / project / f"2026-03-02T09-00-00-000Z_{SESSION_ID}.jsonl"
    return write_lines(path, rows(steps, folder))


def rows(steps, folder):
    written = [{"type": "session", "version": 3, "id": SESSION_ID, "timestamp": iso(0), "cwd": str(folder)}]
    for index, step in enumerate(steps):
        for entry in entries(step, index):
            parent = written[-1]["id"] if len(written) > 1 else None
            written.append(entry | {"id": f"entry-{len(written)}", "parentId": parent, "timestamp": iso(index)})
    return written


def entries(step, index):
    match step:
        case Prompt(text):
            return [message("user", {"type": "text", "text": text})]
        case Compact(summary):
            return [{"type": "compaction", "summary": summary}]
        case Say(text):
            return [reply(step, {"type": "text", "text": text}, "stop")]
        case Run(command, output, code):
            name, given = "bash", {"command": command}
            output += f"\n\nCommand exited with code {code}" if code else ""
        case Edit(path, old, new):
            name, given, output = "edit", {"path": path, "edits": [{"oldText": old, "newText": new}]}, "Replaced."
        case Read(path, output):
            name, given = "read", {"path": path}
    call = {"type": "toolCall", "id": f"call_{index}", "name": name, "arguments": given}
    facts = {"toolCallId": call["id"], "toolName": name, "isError": isinstance(step, Run) and step.exit_code != 0}
    return [reply(step, call, "toolUse"), message("toolResult", {"type": "text", "text": output}, **facts)]


def message(role, block, **fields):
    return {"type": "message", "message": {"role": role, "content": [block], **fields}}


def reply(step, block, stop):
    tokens = step.tokens
    usage = {
        "input": tokens.input,
        "cacheRead": tokens.cache_read,
        "output": tokens.output,
        "totalTokens": tokens.total,
    }
    return message("assistant", block, model=MODEL, usage=usage, stopReason=stop)
