"""The base of parsers that read each record as a plain JSON object."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from skribbl.agents.base import Parser, parse_time
from skribbl.agents.common.fields import Given
from skribbl.events import About, Event, Reply
from skribbl.sources.base import Record

_decode = msgspec.json.Decoder(dict[str, Any]).decode


class RowParser(Parser):
    """Decodes each record, and gives its events the time of its `timestamp`."""

    model: str = ""

    def parse(self, record: Record) -> Iterable[Event]:
        row = _decode(record.data)
        events = list(self.events(row, record.line))
        time = parse_time(row.get("timestamp"))
        for event in events:
            event.time = event.time or time
        return events

    def events(self, row: Given, line: int) -> Iterable[Event]:
        raise NotImplementedError

    def switch_model(self, model: str) -> Iterator[About]:
        if model and model != self.model:
            self.model = model
            yield About(model=model)


def said(text: str, *, thinking: bool = False) -> Iterator[Reply]:
    if text.strip():
        yield Reply(text, thinking)
