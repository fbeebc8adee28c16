"""The list of signals."""

from skribbl.signals.base import Signal
from skribbl.signals.error_loop import ErrorLoop

SIGNALS: tuple[type[Signal], ...] = (ErrorLoop,)
SIGNAL_NAMES = tuple(signal.name for signal in SIGNALS)
