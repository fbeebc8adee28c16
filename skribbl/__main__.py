"""The entry point."""

import gc
import sys

from skribbl.errors import INTERRUPTED

YOUNG_OBJECTS = 20_000  # between two searches for reference cycles, of which importing and reading make few


def main() -> None:
    # An agent runs these after every step, and takes click's exit code 2 for "block the call".
    if sys.argv[1:2] in (["hook"], ["statusline"]) and {"-h", "--help"}.isdisjoint(sys.argv):
        from skribbl.guard.entry import run

        run(sys.argv[1:])
        return
    gc.set_threshold(YOUNG_OBJECTS)
    try:
        from skribbl.cli.main import run_command

        run_command()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # or Python would search all its objects for garbage as it exits


if __name__ == "__main__":
    main()
