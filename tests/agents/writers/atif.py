from tests.agents.steps import MODEL, SESSION_ID, Compact, Edit, Prompt, Read, Run, Say, iso
from tests.agents.writers.files import write_document


def write(steps, home, folder):
    return write_document(home / "trials/first/agent/trajectory.json", trajectory(steps, folder))


def trajectory(steps, folder):
    return {
        "schema_version": "ATIF-v1.8",
        "session_id": SESSION_ID,
        "agent": {"name": "storyteller", "version": "1.0", "model_name": MODEL, "extra": {"cwd": str(folder)}},
        "steps": [
            {"step_id": index + 1, "timestamp": iso(index)} | fields(step, index) for index, step in enumerate(steps)
        ],
    }


def fields(step, index):
    match step:
        case Prompt(text):
            return {"source": "user", "message": text}
        case Compact(summary):
            extra = {"context_management": {"type": "compaction", "boundary": "replace"}}
            return {"source": "system", "extra": extra, "observation": {"results": [{"content": summary}]}}
        case Say(text):
            return reply(step, text)
        case Run(command, output, code):
            name, given, output = "bash", {"command": command}, f"{output}\n[Command finished with exit code {code}]"
        case Edit(path, old, new):
            name, output = "str_replace_editor", "Edited."
            given = {"command": "str_replace", "path": path, "old_str": old, "new_str": new}
        case Read(path, output):
            name, given = "str_replace_editor", {"command": "view", "path": path}
    return reply(step, "") | {
        "tool_calls": [{"tool_call_id": f"call_{index}", "function_name": name, "arguments": given}],
        "observation": {"results": [{"source_call_id": f"call_{index}", "content": output}]},
    }


def reply(step, text):
    tokens = step.tokens
    metrics = {"prompt_tokens": tokens.prompt, "cached_tokens": tokens.cache_read, "completion_tokens": tokens.output}
    return {"source": "agent", "message": text, "metrics": metrics}
