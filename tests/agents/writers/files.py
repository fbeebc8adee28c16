"""Putting records on disk the way a client does."""

import json


def write_lines(path, rows):
    """Write JSONL. A file that already holds the first of these rows keeps its inode, and so looks appended to."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return str(path)


def write_document(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=2), encoding="utf-8")
    return str(path)
