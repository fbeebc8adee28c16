"""Best-effort removal of secrets from text that leaves the program."""

import re

from skribbl.secrets.known import KnownSecrets
from skribbl.text import clean, clip

MASK = "[redacted]"


def redact(text: str, known: KnownSecrets | None = None) -> str:
    """The text with each secret as `[redacted]`. `known` carries secrets from one text to the next.

    The number in a mask is dropped, as it would help someone to guess a weak password.
    """
    return re.sub(r"\[redacted_\d{4}\]", MASK, (known or KnownSecrets()).redact(text))


def excerpt(text: str, width: int = 80) -> str:
    """One short line that is safe to show. It is cut last, since half a secret or half a mask would not be found."""
    return clip(redact(clean(text)), width)
