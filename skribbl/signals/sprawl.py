from skribbl.parse.paths import is_prose, is_scratch, is_test
from skribbl.signals.base import Evidence, Signal, Watch
from skribbl.state.actions import Action
from skribbl.state.request import Request

START = 3  # files that mark where the work began
FAR_FOLDERS = 4
SHORT_REQUEST = 300


class Sprawl(Signal):
    """The work spreads far from where it began. Only ever a note.

    ## What it is
    On one short request, the agent has changed twelve existing files (`threshold`).

    They must lie in four or more folders that its first three edits were not in. Tests and prose are left out. It
    clears with your next task.

    ## Why it matters
    A small request that keeps growing has often been misread, and the diff will be hard to review.

    ## When it is wrong
    The change is wide by nature, as a rename is.
    """

    name = "sprawl"
    advice = "Look at the diff, and say what is out of scope."
    threshold = 12

    request: int = 0
    files: dict[str, Evidence] = {}

    def on_request(self, request: Request, watch: Watch) -> None:
        if request.message.intent != "remark":
            watch.clear(self.request)
            small = (
                request.via == "typed"
                and request.message.intent != "assent"
                and len(request.message.text) < SHORT_REQUEST
            )
            self.request, self.files = request.at.line if small else 0, {}

    def on_action(self, action: Action, watch: Watch) -> None:
        for change in action.changes if self.request and len(self.files) < 10 * watch.threshold else ():
            path = change.path
            if (
                change.how == "edit"
                and path not in self.files
                and not (is_test(path) or is_prose(path) or is_scratch(path))
            ):
                self.files[path] = Evidence(action.at, f"changed {path}")
                folders = [name.rpartition("/")[0] for name in self.files]
                far = set(folders) - set(folders[:START])
                if len(folders) >= watch.threshold and len(far) >= FAR_FOLDERS:
                    spread = f"{len(folders)} files in {len(set(folders))} folders"
                    message = f"Work that began in {next(iter(self.files))} now touches {spread}"
                    watch.flag(self.request, "note", message, self.files.values())
