"""`skribbl doctor`: what was looked for, found and skipped."""

import os
import platform
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import click

import skribbl
from skribbl.agents.base import Listing
from skribbl.agents.locator import SessionLocator
from skribbl.agents.registry import agent_named
from skribbl.cli.options import agent_option, find_transcript, session_argument
from skribbl.config import Config, config_path
from skribbl.errors import SkribblError, reason
from skribbl.history.window import tokenizer
from skribbl.redact import redact
from skribbl.session.session import Session
from skribbl.session.settings import load_config
from skribbl.storage import cache_dir, current_dir, state_dir
from skribbl.text import count, one_line, short_duration

RECENT_SESSIONS = 3
READ_SECONDS = 1  # for each of them
LINES_SHOWN = 5

Line = tuple[bool, str]  # False if it needs attention, and its text


@click.command()
@session_argument
@agent_option
@click.option("--fetch-tokenizer", is_flag=True, help="Download tiktoken's vocabulary. Nothing else uses the network.")
def doctor(session: str | None, agent: str | None, fetch_tokenizer: bool) -> None:
    """Show what skribbl looks for, finds and skips.

    A line that needs attention starts with "!". With SESSION, only that one is checked, to its end.

    \b
    Examples:
      skribbl doctor
      skribbl doctor --agent codex
      skribbl doctor session.jsonl
    """
    if fetch_tokenizer:
        click.echo(f"Saved the vocabulary to {tokenizer.fetch_vocabulary()}", err=True)
        return
    config, config_line = _config()
    click.echo(f"skribbl {skribbl.__version__}, Python {platform.python_version()}, {platform.system()}")
    if session:
        listing = Listing(find_transcript(session, agent, config), session, 0)
        _section(agent_named(listing.transcript.agent).title, _check_sessions([listing], config, seconds=float("inf")))
        _section("Config", [config_line])
        return
    for name in SessionLocator(config, agent).agent_names:
        _section(agent_named(name).title, _agent(SessionLocator(config, name), config))
    _section("Config", [config_line])
    _section("Cache", [_folder(cache_dir(), "every start will be slow")])
    _section("State", [_folder(state_dir(), "dismissals and earlier notes cannot be kept")])
    _section("Guard", _guard(agent))
    _section("Tokenizer", _tokenizer(config))


def _section(title: str, lines: Iterable[Line]) -> None:
    click.echo(f"\n{click.style(title, bold=True)}")
    for ok, text in lines:
        line = redact(one_line(text))
        click.echo(f"  {line}" if ok else click.style(f"! {line}", fg="yellow"))


def _config() -> tuple[Config, Line]:
    try:
        config = load_config()
    except SkribblError as error:
        return Config(), (False, f"{error} (this report uses the defaults)")
    if config.theme != Config().theme:
        from skribbl.tui.themes import theme_names

        if config.theme not in theme_names():
            return config, (False, f"{config_path()}: theme is {config.theme!r}; allowed: {', '.join(theme_names())}")
    status = "valid" if os.path.lexists(config_path()) else "none, so the defaults apply"
    return config, (True, f"{config_path()}: {status}")


def _agent(locator: SessionLocator, config: Config) -> Iterator[Line]:
    listings = locator.everywhere()
    if not locator.roots():
        yield True, "has no usual folder: give a file's path, or add [roots] to the config"
    for _, root in locator.roots():
        if root in locator.troubles:
            yield False, f"{root}: {locator.troubles[root]}"
        else:
            yield True, f"looked in {root}{'' if os.path.lexists(root) else ' (does not exist)'}"
    if listings:
        here, age = len(locator.near(current_dir())), short_duration(time.time() - listings[0].modified)
        yield True, f"{count(len(listings), 'session')}, {here} of this folder, the newest {age} ago"
        yield from _check_sessions(listings[:RECENT_SESSIONS], config, READ_SECONDS)
    elif any(root not in locator.troubles and os.path.lexists(root) for _, root in locator.roots()):
        yield True, "no sessions"


def _check_sessions(listings: list[Listing], config: Config, seconds: float) -> Iterator[Line]:
    """What these sessions hold that skribbl does not understand."""
    unknown: Counter[str] = Counter()
    skipped = unfinished = 0
    for listing in listings:
        session, deadline = Session(listing.transcript, config), time.monotonic() + seconds
        session.catch_up(lambda: time.monotonic() > deadline)  # noqa: B023 - called within this round
        if not session.caught_up:
            unfinished += 1
        yield from ((False, trouble) for trouble in session.troubles.values())
        for reader in session.readers.values():
            unknown.update(reader.parser.unknown)
            skipped += reader.skipped
            if reader.skipped:
                lines = ", ".join(map(str, reader.skipped_lines[:LINES_SHOWN]))
                more = ", …" if reader.skipped > LINES_SHOWN else ""
                yield False, f"{reader.part.source.path}: skipped {count(reader.skipped, 'line')} ({lines}{more})"
    if unknown:
        yield False, "unknown record types: " + ", ".join(f"{kind} ({times})" for kind, times in unknown.most_common())
    partly = f" ({unfinished} only in part)" if unfinished else ""
    totals = f"{count(skipped, 'line')} skipped, {count(len(unknown), 'unknown record type')}"
    yield True, f"checked {count(len(listings), 'session')}{partly}: {totals}"
    if gaps := agent_named(listings[0].transcript.agent).gaps:
        yield True, gaps


def _folder(folder: Path, consequence: str) -> Line:
    """Tries a write where the folder is or would be, without creating it."""
    try:
        with tempfile.TemporaryFile(dir=next(filter(os.path.lexists, [folder, *folder.parents])), buffering=0) as file:
            file.write(b"\n")
    except OSError as error:
        return False, f"{folder}: cannot be written ({reason(error)}), so {consequence}"
    sizes = []
    for path in folder.rglob("*"):
        with suppress(OSError):  # a temporary file may be renamed meanwhile
            if path.is_file():
                sizes.append(path.stat().st_size)
    return True, f"{folder}: {count(len(sizes), 'file')}, {sum(sizes) / 1e6:.1f} MB"


def _guard(agent: str | None) -> list[Line]:
    from skribbl.guard.health import guard_health

    found = [row for row in guard_health(current_dir()) if agent is None or row.agent in (agent, "")]
    rows = [(row.ok, f"{row.where}: {row.message}") for row in found]
    return rows or [(True, "not installed; `skribbl setup AGENT` adds it")]


def _tokenizer(config: Config) -> Iterator[Line]:
    if trouble := tokenizer.vocabulary_trouble(config):
        yield False, trouble
    missing = "no vocabulary, so estimates go by length; `skribbl doctor --fetch-tokenizer` downloads it"
    yield True, str(tokenizer.vocabulary_path(config) or missing)
