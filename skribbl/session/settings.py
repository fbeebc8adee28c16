"""The config, checked against the signals and agents that exist."""

from skribbl.agents.registry import AGENT_NAMES
from skribbl.config import Config, read_config
from skribbl.signals.registry import SIGNAL_NAMES


def load_config() -> Config:
    return read_config(SIGNAL_NAMES, AGENT_NAMES)
