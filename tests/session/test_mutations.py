"""No damage to any record, of any agent's format, makes a session raise."""

import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skribbl.agents.locator import recognise
from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.handoff.saving import note_text
from skribbl.history.report.data import read_report
from skribbl.session import checkpoint
from skribbl.session.take_snapshot import take_snapshot
from tests.agents.telling import FOLDER
from tests.agents.test_contract import STORY, WRITERS, transcript_of

MISSING = object()
ODD = [MISSING, None, True, 0, -1, 1.5, 1e300, 10**30, float("nan"), "", "x", "\ud800\0", "/" * 5000]
ODD += ["0001-01-01T00:00:00+23:00", [], [None], ["x", 1], [{}], {}, {"type": []}]
mutations = st.lists(st.tuples(st.integers(0, 4000), st.sampled_from(ODD)), min_size=1, max_size=25)


def places(value):
    """Each container in a JSON value, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def mutate(records, changes):
    for position, odd in changes:
        if found := [place for record in records for place in places(record)]:
            holder, key = found[position * 7919 % len(found)]
            if odd is MISSING:
                del holder[key]
            else:
                holder[key] = json.loads(json.dumps(odd))
    return [json.dumps(record) for record in records]


def damage(transcript, changes):
    path = transcript.path
    if transcript.key:
        damage_database(path, changes)
    else:
        texts = [path.read_text("utf-8")] if path.suffix == ".json" else path.read_text("utf-8").splitlines()
        path.write_text("\n".join(mutate(list(map(json.loads, texts)), changes)) + "\n")


def damage_database(path, changes):
    with closing(sqlite3.connect(path)) as database, database:
        tables = database.execute(
            "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE c.name = 'data'"
        )
        rows = [(name, *row) for (name,) in list(tables) for row in database.execute(f"SELECT id, data FROM {name}")]
        for (name, key, _), data in zip(rows, mutate([json.loads(row[2]) for row in rows], changes), strict=True):
            database.execute(f"UPDATE {name} SET data = ? WHERE id = ?", (data, key))


@pytest.mark.parametrize("writer", WRITERS)
@settings(max_examples=settings().max_examples // 5)
@given(changes=mutations)
def test_a_damaged_session_is_read_or_refused_in_words(writer, changes):
    with tempfile.TemporaryDirectory() as home:
        transcript = transcript_of(WRITERS[writer]([*STORY[:5], *STORY[-5:]], Path(home), FOLDER))
        damage(transcript, changes)
        try:
            recognise(transcript.path, transcript.key)
            session = checkpoint.read(transcript, Config())
        except SkribblError as error:
            assert str(transcript.path) in str(error)  # noqa: PT017 - a refusal is one of two good outcomes
            return
        snapshot = take_snapshot(session, 0)
        assert checkpoint.save(session)
        resumed = checkpoint.resume(transcript, Config())
        resumed.catch_up()
        assert take_snapshot(resumed, 0) == snapshot
        assert note_text(snapshot, Config()).encode()
        assert read_report(transcript, Config(), 0).skipped_lines == snapshot.skipped
