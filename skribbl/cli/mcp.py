import click

from skribbl.session.settings import load_config
from skribbl.storage import current_dir


@click.command()
def mcp() -> None:
    """Let an agent ask about this project's sessions.

    This is a read-only MCP server on stdio, which the agent starts by itself once it is registered.

    \b
    To register it:
      skribbl setup claude-code --mcp    or codex

    \b
    For other agents, from their documentation and not tried:
      gemini mcp add --scope user skribbl skribbl mcp    or qwen
      copilot mcp add skribbl -- skribbl mcp             or pi
      opencode mcp add --global skribbl -- skribbl mcp   OpenCode 2

    \b
    For Kimi Code and Cursor, likewise, in mcp.json:
      {"mcpServers": {"skribbl": {"command": "skribbl", "args": ["mcp"]}}}
    """
    from skribbl.mcp.server import make_server

    make_server(load_config(), current_dir()).stdio()
