"""What is known of a session beside its transcript: dismissals, and what the client told the guard."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from skribbl.agents.base import Transcript
from skribbl.errors import naming_errors
from skribbl.events import Quota
from skribbl.storage import cache_dir, make_private_dir, state_dir, write_atomic, write_cache
from skribbl.text import hex_digest


class Approval(Struct, frozen=True):
    """The client asked the user to allow a call."""

    at: float
    call: str  # redacted


class ClientReport(Struct, frozen=True):
    model: str = ""  # the window holds for this model only
    window: int | None = None
    compact_window: int | None = None
    cost: float | None = None  # includes side calls that leave no usage row
    quotas: tuple[Quota, ...] = ()
    approval: Approval | None = None  # the latest; the transcript shows whether it was answered
    tmux_pane: str = ""


def storage_key(transcript: Transcript) -> str:
    """A file name for one session, the same by whichever path it was reached."""
    return hex_digest(f"{transcript.path.resolve()}#{transcript.key}")


def client_report(transcript: Transcript) -> ClientReport:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(report_path(storage_key(transcript)).read_bytes(), type=ClientReport)
    return ClientReport()


def save_client_report(transcript: Transcript, report: ClientReport) -> None:
    if report != client_report(transcript):
        write_cache(report_path(storage_key(transcript)), msgspec.json.encode(report))


def dismissed(transcript: Transcript) -> frozenset[str]:
    """The keys of findings and verdicts."""
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_dismissed_path(transcript).read_bytes(), type=frozenset[str])
    return frozenset()


def dismissal_key(finding_id: str, severity: str, stored: frozenset[str]) -> str:
    """A dismissal holds until the severity rises. A bare id, as the first release stored, holds for good."""
    return finding_id if finding_id in stored else f"{finding_id}@{severity}"


def ever_dismissed(transcript: Transcript) -> frozenset[str]:
    """Ids of findings, at whichever severity they were dismissed."""
    return frozenset(re.sub("@(note|warning|alarm)$", "", key) for key in dismissed(transcript))


def toggle_dismissed(transcript: Transcript, key: str) -> None:
    path = _dismissed_path(transcript)
    with naming_errors(path):
        make_private_dir(path.parent)
        write_atomic(path, msgspec.json.encode(sorted(dismissed(transcript) ^ {key})))


def paths(transcript: Transcript) -> list[Path]:
    """The files that a snapshot depends on beside the transcript, whether they exist or not."""
    return [report_path(storage_key(transcript)), _dismissed_path(transcript), audits_path(transcript)]


def audits_path(transcript: Transcript) -> Path:
    return state_dir() / "audits" / f"{storage_key(transcript)}.json"


def report_path(key: str) -> Path:
    return cache_dir() / "clients" / f"{key}.json"


def _dismissed_path(transcript: Transcript) -> Path:
    return state_dir() / "dismissed" / f"{storage_key(transcript)}.json"
