"""Codex: where its sessions are, and which files make up one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path

from skribbl.agents.base import Agent, Limit, Listing, Part, Transcript, WindowFacts, Wording, home_folder, list_file
from skribbl.agents.codex.parser import CodexParser
from skribbl.agents.codex.rollouts import Catalogue, Continuation, Rollout
from skribbl.agents.settings import read_toml, whole_number
from skribbl.events import MAIN
from skribbl.sources.lines import LineSource
from skribbl.sources.sample import Sample
from skribbl.text import short_tokens

RECORDED_PERCENT = 95  # of the model's window, in a transcript
COMPACTING_PERCENT = 90


class Codex(Agent):
    name = "codex"
    title = "Codex"
    wording = Wording(resume="codex resume {id}", clear="/new", compact="/compact")

    def __init__(self) -> None:
        self._catalogue = Catalogue()

    def roots(self) -> list[Path]:
        return [home_folder("CODEX_HOME", ".codex")]

    def discover(self, root: Path, folder: Path | None) -> Iterator[Listing]:
        threads, wanted = _newest(self._catalogue.under(root).values()), str(folder)
        for rollout in threads.values():
            header = self._catalogue.header(rollout)
            stands_alone = header.parent not in threads  # the spend of an orphaned subagent must count somewhere
            if stands_alone if folder is None else header.folder == wanted and not header.subagent:
                yield from list_file(self.name, rollout.path, rollout.thread)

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
        if (own := Rollout.of(transcript.path)) is None:
            return super().parts(transcript)
        files = self._catalogue.around(own.path)
        earlier = list(self._earlier(own, files))
        main = Part(MAIN, self._continuation(own) if earlier else LineSource(own.path), self.parser(transcript))
        return [*earlier, main, *self._subagents(own, files)]

    def limit(self, facts: WindowFacts) -> Limit | None:
        if not facts.window:
            return None
        window = facts.window * 100 // RECORDED_PERCENT
        usual = window * COMPACTING_PERCENT // 100
        chosen = whole_number(read_toml(self.roots()[0] / "config.toml").get("model_auto_compact_token_limit"))
        if chosen and chosen < usual:
            return Limit(chosen, "model_auto_compact_token_limit in your settings")
        return Limit(usual, f"{COMPACTING_PERCENT}% of the {short_tokens(window)} window")

    def _earlier(self, own: Rollout, files: dict[str, Rollout]) -> Iterator[Part]:
        """The files that a fork or a reverted thread builds on, and those that a revert left behind, oldest first."""
        kept: dict[str, int] = {}
        header = own_header = self._catalogue.header(own)
        while (base := header.base) and base.thread_id in files and base.thread_id not in (*kept, own.id):
            kept[base.thread_id] = base.end_byte_offset
            header = self._catalogue.header(files[base.thread_id])
        foreign = [files[name] for name in reversed(kept) if files[name].thread != own.thread]
        reverted = [file for file in files.values() if file.thread == own.thread and file.age_order < own.age_order]
        for file in [*foreign, *sorted(reverted, key=lambda file: file.age_order)]:
            parser = CodexParser(kept.get(file.id, 0), file.thread != own.thread, own.thread, own_header.folder)
            yield Part(file.id, self._continuation(file), parser)

    def _continuation(self, file: Rollout) -> Continuation:
        return Continuation(file.path, self._catalogue.header(file).ordinal)

    def _subagents(self, own: Rollout, files: dict[str, Rollout]) -> Iterator[Part]:
        since = _day_before(files.get(own.thread, own).started)
        children: dict[str, list[Rollout]] = defaultdict(list)
        for file in files.values():
            if file.started >= since and (parent := self._catalogue.header(file).parent) and file.thread != own.thread:
                children[parent].append(file)
        family = sorted(children.pop(own.thread, []))
        for file in family:  # which grows, by each member's own subagents
            family += sorted(children.pop(file.thread, []))
            yield Part(file.id, LineSource(file.path), CodexParser(), file.thread)


def _newest(rollouts: Iterable[Rollout]) -> dict[str, Rollout]:
    threads: dict[str, Rollout] = {}
    for rollout in rollouts:
        if (other := threads.get(rollout.thread)) is None or other.age_order < rollout.age_order:
            threads[rollout.thread] = rollout
    return threads


def _day_before(started: str) -> str:
    """Names are in local time, which can go backwards."""
    try:
        return (date.fromisoformat(started[:10]) - timedelta(days=1)).isoformat()
    except (ValueError, OverflowError):
        return ""


AGENT = Codex()
