"""Where `skribbl hook` and `skribbl statusline` begin. Whatever goes wrong, they exit 0 and say nothing."""

import gc
import sys
from contextlib import suppress

from skribbl.guard.fast_path import has_nothing_to_say


def run(argv: list[str]) -> None:
    if sys.stdin and sys.stdin.isatty():
        print(f"skribbl {argv[0]} is run by an agent; see skribbl {argv[0]} --help", file=sys.stderr)
        return
    gc.disable()  # the process is too short to need it
    try:
        said = answer(argv, sys.stdin.buffer.read())
        # What sys.stdout fails to write it tries again at exit, and Python then exits 120.
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:
            output.write(said.encode("utf-8", "replace"))
    except BaseException as error:  # even a broken install or an interrupt must not reach the agent
        with suppress(BaseException):  # there is nowhere left to report this one
            from skribbl.guard.failures import log_failure

            log_failure(" ".join(argv), error)
    gc.freeze()  # or Python would search all its objects for garbage as it exits
    gc.enable()


def answer(argv: list[str], payload: bytes) -> str:
    if argv[0] == "statusline":
        from skribbl.guard.status_line import status_line

        return status_line(argv[1:], payload)
    if has_nothing_to_say(argv[1:], payload):
        return ""
    from skribbl.guard.hook import answer_hook

    return answer_hook(argv[1:], payload)
