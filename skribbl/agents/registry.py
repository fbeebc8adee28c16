"""The list of agents. Each is imported when it is first needed, so that a hook pays for one only."""

from functools import cache
from importlib import import_module

from skribbl.agents.base import Agent

_MODULES = {
    "claude-code": "claude_code.agent",
}
AGENT_NAMES = tuple(_MODULES)


@cache
def agent_named(name: str) -> Agent:
    agent: Agent = import_module(f"skribbl.agents.{_MODULES[name]}").AGENT
    return agent
