"""The entry point."""

import sys

from skribbl.errors import INTERRUPTED


def main() -> None:
    # An agent runs these after every step, and takes click's exit code 2 for "block the call".
    if sys.argv[1:2] in (["hook"], ["statusline"]) and {"-h", "--help"}.isdisjoint(sys.argv):
        from skribbl.guard.entry import run

        run(sys.argv[1:])
        return
    try:
        from skribbl.cli.main import run_command

        run_command()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    main()
