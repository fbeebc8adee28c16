"""Finding sessions: of a folder, of the whole machine, or the one that a person named."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from skribbl.agents.base import Agent, Listing, Transcript, expanded
from skribbl.agents.reader import MALFORMED
from skribbl.agents.registry import AGENT_NAMES, agent_named
from skribbl.config import Config
from skribbl.errors import EmptyTranscriptError, SkribblError, naming_errors, reason
from skribbl.projects import spellings, worktrees
from skribbl.sources.sample import Sample

_ATIF_VERSION = re.compile(rb'"(ATIF-v?[\d.]{1,9})"')


class SessionLocator:
    def __init__(self, config: Config, agent: str | None = None) -> None:
        self._config = config
        self.agent_names: Sequence[str] = [agent] if agent else AGENT_NAMES
        self.troubles: dict[Path, str] = {}  # roots that could not be searched to the end

    def trouble_lines(self) -> tuple[str, ...]:
        """The items are copied first, since another thread may be searching."""
        return tuple(f"{root}: {why}" for root, why in list(self.troubles.items()))

    def roots(self, folder: Path | None = None) -> list[tuple[Agent, Path]]:
        """Everywhere that is searched, whether it exists or not, with what this or the current project adds."""
        with suppress(OSError):  # the current folder may be gone
            folder = folder or Path.cwd()
        found = []
        for agent in map(agent_named, self.agent_names):
            added = map(expanded, self._config.roots.get(agent.name, ()))
            chosen = agent.chosen_roots(folder) if folder else []
            found += [(agent, root) for root in dict.fromkeys([*agent.roots(), *chosen, *added])]
        return found

    def everywhere(self) -> list[Listing]:
        """Every session, newest first."""
        return self._search([None])

    def near(self, folder: Path) -> list[Listing]:
        """The sessions of this folder, newest first; with none, those of the closest folder above that has any."""
        for names in project_folders(folder):
            if found := self._in_folder(names):
                return found
        return []

    def of_project(self, folder: Path) -> list[Listing]:
        """The sessions near this folder and in each worktree of its repository, newest first."""
        listings = self.near(folder)
        for worktree in worktrees(folder):
            if worktree != folder:  # not `near`: above a worktree that was deleted lie other projects
                listings += self._in_folder(next(project_folders(worktree)))
        found = {listing.transcript: listing for listing in listings}
        return sorted(found.values(), key=lambda listing: listing.modified, reverse=True)

    def resolve(self, name: str | None, folder: Path) -> Transcript:
        """The session that a command line names: a path, `database#id`, an id or its prefix, else the newest here."""
        if name is None:
            if found := self.near(folder):
                return found[0].transcript
            raise SkribblError(f"no session found for {folder}; `skribbl doctor` shows where skribbl looks")
        database, _, key = name.rpartition("#")
        if database and not os.path.lexists(name) and os.path.lexists(database):
            return recognise(Path(database), key)
        if os.path.lexists(name) or Path(name).suffix or Path(name).name != name:
            return recognise(Path(name))
        return self._by_id(name)

    def _by_id(self, prefix: str) -> Transcript:
        matches = [found for found in self.everywhere() if prefix and found.id.startswith(prefix)]
        matches = [found for found in matches if found.id == prefix] or matches
        ids = list(dict.fromkeys(found.id for found in matches))
        if not ids:
            raise SkribblError(f"{prefix}: no such file, and no session has this id")
        if len(ids) > 1:
            raise SkribblError(f"{prefix}: {len(ids)} sessions begin so, such as {ids[0]} and {ids[1]}")
        return matches[0].transcript

    def _in_folder(self, names: Sequence[Path]) -> list[Listing]:
        return self._search([spelling for name in names for spelling in spellings(name)])

    def _search(self, folders: Sequence[Path | None]) -> list[Listing]:
        found: dict[tuple[str, str], Listing] = {}
        for agent, root in self.roots(folders[0]):
            for folder in folders:
                for listing in self._discover(agent, root, folder):
                    found.setdefault((listing.transcript.location, listing.transcript.key), listing)
        return sorted(found.values(), key=lambda listing: listing.modified, reverse=True)

    def _discover(self, agent: Agent, root: Path, folder: Path | None) -> Iterator[Listing]:
        try:
            if root.exists():
                if root.is_dir():
                    os.scandir(root).close()  # a glob would take a forbidden folder for an empty one
                yield from agent.discover(root, folder)
        except (OSError, SkribblError, *MALFORMED) as error:  # one damaged store must not hide the others
            self.troubles[root] = reason(error)


def project_folders(folder: Path) -> Iterator[list[Path]]:
    """The folder and those above it, each with and without symlinks resolved.

    The walk ends at the top of a repository or worktree, and never reaches the home folder: a session there is
    about something else.
    """
    real = folder.resolve()
    typed = Path(os.environ.get("PWD", folder))
    if os.path.realpath(typed) != str(real):
        typed = folder.absolute()
    home = Path.home().resolve()
    while True:
        yield list(dict.fromkeys([real, typed] if typed.resolve() == real else [real]))
        if os.path.lexists(real / ".git") or real == home or real.parent in (home, real.parent.parent):
            return
        real, typed = real.parent, typed.parent


def recognise(path: Path, key: str = "") -> Transcript:
    """Which agent wrote this file, by its content."""
    sample = Sample(path)
    with naming_errors(path):
        if path.exists() and not path.is_file():
            raise SkribblError(f"{path}: is {'a folder' if path.is_dir() else 'a pipe or device'}, not a transcript")
        if not sample.start and not sample.rows:
            raise EmptyTranscriptError(f"{path}: is empty")
        agent = next((agent for agent in map(agent_named, AGENT_NAMES) if _recognises(agent, sample)), None)
    if agent is None:
        if sample.start.startswith(b"{") and not sample.rows and not sample.document:
            raise EmptyTranscriptError(f"{path}: holds no complete JSON record")
        if version := _ATIF_VERSION.search(sample.start):
            raise SkribblError(f"{path}: is {version[1].decode()}; skribbl reads only ATIF 1, as one JSON document")
        raise SkribblError(f"{path}: not a transcript of any agent that skribbl knows")
    return Transcript(agent.name, str(path.absolute()), _choose_key(path, agent.keys(path), key))


def _recognises(agent: Agent, sample: Sample) -> bool:
    try:
        return agent.recognises(sample)
    except MALFORMED:
        return False


def _choose_key(path: Path, keys: list[str], wanted: str) -> str:
    matches = [wanted] if wanted in keys else [key for key in keys if key.startswith(wanted)]
    if wanted and len(matches) != 1:
        raise SkribblError(f"{path}: {'more than one' if matches else 'no'} session has the id {wanted}")
    return matches[0] if matches else ""
