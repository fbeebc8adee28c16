"""Reading a session's events, with a check that a checkpoint may fall after any record."""

from msgspec import structs

from tests.agents.telling import told, told_through_checkpoints


def events_of(path):
    events = told(path)
    assert told_through_checkpoints(path) == events
    return events


def only(events, *kinds):
    """The events of these kinds, without their places, for comparing."""
    return [structs.replace(event, time=None, stream="", line=0) for event in events if isinstance(event, kinds)]
