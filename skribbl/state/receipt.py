"""What was said beside what was done, for one turn."""

from msgspec import Struct

from skribbl.state.claims import JudgedClaim
from skribbl.state.clock import Moment


class Receipt(Struct, frozen=True):
    at: Moment  # of the closing reply
    closing: str  # its first sentence, which is where an agent sums up
    admits: bool  # it says that something still fails, or was not run
    claims: tuple[JudgedClaim, ...]
