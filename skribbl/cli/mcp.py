import click

from skribbl.session.settings import load_config
from skribbl.storage import current_dir


@click.command()
def mcp() -> None:
    """Let an agent ask about this project's sessions.

    This is a read-only MCP server on stdio, which the agent starts by itself once it is registered.

    \b
    Examples:
      skribbl setup claude-code --mcp
      gemini mcp add --scope user skribbl skribbl mcp
    """
    from skribbl.mcp.server import make_server

    make_server(load_config(), current_dir()).stdio()
