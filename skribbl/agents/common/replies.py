"""Telling one reply from the next, where a reply takes several rows and a gateway may give them all one id."""

from msgspec import Struct

from skribbl.agents.common.recent import remember

RANDOM_ID_LENGTH = 20  # a shorter id is a constant or a counter, which other sessions will have too
REPLIES_KEPT = 16


class ReplyRow(Struct, gc=False, array_like=True):
    """What one row says of its reply."""

    id: str  # as the API gave it
    prompt: int  # tokens; 0 if the row has none
    time: str
    request: str  # anything that stays the same within one call to the model
    finished: bool = False


class SeenReply(Struct, gc=False, array_like=True):
    key: str  # unique across sessions, and the same in every copy of the reply
    first_use: str  # the time of the first reply with this id
    reuses_id: bool
    row: ReplyRow  # its latest
    inputs: int  # how many had come by then


class Replies(Struct):
    inputs: int = 0  # the parser adds one for each prompt or result that the model is given
    recent: dict[str, SeenReply] = {}

    def add(self, row: ReplyRow, stream: str = "") -> SeenReply:
        """The reply that this row continues or begins."""
        reply = self.recent.get(stream + row.id)
        if reply and not _is_another(row, reply.row, after_input=self.inputs > reply.inputs):
            reply.row, reply.inputs = row, self.inputs
            return reply
        first_use = reply.first_use if reply else row.time
        reuses_id = row.time != first_use
        # Some copies of a reply get a new time, so it is left out wherever the id may be trusted.
        trusted = len(row.id) >= RANDOM_ID_LENGTH and row.prompt > 0 and not reuses_id
        time = "" if trusted else row.time
        reply = SeenReply(f"{row.id}/{row.prompt}/{time}", first_use, reuses_id, row, self.inputs)
        remember(self.recent, stream + row.id, reply, REPLIES_KEPT)
        return reply


def _is_another(row: ReplyRow, earlier: ReplyRow, *, after_input: bool) -> bool:
    """An input alone proves nothing: results can stand between the rows of one reply."""
    if row.prompt == earlier.prompt:
        return after_input and row.request != earlier.request and len(row.id) < RANDOM_ID_LENGTH
    if row.prompt and earlier.prompt:
        return after_input or earlier.finished
    # Some gateways give the counts only in a reply's last row.
    return after_input and (earlier.finished or row.request != earlier.request)
