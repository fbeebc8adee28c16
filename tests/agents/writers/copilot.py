from tests.agents.steps import MODEL, SESSION_ID, Compact, Edit, Prompt, Read, Run, Say, iso
from tests.agents.writers.files import write_lines


def write(steps, home, folder):
    return write_lines(home / ".copilot/session-state" / SESSION_ID / "events.jsonl", rows(steps, folder))


def rows(steps, folder):
    start = {"sessionId": SESSION_ID, "startTime": iso(0), "selectedModel": MODEL, "context": {"cwd": str(folder)}}
    return [row("session.start", start)] + [
        row(kind, data, index) for index, step in enumerate(steps) for kind, data in step_data(step, index, folder)
    ]


def row(kind, data, index=0):
    return {"type": kind, "data": data, "id": f"{kind}-{index}", "timestamp": iso(index)}


def step_data(step, index, folder):
    match step:
        case Prompt(text):
            return [("user.message", {"content": text, "transformedContent": f"<current_datetime/>\n\n{text}"})]
        case Compact(summary):
            return [("session.compaction_complete", {"success": True, "summaryContent": summary})]
        case Say(text):
            return [usage(step), ("assistant.message", {"content": text, "toolRequests": []})]
        case Run(command, output, code):
            name, given = "bash", {"command": command}
            output += f"\n<shellId: {index} completed with exit code {code}>"
        case Edit(path, old, new):
            name, given, output = "edit", {"path": str(folder / path), "old_str": old, "new_str": new}, "Updated."
        case Read(path, output):
            name, given = "view", {"path": str(folder / path)}
    call = {"toolCallId": f"call_{index}"}
    return [
        usage(step),
        ("assistant.message", {"content": "", "toolRequests": [call | {"name": name, "arguments": given}]}),
        ("tool.execution_start", call | {"toolName": name, "arguments": given}),
        ("tool.execution_complete", call | {"success": True, "result": {"content": output}}),
        ("assistant.turn_end", {}),
    ]


def usage(step):
    tokens = step.tokens
    counts = {"inputTokens": tokens.prompt, "cacheReadTokens": tokens.cache_read, "outputTokens": tokens.output}
    return "session.usage_record", {"usage": counts | {"model": MODEL, "maxPromptTokens": 168_000}}
