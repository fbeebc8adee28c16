"""The entry point."""

import sys


def main() -> None:
    # An agent runs these after every step, and takes click's exit code 2 for "block the call".
    if sys.argv[1:2] in (["hook"], ["statusline"]) and "--help" not in sys.argv:
        from skribbl.guard.entry import run

        run(sys.argv[1:])
    else:
        from skribbl.cli.main import cli

        cli(prog_name="skribbl")


if __name__ == "__main__":
    main()
