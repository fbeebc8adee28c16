"""The pane's line that says that an earlier session fixed the open error."""

from contextlib import suppress
from functools import partial

from textual import work
from textual.content import Content

from skribbl.config import Config
from skribbl.errors import SkribblError
from skribbl.history.search.fixes import EarlierFix, earlier_fixes, open_fingerprints
from skribbl.session.snapshot import Snapshot
from skribbl.tui.background import in_thread
from skribbl.tui.drawing import safe
from skribbl.tui.panels.base import Panel


class EarlierFixPanel(Panel[list[EarlierFix]]):
    """It looks only when an error opens that it has not seen, so it costs nothing at rest."""

    def __init__(self, config: Config) -> None:
        super().__init__([])
        self._config = config
        self._session_id, self._looking = "", False
        self._fixes: dict[str, EarlierFix | None] = {}  # by the fingerprints that were looked up

    @property
    def shown_fix(self) -> EarlierFix | None:
        return self.shown[0] if self.shown else None

    def follow(self, snapshot: Snapshot) -> None:
        if snapshot.session_id != self._session_id:
            self._session_id, self._fixes = snapshot.session_id, {}
        self._latest = snapshot
        fingerprints = open_fingerprints(snapshot)
        if not self._looking and any(key not in self._fixes for key in fingerprints):
            self._looking = True
            self._look_up(snapshot, fingerprints)
        fixes = [fix for fix in map(self._fixes.get, fingerprints) if fix]
        if fixes != self.shown:
            self.show(fixes)

    @work
    async def _look_up(self, snapshot: Snapshot, fingerprints: tuple[str, ...]) -> None:
        known = self._fixes  # which a switch of session may replace meanwhile
        found = {}
        with suppress(SkribblError, OSError):  # the pane is whole without this line
            found = await in_thread(partial(earlier_fixes, snapshot, self._config))
        known |= {key: found.get(key) for key in fingerprints}
        self._looking = False
        self.follow(self._latest)

    def draw(self, shown: list[EarlierFix], width: int, height: int | None) -> list[Content]:
        if not shown:
            return []
        steps = ", ".join(step.text.strip("` ") for step in shown[0].outcome.fix)
        return [Content.styled("f ", "bold $good") + safe(f"This error was fixed before: {steps}", "$good")]
