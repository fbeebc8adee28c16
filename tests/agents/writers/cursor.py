import re

from tests.agents.steps import SESSION_ID, Edit, Prompt, Read, Run, Say
from tests.agents.writers.files import write_lines


def write(steps, home, folder):
    project = re.sub("[^A-Za-z0-9]", "-", str(folder)).lstrip("-")
    path = home / ".cursor/projects" / project / "agent-transcripts" / SESSION_ID / f"{SESSION_ID}.jsonl"
    return write_lines(path, [row for step in steps for row in step_rows(step, folder)])


def step_rows(step, folder):
    match step:
        case Prompt(text):
            return [message("user", type="text", text=f"<user_query>\n{text}\n</user_query>")]
        case Say(text):
            return [message("assistant", type="text", text=text), {"type": "turn_ended", "status": "success"}]
        case Run(command):
            return [call("Shell", command=command)]
        case Edit(path, old, new):
            return [call("StrReplace", path=str(folder / path), old_string=old, new_string=new)]
        case Read(path):
            return [call("Read", path=str(folder / path))]
    return []


def message(role, **block):
    return {"role": role, "message": {"content": [block]}}


def call(name, **given):
    return message("assistant", type="tool_use", name=name, input=given)
