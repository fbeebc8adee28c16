import json

import pytest

from skribbl.errors import SkribblError
from skribbl.sources import documents
from skribbl.sources.base import Cursor, RewrittenError
from skribbl.sources.documents import ReloadingSource, read_document


def test_a_rewritten_document_is_read_on_unless_its_past_changed(tmp_path):
    path, cursor = tmp_path / "session.json", Cursor()
    source = ReloadingSource(
        path, lambda: (found := read_document(path)) and [step.encode() for step in found["steps"]]
    )

    def after(text):
        path.write_text(text)
        return [record.data for record in source.read(cursor)]

    assert after(json.dumps({"steps": ["a"]})) == [b"a"]
    assert after('{"steps": ["a", "b') == []
    assert after(json.dumps({"steps": ["a", "b"]})) == [b"b"]
    with pytest.raises(RewrittenError):
        after(json.dumps({"steps": ["x", "b", "c"]}))


def test_a_document_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_DOCUMENT", 10)
    (tmp_path / "session.json").write_text(json.dumps({"steps": ["a"]}))
    with pytest.raises(SkribblError, match="at most"):
        read_document(tmp_path / "session.json")
