from skribbl.agents.claude_code.agent import project_name
from tests.agents.steps import MODEL, SESSION_ID, Compact, Edit, Prompt, Read, Run, Say, iso
from tests.agents.writers.files import write_lines


def write(steps, home, folder):
    rows = []
    for index, step in enumerate(steps):
        for row in step_rows(step, index, folder):
            parent = rows[-1]["uuid"] if rows else None
            links = {"uuid": f"row-{len(rows)}", "parentUuid": parent, "sessionId": SESSION_ID}
            rows.append(row | links | {"cwd": str(folder), "timestamp": iso(index), "version": "2.1.358"})
    return write_lines(home / ".claude/projects" / project_name(str(folder)) / f"{SESSION_ID}.jsonl", rows)


def step_rows(step, index, folder):
    match step:
        case Prompt(text):
            return [user(text)]
        case Compact(summary):
            return [{"type": "system", "subtype": "compact_boundary"}, user(summary) | {"isCompactSummary": True}]
        case Say(text):
            return [assistant(step, index, {"type": "text", "text": text}, "end_turn")]
        case Run(command, output, code):
            name, given, output = "Bash", {"command": command}, f"Exit code {code}\n{output}" if code else output
        case Edit(path, old, new):
            name, output = "Edit", "The file has been updated."
            given = {"file_path": str(folder / path), "old_string": old, "new_string": new}
        case Read(path, output):
            name, given = "Read", {"file_path": str(folder / path)}
    call = {"type": "tool_use", "id": f"toolu_{index}", "name": name, "input": given}
    failed = isinstance(step, Run) and step.exit_code != 0
    result = {"type": "tool_result", "tool_use_id": call["id"], "content": output, "is_error": failed}
    return [assistant(step, index, call, "tool_use"), user([result])]


def user(content):
    return {"type": "user", "message": {"role": "user", "content": content}}


def assistant(step, index, block, stop):
    tokens = step.tokens
    usage = {"input_tokens": tokens.input, "cache_read_input_tokens": tokens.cache_read, "output_tokens": tokens.output}
    message = {"id": f"msg_{index}", "model": MODEL, "content": [block], "stop_reason": stop, "usage": usage}
    return {"type": "assistant", "message": message}
