"""Who is asked."""

from skribbl.audit.auditors.base import Auditor
from skribbl.audit.auditors.claude_code import ClaudeCode
from skribbl.audit.auditors.codex import Codex
from skribbl.audit.auditors.command import Command
from skribbl.audit.auditors.endpoint import Endpoint
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.session.snapshot import Snapshot


def choose_auditor(config: Config, snapshot: Snapshot) -> Auditor:
    """By default the agent that wrote the session, which has seen the text. No other party is ever a fallback."""
    agent, via = snapshot.transcript.agent, config.audit.via
    name = agent if via == "agent" else via
    session_model = snapshot.model if name == agent else ""
    match name:
        case "claude-code":
            return ClaudeCode(config, session_model)
        case "codex":
            return Codex(config, session_model)
        case "endpoint":
            return Endpoint(config)
        case "command":
            return Command(config)
    raise SkribblError(
        f"{snapshot.agent_title} cannot audit; choose who does with audit.via in config.toml, or with --via: "
        "claude-code, codex, endpoint or command"
    )
