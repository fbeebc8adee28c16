from skribbl.signals.base import Evidence, Signal, Watch
from skribbl.state.actions import Action

WINDOW = 20  # trivial steps
BASELINE = 40
FACTOR = 4


class Slips(Signal):
    """Trivial steps fail more than they did. Only ever a note.

    ## What it is
    Five (`threshold`) of the last twenty reads, searches and edits failed on a wrong path or text that did not match.

    That must also be four times the rate of the session before. It clears when the rate falls again.

    ## Why it matters
    The agent's picture of the files is drifting from the files.

    ## When it is wrong
    Files were moved or reformatted behind its back, or it is working in the wrong folder.
    """

    name = "slips"
    advice = "If it goes on, restart from a handoff."
    threshold = 5

    steps: int = 0
    total: int = 0
    recent: list[tuple[int, Evidence]] = []
    last_batch: str = ""
    episode: int = 0

    def on_action(self, action: Action, watch: Watch) -> None:
        if not (action.is_trivial and action.ran) or (action.slip and action.call.batch == self.last_batch != ""):
            return
        self.steps += 1
        self.recent = [(step, evidence) for step, evidence in self.recent if step > self.steps - WINDOW]
        if action.slip:
            self.total, self.last_batch = self.total + 1, action.call.batch
            self.recent.append((self.steps, Evidence(action.at, f"{action.label} failed")))
        lately, steps_before = len(self.recent), self.steps - WINDOW
        if lately < watch.threshold / 2:
            watch.clear(self.episode)
            self.episode = 0
        elif action.slip and lately >= watch.threshold and steps_before >= BASELINE:
            before = self.total - lately
            if lately / WINDOW >= FACTOR * before / steps_before:
                self.episode = self.episode or action.at.line
                message = (
                    f"{lately} of the last {WINDOW} simple steps failed, against {before} of the {steps_before} before"
                )
                watch.flag(self.episode, "note", message, (evidence for _, evidence in self.recent))
