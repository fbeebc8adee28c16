"""A story as current Codex writes it: a paginated rollout in code mode."""

import json

from tests.agents.steps import MODEL, SESSION_ID, START, Compact, Edit, Prompt, Read, Run, Say, iso
from tests.agents.writers.files import write_lines

WINDOW = 258_400


def write(steps, home, folder):
    header = {"id": SESSION_ID, "cwd": str(folder), "cli_version": "0.177.3", "history_mode": "paginated"}
    records = [(0, "session_meta", header)]
    for index, step in enumerate(steps):
        records += [(index, kind, payload) for kind, payload in _records(step, index, folder)]
    rows = [
        {"timestamp": iso(index), "ordinal": ordinal, "type": kind, "payload": payload}
        for ordinal, (index, kind, payload) in enumerate(records)
    ]
    name = f"{START:%Y/%m/%d}/rollout-{START:%Y-%m-%dT%H-%M-%S}-{SESSION_ID}.jsonl"
    return write_lines(home / ".codex" / "sessions" / name, rows)


def _records(step, index, folder):
    match step:
        case Prompt(text):
            yield "event_msg", {"type": "task_started", "turn_id": f"turn-{index}", "model_context_window": WINDOW}
            yield "turn_context", {"turn_id": f"turn-{index}", "cwd": str(folder), "model": MODEL}
            yield _message("user", text)
            yield _item("UserMessage", f"user-{index}", content=[{"type": "text", "text": text}])
        case Compact(summary):
            yield "compacted", {"message": summary, "replacement_history": []}
            yield _item("ContextCompaction", f"compaction-{index}")
        case Say(text):
            yield _item("AgentMessage", f"msg_{index}", content=[{"type": "Text", "text": text}])
            yield _message("assistant", text, phase="final_answer")
            yield from _usage(step, index)
            yield "event_msg", {"type": "task_complete", "last_agent_message": text}
        case _:
            script, ending, printed = _tool(step, f"exec-{index}", folder)
            call = {"type": "custom_tool_call", "call_id": f"call_{index}"}
            output = [{"type": "input_text", "text": text} for text in ("Script completed\nOutput:\n", printed)]
            record, count = _usage(step, index)
            yield "response_item", call | {"name": "exec", "input": script}
            yield from (record, ending)
            yield "response_item", call | {"type": "custom_tool_call_output", "output": output}
            yield count


def _tool(step, item_id, folder):
    """The script, the record of how its call ended, and what it printed."""
    if isinstance(step, Edit):
        old, new = step.old.split("\n"), step.new.split("\n")
        hunk = "".join([*(f"-{line}\n" for line in old), *(f"+{line}\n" for line in new)])
        patch = f"*** Begin Patch\n*** Update File: {step.path}\n@@\n{hunk}*** End Patch\n"
        change = {"type": "update", "unified_diff": f"@@ -1,{len(old)} +1,{len(new)} @@\n{hunk}"}
        ending = _item("FileChange", item_id, changes={str(folder / step.path): change}, status="completed")
        return f"text(await tools.apply_patch({json.dumps(patch)}));", ending, "{}"
    run = Run(f"cat {step.path}", step.content) if isinstance(step, Read) else step
    ending = _item(
        "CommandExecution",
        item_id,
        command=["/bin/bash", "-lc", run.command],
        cwd=folder.as_uri(),
        status="failed" if run.exit_code else "completed",
        aggregated_output=run.output,
        exit_code=run.exit_code,
    )
    return (
        f"const r = await tools.exec_command({{cmd: {json.dumps(run.command)}}}); text(r.output);",
        ending,
        run.output,
    )


def _usage(step, index):
    tokens = step.tokens
    usage = {
        "input_tokens": tokens.prompt,
        "cached_input_tokens": tokens.cache_read,
        "output_tokens": tokens.output,
        "total_tokens": tokens.total,
    }
    return [
        ("token_usage_record", {"response_id": f"resp_{index}", "model": MODEL, "usage": usage}),
        ("event_msg", {"type": "token_count", "info": {"last_token_usage": usage, "model_context_window": WINDOW}}),
    ]


def _message(role, text, **more):
    kind = "input_text" if role == "user" else "output_text"
    return "response_item", {"type": "message", "role": role, "content": [{"type": kind, "text": text}], **more}


def _item(kind, item_id, **fields):
    return "event_msg", {"type": "item_completed", "item": {"type": kind, "id": item_id, **fields}}
