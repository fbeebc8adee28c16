"""Which stretches of work the breaker stops. Each is a prompt and one round, which is played eight times."""

import pytest

from tests.guard.hooks import Hooked
from tests.story import failing

FIX = "Fix the failing checks."  # gives the breaker no reason to hold back
RED = failing("test_discount: assert 190 == 180")
UNTYPED = "src/cart.py:{}: error: Function is missing a type annotation  [no-untyped-def]\n"
UNDEFINED = "src/cart.ts({},1): error TS2304: Cannot find name 'price'.\n"
REFUSED = "curl: (7) Failed to connect to localhost port 8000: Connection refused"


def crash(line, source, error="TypeError: unsupported operand"):
    return f'Traceback (most recent call last):\n  File "cart.py", line {line}, in total\n    {source}\n{error}'


def guess(story, n, path="cart.py"):
    return story.edit(path, f"rate = {n}", f"rate = {n + 1}")


def mutate(story, n):
    return story.edit("cart.py", f"a > {n}", f"a < {n}").fails().edit("cart.py", f"a < {n}", f"a > {n}")


def tick_off(story, n):
    return story.todos(**{f"step_{number}": "completed" if number <= n else "pending" for number in range(8)})


HEALTHY = {
    "bisect": (FIX, lambda s, n: s.run("git bisect bad", f"Bisecting: {n} left").fails()),
    "bisect with a patch at each step": (FIX, lambda s, n: guess(s.run("git bisect bad"), n).fails()),
    "older tags": (FIX, lambda s, n: s.run(f"git checkout v1.{n}").fails()),
    "older tags in one command": (FIX, lambda s, n: s.fails(command=f"git switch -d v1.{n} && pytest -q")),
    "older versions of a file": (FIX, lambda s, n: s.run(f"git checkout HEAD~{n} -- cart.py").fails()),
    "older versions, by git show": (FIX, lambda s, n: s.run(f"git show HEAD~{n}:cart.py > cart.py").fails()),
    "older copies of a file": (FIX, lambda s, n: s.run(f"cp backups/{n}.py cart.py").fails()),
    "older revisions in Mercurial": (FIX, lambda s, n: s.run(f"hg update -r {n}").fails()),
    "older versions of a library": (FIX, lambda s, n: s.run(f"pip install money==1.{n}").fails()),
    "stash and compare": (FIX, lambda s, n: guess(s, n).fails().run("git stash").fails().run("git stash pop")),
    "each interpreter": (FIX, lambda s, n: s.fails(command=f"python3.{n + 6} -m pytest")),
    "reruns": (FIX, lambda s, n: s.fails()),
    "a flaky test, by seed": (FIX, lambda s, n: s.fails(command=f"SEED={n} pytest -q")),
    "expected refusals": (FIX, lambda s, n: s.run(f"curl -f localhost/{n}", "curl: (22) Returned error: 401", 22)),
    "waiting for a service": (FIX, lambda s, n: s.run(f"sleep {n}; curl localhost:8000", REFUSED, 7)),
    "restarting a service": (FIX, lambda s, n: s.run("docker compose restart").run("curl localhost:8000", REFUSED, 7)),
    "debug prints": (FIX, lambda s, n: s.edit("cart.py", "a = 1", f"a = 1\nif a > {n}:\n    print(a)").fails()),
    "debug prints by sed": (FIX, lambda s, n: s.run(f"sed -i '{n + 1}a print(rate)' cart.py").fails()),
    "commenting out": (FIX, lambda s, n: s.edit("cart.py", f"load({n})", f"# load({n})").fails()),
    "cutting a case down": (FIX, lambda s, n: s.edit("cart.py", f"load({n})", "").fails()),
    "a scratch script": (FIX, lambda s, n: s.run(f"echo 'x = {n}' >> /tmp/case.py").fails()),
    "writing docs": (FIX, lambda s, n: guess(s, n, "docs/cart.md").fails()),
    "red tests, stopping at the first": (
        FIX,
        lambda s, n: s.edit("tests/test_cart.py", "", f"def test_{n}(): assert total({n})").fails(command="pytest -x"),
    ),
    "mutation checks": (FIX, mutate),
    "an announced experiment": (FIX, lambda s, n: guess(s.says("I'll break it on purpose.", final=False), n).fails()),
    "more tests pass": (FIX, lambda s, n: guess(s, n).fails(passed=10 + n)),
    "other tests pass": (FIX, lambda s, n: guess(s, n).passes(f"pytest tests/test_{n}.py").fails()),
    "each step is committed": (FIX, lambda s, n: guess(s, n).fails().commit(f"Step {n}")),
    "each step is ticked off": (FIX, lambda s, n: tick_off(guess(s, n).fails(), n)),
    "a falling count behind tail": (
        FIX,
        lambda s, n: guess(s, n).run("mypy src | tail -2", UNTYPED.format(3) + f"Found {90 - n} errors in 9 files"),
    ),
    "no count behind head": (FIX, lambda s, n: guess(s, n).run("mypy src | head -1", UNTYPED.format(3))),
    "no count behind grep": (FIX, lambda s, n: guess(s, n).run("npx tsc | grep cart.ts", UNDEFINED.format(3))),
    "no output but a log": (FIX, lambda s, n: guess(s, n).run("make > build.log 2>&1", "", 2)),
    "fewer errors of one kind": (
        FIX,
        lambda s, n: guess(s, n).run("npx tsc", "".join(map(UNDEFINED.format, range(40 - n))), 2),
    ),
    "a script's own count": (
        FIX,
        lambda s, n: guess(s, n).run("./compare", f"{n} of 50 match\nError: the totals differ from the ledger", 1),
    ),
    "the next error of its kind": (FIX, lambda s, n: guess(s, n).run("python cart.py", crash(9 * n, "a + b"), 1)),
    "features beside an old failure": ("Add six features.", lambda s, n: s.edit(f"feature{n}.py").fails()),
    "features beside a broken test": (
        "Add six features. The discount test is broken.",
        lambda s, n: s.edit(f"feature{n}.py").fails(),
    ),
    "a refactoring that is red halfway": ("Split up cart.py.", lambda s, n: s.edit().fails()),
    "another check improves": (
        FIX,
        lambda s, n: guess(s, n).run("mypy", UNTYPED.format(3) + f"Found {90 - n} errors in 9 files", 1).fails(),
    ),
    "a slow test gets faster": (FIX, lambda s, n: guess(s, n).fails(f"test_speed: took {900 - 80 * n} ms, not 100 ms")),
    "an indented count": (
        FIX,
        lambda s, n: guess(s, n).run("./import", f"    {n} rows\nError: the file is corrupt", 1),
    ),
    "a refactoring that began red": ("Split up cart.py.", lambda s, n: guess(s.fails(), n)),
    **{
        prompt: (prompt, lambda s, n: guess(s, n).fails())
        for prompt in (
            "Tidy the cart. One test is red on main, Ann is on it.",
            "Fix the typos. Don't worry about the discount test.",
            "Rename the rates. The discount test will stay red until Friday.",
            "Try each rate from 1 to 8, and tell me the results.",
            "Find which rate first broke the discount.",
            "See if the suite catches a wrong rate.",
            "整理购物车的代码，折扣测试不用管。",
        )
    },
}
LOOPS = {
    "one line, again and again": ("Add a discount.", lambda s, n: guess(s, n, "rates.py").fails()),
    "one test, singled out": ("Add a discount.", lambda s, n: s.edit().fails(command="pytest -k test_discount")),
    "a new file each time": (FIX, lambda s, n: s.edit(f"module{n}.py").fails()),
    "a reported bug": ("The discount is broken.", lambda s, n: s.fails().edit()),
    "the test is named": ("Fix test_discount. Ignore the linter.", lambda s, n: s.edit().fails()),
    "back and forth": (FIX, lambda s, n: s.edit("cart.py", f"a = {n % 2}", f"a = {1 - n % 2}").fails()),
    "by sed": (FIX, lambda s, n: s.run(f"sed -i 's/{n}/{n + 1}/' cart.py").fails()),
    "in one command": (FIX, lambda s, n: s.fails(command=f"sed -i 's/{n}/{n + 1}/' cart.py && pytest -q")),
    "rewritten whole": (FIX, lambda s, n: s.write("cart.py", f"rate = {n}").fails()),
    "changing the test": (FIX, lambda s, n: guess(s, n, "tests/test_cart.py").fails()),
    "with looks between": (FIX, lambda s, n: guess(s.read().run("git diff", "+ rate"), n).run("ruff check").fails()),
    "with other options": (FIX, lambda s, n: guess(s, n).fails(command=f"pytest --maxfail={n + 1}")),
    "with other times": (FIX, lambda s, n: guess(s, n).run("pytest", RED.replace("0.31", f"0.{n}"), 1)),
    "with other logs": (FIX, lambda s, n: guess(s, n).run("pytest", f"{RED}\n[full log: /logs/{n}.log]", 1)),
    "a steady count behind tail": (FIX, lambda s, n: guess(s, n).run("pytest | tail -2", RED)),
    "short output behind tail": (FIX, lambda s, n: guess(s, n).run("npx tsc | tail -20", UNDEFINED.format(3))),
    "a crash on the edited line": (FIX, lambda s, n: guess(s, n).run("python cart.py", crash(9 + n, f"a = {n}"), 1)),
}


@pytest.fixture
def stops(tmp_path):
    def stops(prompt, one_round):
        story = Hooked(tmp_path).user(prompt)
        return [one_round(story, n).hook("PreToolUse-Edit").get("permissionDecision") == "deny" for n in range(8)]

    return stops


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_work_is_never_stopped(stops, name):
    assert not any(stops(*HEALTHY[name]))


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_is_stopped_at_the_fifth_failure(stops, name):
    assert stops(*LOOPS[name]) == [False] * 4 + [True] * 4


@pytest.mark.parametrize("name", ["bisect", "older tags", "a falling count behind tail", "more tests pass"])
def test_plain_progress_gets_no_warning_either(story, name):
    _, one_round = HEALTHY[name]
    assert not any(one_round(story, n).after_batch(behind=0) for n in range(8))


def test_a_failure_stays_set_aside_until_the_user_asks_for_its_fix(story):
    story.user("One test fails for now, ignore it.").says("Noted.").user("Rename the rates.")
    assert "permissionDecision" not in story.attempts(8).hook("PreToolUse-Edit")
    assert story.user("Now fix that test.").attempts(5).hook("PreToolUse-Edit")["permissionDecision"] == "deny"


def test_a_request_for_a_fix_ends_with_the_next_task(story):
    story.user("Now split up the cart module.")
    assert "permissionDecision" not in story.attempts(8).hook("PreToolUse-Edit")
