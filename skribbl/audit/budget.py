"""What live audits have spent on a session, and whether they may make another call."""

import msgspec

from skribbl.agents.base import Transcript
from skribbl.audit.plan import Cost, total
from skribbl.config import AuditConfig
from skribbl.errors import PostponedError, SkribblError, naming_errors
from skribbl.session.sidecar import audits_path
from skribbl.session.snapshot import SpendView
from skribbl.storage import make_private_dir, write_atomic
from skribbl.text import count, money


class Budget:
    """Kept in the state folder, so that all windows share it. Only the holder of the session's lock may charge it."""

    def __init__(self, transcript: Transcript, settings: AuditConfig) -> None:
        self._settings = settings
        self._path = audits_path(transcript).with_suffix(".live.json")
        self.calls = self._read()

    @property
    def text(self) -> str:
        """`2 of 10 calls, 31k tokens, $0.21`"""
        calls = f"{len(self.calls)} of {count(self._settings.live_max_calls, 'call')}"
        return f"{calls}, {total(self.calls).text}" if self.calls else calls

    def reserve(self, estimate: Cost, session: SpendView) -> None:
        """Charge a call before it is made, so that it counts even if skribbl is killed."""
        refusal = self._refusal(estimate, session)
        if refusal:
            raise PostponedError(refusal)
        self._write([*self.calls, estimate])

    def settle(self, cost: Cost) -> None:
        """Replace the last call's estimate with what it cost."""
        self._write([*self.calls[:-1], cost])

    def _refusal(self, estimate: Cost, session: SpendView) -> str:
        settings, spent = self._settings, total(self.calls)
        if len(self.calls) >= settings.live_max_calls:
            return "no calls are left"
        dollars = (spent.dollars or 0) + (estimate.dollars or 0)
        if dollars > settings.live_max_dollars:
            return f"the next call would pass {money(settings.live_max_dollars)}"
        if estimate.dollars is not None and session.dollars is not None:
            wanted, whole = dollars, session.dollars
        elif session.usage:
            wanted, whole = spent.tokens + estimate.tokens, session.usage.total
        else:
            return "the session's spend is unknown"
        if wanted > whole * settings.live_percent / 100:
            return f"the next call would pass {settings.live_percent:g}% of the session's spend"
        return ""

    def _read(self) -> list[Cost]:
        with naming_errors(self._path):
            try:
                return msgspec.json.decode(self._path.read_bytes(), type=list[Cost])
            except FileNotFoundError:
                return []
            except msgspec.DecodeError:
                raise SkribblError(f"{self._path}: is damaged; delete it to start the live budget afresh") from None

    def _write(self, calls: list[Cost]) -> None:
        with naming_errors(self._path):
            make_private_dir(self._path.parent)
            write_atomic(self._path, msgspec.json.encode(calls))
        self.calls = calls
