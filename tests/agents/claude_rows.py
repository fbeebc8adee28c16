"""Claude Code rows that a Story does not write by itself."""

from tests.agents.writers.files import write_lines


def usage(fresh=100, output=10, **more):
    return {"input_tokens": fresh, "output_tokens": output, **more}


def message(reply_id, tokens=None, content="Done.", model="claude-opus-5-6"):
    return {"id": reply_id, "model": model, "content": content, "usage": tokens or usage()}


def reply(story, reply_id, tokens=None, content="Done.", model="claude-opus-5-6", **fields):
    return story.wait(5).row("assistant", message=message(reply_id, tokens, content, model), **fields)


def user_row(story, content, **fields):
    return story.wait(5).row("user", message={"role": "user", "content": content}, **fields)


def save_subagent(parent, child, place="subagents/agent-a1.jsonl"):
    """`place` is relative to the parent's own folder."""
    path = parent.save().with_suffix("") / place
    write_lines(path, [row | {"isSidechain": True, "sessionId": parent.session_id} for row in child.rows])
    return path
