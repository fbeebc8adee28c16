from hashlib import sha256

from tests.agents.steps import MODEL, SESSION_ID, Compact, Edit, Prompt, Read, Run, Say, iso
from tests.agents.writers.files import write_lines


def write(steps, home, folder):
    project = home / ".gemini/tmp" / folder.name
    project.mkdir(parents=True, exist_ok=True)
    (project / ".project_root").write_text(str(folder))
    rows = [header(folder), *(row for index, step in enumerate(steps) for row in step_rows(step, index))]
    return write_lines(project / "chats" / f"session-2026-03-02T09-00-{SESSION_ID[:8]}.jsonl", rows)


def header(folder):
    return {"sessionId": SESSION_ID, "projectHash": sha256(str(folder).encode()).hexdigest(), "startTime": iso(0)}


def step_rows(step, index):
    stamp = {"id": f"message-{index}", "timestamp": iso(index)}
    match step:
        case Prompt(text):
            return [stamp | user(text), {"$set": {"lastUpdated": iso(index)}}]
        case Compact(summary):
            return [stamp | user(f"<state_snapshot>{summary}</state_snapshot>"), {"$patch": {"removeIds": []}}]
        case Say(text):
            return [stamp | reply(step, text)]
        case Run(command, output, code):
            name, args = "run_shell_command", {"command": command}
            trailer = (f"\nExit Code: {code}" if code else "") + f"\nProcess Group PGID: {4000 + index}"
            output = f"<untrusted_context>\nOutput: {output}{trailer}\n</untrusted_context>"
        case Edit(path, old, new):
            name, args, output = "replace", {"file_path": path, "old_string": old, "new_string": new}, "Modified."
        case Read(path, output):
            name, args = "read_file", {"file_path": path}
    message, call = stamp | reply(step, ""), {"id": f"call-{index}", "name": name, "args": args}
    result = [{"functionResponse": {"id": call["id"], "name": name, "response": {"output": output}}}]
    return [
        message,
        message | {"toolCalls": [call | {"status": "scheduled"}]},
        message | {"toolCalls": [call | {"status": "success", "result": result}]},
        stamp | {"id": f"copy-{index}", "type": "user", "content": result},
    ]


def user(text):
    return {"type": "user", "content": [{"text": text}]}


def reply(step, text):
    tokens = {"input": step.tokens.prompt, "cached": step.tokens.cache_read, "output": step.tokens.output - 1}
    return {"type": "gemini", "content": text, "model": MODEL, "tokens": tokens | {"thoughts": 1}}
