"""The list of agents. Each is imported when it is first needed, so that a hook pays for one only."""

from functools import cache
from importlib import import_module

from skribbl.agents.base import Agent

AGENT_NAMES = (
    "claude-code",
    "codex",
    "kimi-code",
    "kimi-cli",
    "gemini",
    "opencode",
    "copilot",
    "pi",
    "qwen",
    "cursor",
    "atif",
)


@cache
def agent_named(name: str) -> Agent:
    """`AGENT` of the module with this name or, if that is a package, of its module `agent`."""
    module = import_module(f"skribbl.agents.{name.replace('-', '_')}")
    agent: Agent = (import_module(".agent", module.__name__) if hasattr(module, "__path__") else module).AGENT
    return agent
