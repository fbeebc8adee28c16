"""The list of agents. Each is imported when it is first needed, so that a hook pays for one only."""

from functools import cache
from importlib import import_module

from skribbl.agents.base import Agent

AGENT_NAMES = (
    "claude-code",
)


@cache
def agent_named(name: str) -> Agent:
    agent: Agent = import_module(f"skribbl.agents.{name.replace('-', '_')}").AGENT
    return agent
