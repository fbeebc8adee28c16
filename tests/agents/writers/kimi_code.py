"""A story as Kimi Code writes it."""

from hashlib import sha256

from tests.agents.steps import MODEL, SESSION_ID, Compact, Edit, Prompt, Read, Run, Say, millis
from tests.agents.writers.files import write_document, write_lines


def write(steps, home, folder):
    workspace = f"wd_{folder.name}_{sha256(str(folder).encode()).hexdigest()[:12]}"
    session = home / ".kimi-code" / "sessions" / workspace / f"session_{SESSION_ID}"
    write_document(session / "state.json", {"id": session.name, "cwd": str(folder), "createdAt": millis(0)})
    rows = [{"type": "metadata", "protocol_version": "1.5", "created_at": millis(0)}]
    rows += [row | {"time": millis(index)} for index, step in enumerate(steps) for row in _rows(step, index)]
    return write_lines(session / "agents" / "main" / "wire.jsonl", rows)


def loop_event(kind, **fields):
    return {"type": "context.append_loop_event", "event": {"type": kind, **fields}}


def _rows(step, index):
    if isinstance(step, Prompt):
        content, origin = [{"type": "text", "text": step.text}], {"kind": "user"}
        yield {"type": "turn.prompt", "input": content, "origin": origin}
        yield {"type": "context.append_message", "message": {"role": "user", "content": content, "origin": origin}}
    elif isinstance(step, Compact):
        yield {"type": "full_compaction.begin", "source": "auto"}
        yield {"type": "context.apply_compaction", "summary": step.summary}
        yield {"type": "full_compaction.complete"}
    else:
        yield from _model_call(step, index)


def _model_call(step, index):
    usage = {"inputOther": step.tokens.input, "inputCacheRead": step.tokens.cache_read, "output": step.tokens.output}
    yield loop_event("step.begin")
    yield {"type": "llm.request", "kind": "loop", "model": MODEL, "modelAlias": "work"}
    yield {"type": "usage.record", "model": "work", "usage": usage, "usageScope": "turn"}
    yield {"type": "token_counting.measured", "tokens": step.tokens.total}
    if isinstance(step, Say):
        yield loop_event("content.part", part={"type": "text", "text": step.text})
        yield loop_event("step.end", finishReason="end_turn", usage=usage)
        yield {"type": "turn.ended", "reason": "completed"}
    else:
        name, arguments, result = _tool(step)
        yield loop_event("tool.call", stepUuid=f"step-{index}", toolCallId=f"call_{index}", name=name, args=arguments)
        yield loop_event("tool.result", toolCallId=f"call_{index}", result=result)
        yield loop_event("step.end", finishReason="tool_use", usage=usage)


def _tool(step):
    match step:
        case Run(command, output, 0):
            return "Bash", {"command": command}, {"output": output}
        case Run(command, output, code):
            text = f"{output}\nCommand failed with exit code: {code}."
            return "Bash", {"command": command}, {"output": text, "isError": True}
        case Edit(path, old, new):
            return "Edit", {"path": path, "old_string": old, "new_string": new}, {"output": "Replaced 1 occurrence"}
        case Read(path, content):
            return "Read", {"path": path}, {"output": content}
