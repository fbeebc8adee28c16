"""What is worth a notification, and the claim that makes each go out once however many windows are open."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from skribbl.agents.base import Transcript
from skribbl.config import NotifyConfig
from skribbl.session.cache_files import KEPT_SECONDS
from skribbl.session.sidecar import storage_key
from skribbl.session.snapshot import LEVEL_WORDS, SEVERITY_LEVELS, Snapshot
from skribbl.session.verdict import fill_key
from skribbl.storage import cache_dir, delete_old_files, make_private_dir, write_cache
from skribbl.text import hex_digest, short_tokens

AlertKind = Literal["blocked", "failed", "verdict", "fill", "waiting"]


class Alert(NamedTuple):
    kind: AlertKind
    key: str  # the same in every window, and never again in this session
    at: float | None  # no later than when it began
    headline: str
    message: str


class Alerts:
    """Picks what is news to the user from one snapshot after another, of any number of sessions."""

    def __init__(self, config: NotifyConfig, now: float) -> None:
        self._config, self._opened = config, now
        self._seen: dict[Transcript, set[str]] = {}

    def take(self, snapshot: Snapshot, now: float) -> Alert | None:
        """The most urgent news, if this process is the one to tell it.

        What comes too soon after the session's last notification is left for a later call, if it still holds then.
        """
        if snapshot.progress < 1:
            return None
        transcript, current = snapshot.transcript, list(_current(snapshot, self._config))
        if transcript not in self._seen:  # what was so before the window opened is no news
            self._seen[transcript] = {alert.key for alert in current if (alert.at or 0) <= self._opened}
        news = [alert for alert in current if alert.key not in self._seen[transcript]]
        if not news or 0 <= now - _last_claim(transcript) < self._config.min_seconds:
            return None
        self._seen[transcript].update(alert.key for alert in news)
        if not _claim(transcript, news[0].key, now):
            return None
        for covered in news[1:]:
            _claim(transcript, covered.key, now)
        return news[0]


def _current(snapshot: Snapshot, config: NotifyConfig) -> Iterator[Alert]:
    """The most urgent first."""
    status, context, verdict = snapshot.status, snapshot.context, snapshot.verdict
    key = f"{status.state}/{status.since or snapshot.line}"
    if status.state == "blocked" and config.when_blocked:
        wanted = "Approve the plan" if status.needs == "plan" else "Needs permission"
        yield Alert("blocked", key, status.since, "blocked", ": ".join(filter(None, (wanted, status.detail))))
    if status.state == "failed" and config.when_blocked:
        yield Alert("failed", key, status.since, "failed", status.detail)
    for view in snapshot.findings:
        if view.active and view.finding.rank:
            headline = LEVEL_WORDS[SEVERITY_LEVELS[view.finding.severity]]
            yield Alert("verdict", view.key, view.finding.raised.time, headline, view.finding.message)
    if context.is_past_line or context.is_nearly_full:
        message = f"The context holds {context.fill_text} tokens; your line is {short_tokens(context.warn_at)}."
        yield Alert("fill", fill_key(snapshot.compactions), snapshot.started, "context filling up", message)
    if verdict.cause == "time":
        yield Alert("verdict", verdict.key, snapshot.started, LEVEL_WORDS[verdict.level], verdict.reason)
    if status.state == "waiting" and config.when_waiting and snapshot.ledger.requests:
        message = status.detail or f"{snapshot.agent_title} is waiting for you."
        yield Alert("waiting", key, status.since, "waiting for you", message)


def _claim(transcript: Transcript, key: str, now: float) -> bool:
    """Whoever creates the file tells the user. Without a cache to write to, every window does."""
    folder, name = cache_dir() / "notified", storage_key(transcript)
    with suppress(OSError):
        try:
            (make_private_dir(folder) / f"{name}-{hex_digest(key)}").touch(exist_ok=False)
        except FileExistsError:
            return False
        delete_old_files(folder, KEPT_SECONDS)
        write_cache(folder / name, str(now).encode())
    return True


def _last_claim(transcript: Transcript) -> float:
    with suppress(OSError, ValueError):
        return float((cache_dir() / "notified" / storage_key(transcript)).read_bytes())
    return 0
