"""The config, checked against the signals and agents that exist."""

import os

from skribbl.agents.registry import AGENT_NAMES
from skribbl.config import Config, config_path, read_config
from skribbl.errors import SkribblError


def load_config() -> Config:
    if not os.path.lexists(config_path()):
        return Config()
    from skribbl.signals.registry import SIGNAL_NAMES, SIGNALS  # slow to import, and `usage` needs it for nothing else

    config = read_config(SIGNAL_NAMES, AGENT_NAMES)
    for signal in SIGNALS:
        if not signal.threshold and signal.name in config.signals and config.signals[signal.name].threshold:
            raise SkribblError(f"{config_path()}: unknown key signals.{signal.name}.threshold; allowed: enabled")
    return config
