"""The read-only MCP server."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path

from zeromcp import McpServer, McpToolError

import skribbl
from skribbl.config import Config
from skribbl.errors import reason
from skribbl.mcp.tools import Tools
from skribbl.redact import excerpt

INSTRUCTIONS = (
    "A record of this project's coding sessions, of every agent: what was asked, tried, and how it turned out."
)


def make_server(config: Config, folder: Path) -> McpServer:
    server, tools = McpServer("skribbl", skribbl.__version__, INSTRUCTIONS), Tools(config, folder)
    for tool in (tools.state, tools.tried, tools.search, tools.lines):
        server.tool(_with_short_errors(tool), read_only=True, open_world=False)
    return server


def _with_short_errors(tool: Callable[..., str]) -> Callable[..., str]:
    """The library would send a traceback, which is long and not redacted."""

    @wraps(tool)
    def call(**arguments: object) -> str:
        try:
            return tool(**arguments)
        except Exception as error:
            raise McpToolError(excerpt(reason(error), 300)) from None

    return call
