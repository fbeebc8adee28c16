"""Small Codex rollouts."""

import json

from tests.agents.writers.files import write_lines


def dated(number):
    """A version 7 UUID that sorts by this number."""
    return f"01a20000-{number:04}-7000-8000-000000000000"


THREAD = dated(10)


def row(kind, payload, second=0, **more):
    return {"timestamp": f"2026-03-02T09:00:{second:02}Z", "type": kind, "payload": payload, **more}


def meta(thread=THREAD, ordinal=0, **fields):
    return row("session_meta", {"id": thread, "cwd": "/shop", **fields}, ordinal=ordinal)


def event(kind, second=0, **fields):
    return row("event_msg", {"type": kind, **fields}, second)


def item(kind, **fields):
    return event("item_completed", item={"type": kind, **fields})


def response(kind, **fields):
    return row("response_item", {"type": kind, **fields})


def message(role, *texts, **fields):
    return response("message", role=role, content=[{"text": text} for text in texts], **fields)


def prompt(text, second=0):
    return event("user_message", second, message=text)


def call(name, call_id="c", **arguments):
    return response("function_call", name=name, call_id=call_id, arguments=json.dumps(arguments))


def output(text, call_id="c"):
    return response("function_call_output", call_id=call_id, output=text)


def tokens(prompt_tokens, reply=10):
    return {"input_tokens": prompt_tokens, "output_tokens": reply, "total_tokens": prompt_tokens + reply}


def count(last, total, second=0):
    return event("token_count", second, info={"last_token_usage": tokens(last), "total_token_usage": tokens(total)})


def rollout(home, *rows, name=THREAD, day="2026-03-02", store=".codex/sessions/2026/03/02"):
    return write_lines(home / store / f"rollout-{day}T09-00-00-{name}.jsonl", rows)
