"""The list of signals, in the order in which they see each event."""

from skribbl.signals.base import Signal
from skribbl.signals.dropped_rule import DroppedRule
from skribbl.signals.error_loop import ErrorLoop
from skribbl.signals.false_claim import FalseClaim
from skribbl.signals.ignored_instruction import IgnoredInstruction
from skribbl.signals.repeat import Repeat
from skribbl.signals.repeated_correction import RepeatedCorrection
from skribbl.signals.revisit import Revisit
from skribbl.signals.slips import Slips
from skribbl.signals.sprawl import Sprawl
from skribbl.signals.stale_state import StaleState
from skribbl.signals.unverified_claim import UnverifiedClaim

SIGNALS: tuple[type[Signal], ...] = (
    Repeat,
    ErrorLoop,
    Revisit,
    RepeatedCorrection,
    FalseClaim,
    UnverifiedClaim,
    IgnoredInstruction,
    StaleState,
    Slips,
    Sprawl,
    DroppedRule,
)
SIGNAL_NAMES = tuple(signal.name for signal in SIGNALS)
LOOP_SIGNALS = frozenset(signal.name for signal in SIGNALS if signal.is_loop)
