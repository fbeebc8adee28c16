"""The calls since the last edit, as fingerprints, to notice one that is made again with the same result."""

from msgspec import Struct

from skribbl.state.actions import Action
from skribbl.state.files import Files

MAX_CALLS = 20


class RecentCall(Struct, array_like=True):
    key: int
    result: int
    line: int
    number: int  # its place among all the stream's actions


class RecentCalls(Struct):
    calls: list[RecentCall] = []

    def add(self, action: Action, number: int, files: Files) -> bool:
        """Whether the same call gave the same result earlier, with nothing else changing the project since."""
        if action.changes:
            self.calls = []
            return False
        if not action.ran or action.waits or action.status == "unrecorded":
            return False
        same = [earlier for earlier in self.calls if earlier.key == action.key]
        call = RecentCall(action.key, action.result_key, action.at.line, number)
        self.calls = [*self.calls, call][-MAX_CALLS:]
        if not same or same[-1].result != call.result:
            return False
        own_lines = {earlier.line for earlier in same}
        return all(mutation.at.line in own_lines for mutation in files.mutations_since(same[-1].line))

    def identical_in_a_row(self) -> list[int]:
        """The lines of the latest call and of those just before it, while call and result were the same."""
        lines: list[int] = []
        for call in reversed(self.calls):
            last = self.calls[-1]
            if (call.key, call.result, call.number) != (last.key, last.result, last.number - len(lines)):
                break
            lines.append(call.line)
        return lines[::-1]
