import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skribbl.parse.shell.commands import parse_command


def working_steps(text):
    return [" ".join(step.argv) for step in parse_command(text).steps if step.kind != "noise"]


@pytest.mark.parametrize(
    "text",
    [
        "bash -lc 'pytest -x'",
        '/bin/zsh -lc "cd app && pytest -x"',
        "bash <<'EOF'\npytest -x\nEOF",
        "timeout -k 5 60 pytest -x",
        "env -u HOME DEBUG=1 pytest -x",
        "DEBUG=1 time sudo -u app pytest -x",
        "uv run --with httpx python3.12 -W error -m pytest -x",
        "uv --directory api run pytest -x",
        "fnm exec --using=22 -- pytest -x",
        "volta run --node 22 pytest -x",
        "poetry run coverage run -m pytest -x",
        "conda run -n ml pytest -x",
        "mise exec python@3 -- pytest -x",
        "docker exec -it -e A=1 web pytest -x",
        "docker compose -f dev.yml run --rm web sh -c 'pytest -x'",
        "kubectl exec -n prod web -- pytest -x",
        "pnpm --filter api exec pytest -x",
        "echo tests | xargs -n 1 pytest -x",
        "pytest 2>/dev/null -x",
        "pytest \\\n  -x  # again",
        "result=$(pytest -x)",
        'powershell.exe -NoProfile -Command "pytest -x"',
        "cmd /c pytest -x",
        "$env:DEBUG='1'; pytest -x",
    ],
)
def test_wrappers_are_removed(text):
    assert working_steps(text) == ["pytest -x"]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("cd app && cat a.py | grep x; echo done", "noise read noise noise"),
        ("rg todo && sed -i s/a/b/ a.py && cargo test", "search write check"),
        ("find . -name '*.py' | xargs grep todo", "search search"),
        ("sleep 5; git status; ./server", "wait git run"),
        ("echo 'pytest && rm -rf x'", "noise"),
        ("cat > notes.md <<'EOF'\npytest\nrm x\nEOF", "write"),
        ("clean() { rm -rf build; }", ""),
        ("Get-ChildItem src | Select-Object -First 5", "search noise"),
    ],
)
def test_kinds_of_steps(text, kinds):
    assert [step.kind for step in parse_command(text).steps] == kinds.split()


def test_words_keep_their_characters():
    assert parse_command('grep \'名前 {𠀀\' "a \\"b\\"" c\\ d').steps[0].argv == ("grep", "名前 {𠀀", 'a "b"', "c d")


@pytest.mark.parametrize(
    ("text", "folder"),
    [("cd web && ls", "web"), ("set -e; cd /srv; cd 'my app'; ls", "/srv/my app"), ("ls; cd web", None)],
)
def test_leading_folder(text, folder):
    assert parse_command(text).folder == folder


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("pytest tests/a.py", "NO_COLOR=1 uv run pytest -vv --tb=short tests/a.py 2>&1 | tail -30"),
        ("pytest", "pytest > /tmp/out.txt"),
        ("npm test", "echo start && npm test | grep FAIL | head; echo $?"),
        ("cargo build", "cargo  build --color=never | tee build.log || true"),
        ("rg todo | head -20", 'rg "todo" | head -50'),
    ],
)
def test_same_work_has_the_same_key(one, other):
    assert parse_command(one).key == parse_command(other).key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("pytest tests/a.py", "pytest tests/b.py"),
        ("pytest -k one", "pytest -k two"),
        ("cd api && make", "cd web && make"),
        ("sed -n 1,50p a.py", "sed -n 51,99p a.py"),
        ("cat a.py | head -50", "cat a.py | tail -50"),
        ("ps aux | grep node", "ps aux | grep java"),
        ("grep x a.py", "grep -v x a.py"),
        ("python - <<'PY'\nprint(1)\nPY", "python - <<'PY'\nprint(2)\nPY"),
        (f"node -e '{'a ' * 99}1'", f"node -e '{'a ' * 99}2'"),
        ("echo a > x", "echo b > x"),
        ("echo a", "echo b"),
        ("MODEL=a ./train", "MODEL=b ./train"),
        ("docker exec api ls", "docker exec web ls"),
        ("for f in a b; do wc $f; done", "for f in c d; do wc $f; done"),
    ],
)
def test_different_work_has_different_keys(one, other):
    assert parse_command(one).key != parse_command(other).key


# For each flag: commands that have it, and near misses that do not.
FLAGS = {
    "may_write": (
        [
            "ruff format .",
            "eslint --fix src",
            "npm run lint:fix",
            "npx jest -u",
            "npm ci",
            "pip install httpx",
            "git stash",
            "git checkout main",
            "git reset --hard",
            "./unknown",
            "rm *.pyc",
            "echo x > $TARGET",
            "ls | xargs rm",
            "find . -name '*.orig' -delete",
            "find . -exec sed -i s/a/b/ {} +",
            "docker exec web rm /app/a.py",
            "python -c 'import shutil; shutil.rmtree(folder)'",
            "echo 'never closed",
        ],
        [
            "ruff format --check .",
            "pytest",
            "grep -w x a",
            "rm a.py",
            "git add -A && git commit -m x && git push",
            "git checkout -b fix",
            "git stash list",
            "node --version",
            "python -c 'print(open(\"a\").read())'",
            "curl localhost:8000",
        ],
    ),
    "waits": (
        [
            "sleep 30; tail -5 out.txt",
            "until curl -s localhost; do sleep 1; done",
            "tail -f out",
            "tail -20 server.log",
            "ps aux | grep node",
            "gh pr checks 7 --watch",
            "docker compose -f dev.yml logs web",
            "kubectl -n prod get pods",
            "Start-Sleep -Seconds 5",
        ],
        ["sleep 2 && pytest", "tail -20 a.py", "echo sleep", "./restart && pgrep app", "gh run view 7 --log-failed"],
    ),
    "background": (
        ["npm run dev &", "nohup ./train > log", "./server & sleep 2; curl localhost", "bash -c './server &'"],
        ["a && b", "make 2>&1", "a & b & wait", "curl 'x?a=1&b=2'"],
    ),
    "hides_exit": (
        ["pytest | tail", "pytest; echo $?", "pytest || true", "pytest\ngit status", "mypy .; pytest", "./run | head"],
        [
            "pytest",
            "cd app; pytest 2>&1",
            "pytest && echo ok",
            "pytest || exit 1",
            "pytest && git log | head",
            "set -euo pipefail; pytest | tail; echo ok",
            "bash -o pipefail -c 'pytest | tail'",
            "echo y | ./run",
        ],
    ),
    "filtered": (
        ["pytest 2>&1 | tail -5", "make | grep error", "pytest > out.txt", "dotnet test | Select-Object -Last 5"],
        ["pytest", "pytest | tee log", "pytest 2>/dev/null", "pytest $(ls | head -1)"],
    ),
    "looks_only": (
        [
            "cd app && grep -rn Error . | head",
            "diff a b",
            "[ -f a ] && cat a",
            "git -C app log -3; git branch -a",
            "gh pr view 7",
            "gh api repos/a/b",
            "command -v node",
            "tail server.log",
            "for f in *.py; do wc -l $f; done",
        ],
        ["", "cat a > b", "cat $(./pick)", "git branch -D old", "gh api -X DELETE repos/a/b", "ls && pytest"],
    ),
}


@pytest.mark.parametrize(
    ("flag", "text", "expected"),
    [(flag, text, text in hits) for flag, (hits, misses) in FLAGS.items() for text in hits + misses],
)
def test_flags(flag, text, expected):
    assert getattr(parse_command(text), flag) is expected


@pytest.mark.parametrize(
    ("text", "git"),
    [
        ("git add . && git -C app -c user.name=x commit -m 'git pull' && git push", ("add", "commit", "push")),
        ("git commit -m \"$(cat <<'EOF'\nDon't git push (yet)\nEOF\n)\" && git status", ("commit", "status")),
        ("gh pr create --fill && gh pr view && gh -R a/b pr merge 7", ("pr-create", "pr-merge")),
        ("git push --dry-run", ()),
        ("echo git push", ()),
    ],
)
def test_git_subcommands(text, git):
    assert parse_command(text).git == git


FRAGMENTS = """cd cat sed -n -i 1,5p head tail -5 +² git checkout -- gh npm run workspace test make tox -e pytest python
    -m -c bash env xargs find -exec docker exec cp mv tee awk gc -skip a.py x=1 $x | && ; & > < << <<< EOF ( ) $( ` ' "
    { } \\ for in do done [ ] 𠀀 \ud83d""".split()  # noqa: SIM905
shell_text = st.text() | st.lists(st.sampled_from([*FRAGMENTS, "\n", "''"]), max_size=12).map(" ".join)


@given(shell_text)
def test_any_text_gives_a_consistent_answer(text):
    command = parse_command(text)
    assert command.text == text
    assert not (command.looks_only and (command.writes or command.checks or command.may_write))
    assert all(check.covers(check) for check in command.checks)


@given(st.text().map(lambda text: "".join(f"> {line}\n" for line in text.replace("\0", "").split("\n"))))
def test_a_heredoc_is_kept_as_it_is_and_never_run(body):
    command = parse_command(f"cat > a.txt <<'EOF'\n{body}EOF\nls")
    assert [write.content for write in command.writes] == [body]
    assert [step.argv for step in command.steps] == [("cat",), ("ls",)]


@pytest.mark.parametrize("piece", ["$(", ")", "a|", "a && ", "a=(", "cat <<a "])
def test_text_beyond_the_limits_may_do_anything(piece):
    command = parse_command(piece * 3000)
    assert command.may_write
    assert len(command.key) < 200


def test_the_grammar_is_loaded_only_when_needed():
    code = "import sys, skribbl.parse.shell.commands; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
