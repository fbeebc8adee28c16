import subprocess
import sys

TRIM = [sys.executable, "-m", "skribbl", "trim"]


def test_the_commands_options_and_exit_code_are_its_own():
    program = "import sys; print(sys.argv[1]); sys.exit(3)"
    done = subprocess.run([*TRIM, sys.executable, "-c", program, "--help"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (3, "--help\n")


def test_without_a_command_it_is_a_filter():
    assert subprocess.check_output(TRIM, input="3 passed\n", text=True) == "3 passed\n"
