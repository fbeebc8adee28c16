"""Subagents for stories."""

from tests.story import Story


def delegate(story, name, brief, tell, *, recorded_as=None):
    """The story calls a subagent, whose own story `tell` writes. Its file is saved beside the parent's."""
    subagent = Story(story.project, story.session_id, start=story.time + 20).user(recorded_as or brief)
    tell(subagent)
    subagent.save(story.save().with_suffix("") / "subagents" / f"agent-{name}.jsonl")
    given = {"description": f"Ask {name}", "prompt": brief}
    story.call("Task", given, f"The report of {name}.")
    story.time = subagent.time + 1
    story.rows[-1]["timestamp"] = Story(start=story.time).row("user").rows[0]["timestamp"]
    return story
