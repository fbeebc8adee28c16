"""The config, checked against the signals and agents that exist."""

import os

from skribbl.agents.registry import AGENT_NAMES
from skribbl.config import Config, config_path, read_config


def load_config() -> Config:
    if not os.path.lexists(config_path()):
        return Config()
    from skribbl.signals.registry import SIGNAL_NAMES  # slow to import, and `usage` needs it for nothing else

    return read_config(SIGNAL_NAMES, AGENT_NAMES)
