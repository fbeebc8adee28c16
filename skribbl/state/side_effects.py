"""The notable facts of a session, without those that were since undone."""

from msgspec import Struct

from skribbl.state.facts import Fact


class SideEffects(Struct):
    facts: list[Fact] = []
