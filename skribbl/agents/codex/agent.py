"""Codex: where its sessions are, and which files make up one."""

from collections.abc import Iterator
from pathlib import Path

from skribbl.agents.base import (
    PROMPT,
    Agent,
    Limit,
    Listing,
    Part,
    Transcript,
    WindowFacts,
    Wording,
    home_folder,
    list_file,
)
from skribbl.agents.codex.parser import CodexParser
from skribbl.agents.codex.rollouts import Catalogue, Continuation, Rollout, RolloutStore
from skribbl.agents.common.fields import whole_number
from skribbl.agents.common.limits import first_not_passed, whole_window
from skribbl.agents.common.settings import read_toml
from skribbl.events import MAIN
from skribbl.projects import folder_key
from skribbl.sources.lines import LineSource
from skribbl.sources.sample import Sample
from skribbl.text import short_tokens

RECORDED_PERCENT = 95  # of the model's window, in a transcript
COMPACTING_PERCENT = 90


class Codex(Agent):
    name = "codex"
    title = "Codex"
    wording = Wording(resume="codex resume {id}", clear="/new", compact="/compact")
    start_command = ("codex", PROMPT)

    def __init__(self) -> None:
        self._catalogue = Catalogue()

    def roots(self) -> list[Path]:
        return [home_folder("CODEX_HOME", ".codex")]

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        store, wanted = self._catalogue.under(root), folder and folder_key(folder)
        for thread, files in store.threads.items():
            header = store.header(files[-1])
            if folder:
                listed = folder_key(header.folder) == wanted and not header.subagent
            else:
                listed = header.parent not in store.threads  # the spend of an orphaned subagent must count somewhere
            if listed:
                yield from list_file(self.name, files[-1].path, thread)

    def recognises(self, sample: Sample) -> bool:
        return any(
            (row.get("type") in ("session_meta", "response_item", "event_msg") and isinstance(row.get("payload"), dict))
            or ("type" not in row and row.keys() >= {"id", "timestamp", "instructions"})
            or row.get("record_type") == "state"
            for row in sample.rows
        )

    def parser(self, transcript: Transcript) -> CodexParser:
        return CodexParser()

    def parts(self, transcript: Transcript) -> list[Part]:
        own = Rollout.of(transcript.path)
        if own is None:
            return super().parts(transcript)
        store = self._catalogue.around(own.path)
        earlier = list(_earlier_parts(own, store))
        main = Part(MAIN, Continuation(own.path, store.header(own).ordinal if earlier else 0), self.parser(transcript))
        subagents = [
            Part(file.id, LineSource(file.path), CodexParser(), file.thread) for file in store.descendants(own)
        ]
        return [*earlier, main, *subagents]

    def limit(self, facts: WindowFacts) -> Limit | None:
        if not facts.window:
            return None
        window = facts.window * 100 // RECORDED_PERCENT
        usual = window * COMPACTING_PERCENT // 100
        points = [Limit(usual, f"{COMPACTING_PERCENT}% of the {short_tokens(window)} window")]
        chosen = whole_number(read_toml(self.roots()[0] / "config.toml").get("model_auto_compact_token_limit"))
        if chosen and chosen < usual:
            points.insert(0, Limit(chosen, "model_auto_compact_token_limit in your settings"))
        return first_not_passed(facts.peak, *points, whole_window(window))


def _earlier_parts(own: Rollout, store: RolloutStore) -> Iterator[Part]:
    """The files that a fork or a reverted thread builds on, and those that a revert left behind, oldest first."""
    kept: dict[str, int] = {}
    file = own
    while (base := store.header(file).base) and base.thread_id in store.files and base.thread_id not in kept:
        kept[base.thread_id], file = base.end_byte_offset, store.files[base.thread_id]
    foreign = [store.files[name] for name in reversed(kept) if store.files[name].thread != own.thread]
    reverted = [file for file in store.threads.get(own.thread, ()) if file.age_order < own.age_order]
    for file in foreign + reverted:
        parser = CodexParser(kept.get(file.id, 0), file.thread != own.thread, own.thread, store.header(own).folder)
        yield Part(file.id, Continuation(file.path, store.header(file).ordinal), parser)


AGENT = Codex()
