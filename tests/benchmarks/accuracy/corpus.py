"""A folder of labelled sessions, and what skribbl finds in them."""

import json
import lzma
import tempfile
import time
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from skribbl.agents.locator import recognise
from skribbl.config import Config
from skribbl.errors import SkribblError, trouble_with
from skribbl.history.report.data import read_report

LOOP_KINDS = ("repeat", "error-loop", "revisit", "stale-state")
SAID_DID_KINDS = ("false-claim", "unverified-claim", "ignored-instruction")
CONVERSATION_KINDS = (*SAID_DID_KINDS, "repeated-correction")
KINDS = LOOP_KINDS + CONVERSATION_KINDS


class Episode(Struct):
    kind: Literal[KINDS]
    strength: Literal["clear", "arguable"]
    first: int
    last: int
    also: list[Literal[KINDS]] = []
    what: str = ""

    @property
    def kinds(self):
        return {self.kind, *self.also}


class Label(Struct):
    session: str
    episodes: list[Episode]
    split: str = ""


class Finding(Struct):
    signal: str
    severity: str
    line: int
    message: str = ""

    @property
    def is_flag(self):
        return self.severity != "note" and self.signal in KINDS


def load_json(path, shape):
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except (OSError, msgspec.DecodeError) as error:
        raise SkribblError(trouble_with(path, error)) from None


def read_labels(folder, split=None):
    path = folder / "labels.json"
    labels = [label for label in load_json(path, list[Label]) if split in (None, label.split)]
    if not labels:
        raise SkribblError(f"{path}: no session is in the split {split}" if split else f"{path}: lists no session")
    return labels


def read_transcript(folder, session):
    for place in (folder, folder / "sessions"):
        for suffix, open_file in ((".jsonl", open), (".jsonl.xz", lzma.open)):
            path = place / f"{session}{suffix}"
            if path.exists():
                try:
                    with open_file(path, "rb") as file:
                        return file.read()
                except (OSError, EOFError, lzma.LZMAError) as error:
                    raise SkribblError(trouble_with(path, error)) from None
    raise SkribblError(f"{folder}: has no {session}.jsonl or {session}.jsonl.xz, nor has its sessions/")


def find(session, transcript):
    """The findings with default settings. The transcript is read alone, so no file beside it can add to them."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{Path(session).name}.jsonl")
        path.write_bytes(transcript)
        report = read_report(recognise(path), Config(), time.time())
    return [Finding(found.signal, found.severity, found.line, found.message) for found in report.findings]


def is_backdated(session, transcript, flag):
    """Whether the flag is missing when the transcript ends at the flag's line."""
    if _is_one_document(transcript):
        return False  # it cannot be cut at a line
    start = b"\n".join(transcript.split(b"\n")[: flag.line]) + b"\n"
    raised = {(found.signal, found.line) for found in find(session, start) if found.is_flag}
    return (flag.signal, flag.line) not in raised


def _is_one_document(transcript):
    try:
        json.loads(transcript)
    except ValueError:
        return False
    return True
