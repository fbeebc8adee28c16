"""What the benchmarks run on."""

import random
import shutil
from functools import cached_property

from skribbl.agents.claude_code.agent import project_name
from tests.story import START, Story

MB = 10**6
WORDS = ("cart", "order", "total", "coupon", "tax", "refund", "stock", "price", "invoice", "ledger")


class Bench:
    def __init__(self, scratch, options):
        self.scratch, self.options = scratch, options

    def fresh_home(self, name="home"):
        """The environment of a user who has never run skribbl."""
        home = self.scratch / name
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()
        return {"HOME": str(home), "LANG": "C.UTF-8", "TERM": "xterm-256color"}

    @cached_property
    def history(self):
        if self.options.history:
            return self.options.history.resolve()
        for number in range(200):
            project = f"/home/dev/project-{number % 12}"
            folder = self.scratch / "history/.claude/projects" / project_name(project)
            write_session(folder / f"session-{number}.jsonl", 2.5 * MB, project, number)
        return self.scratch / "history"

    @cached_property
    def long(self):
        given = self.options.long
        return given.resolve() if given else write_session(self.scratch / "long.jsonl", 200 * MB, "/home/dev/shop", 0)

    def start_of_long(self, size, path=None):
        """A session of the first whole lines of the long one."""
        path = path or self.scratch / f"first-{size}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        # Line by line: Linux counts this process's peak memory into that of every command that it starts.
        with self.long.open("rb") as file, path.open("wb") as start:
            while start.tell() < size and (line := file.readline()):
                start.write(line)
        return path


def write_session(path, size, project, seed):
    """Turns of reading, editing and testing, with about as many bytes to a call as real sessions have."""
    chance, time = random.Random(seed), START + seed * 20_000
    story = Story(project, path.stem, time)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        while file.tell() < size:
            file.write(_turn(story, chance).text())
            story = Story(project, path.stem, story.time).fill(story.tokens + 1000)
    return path


def _turn(story, chance):
    def name():
        return "_".join(chance.sample(WORDS, 2))

    story.user(f"Make the {name()} agree with the {name()} when an order is split")
    for _ in range(chance.randint(2, 8)):
        code = "".join(f"def {name()}({name()}):\n    return {name()} * {chance.randint(1, 99)}\n" for _ in range(500))
        story.says(f"The {name()} is computed in two places. Let me look.", final=False).read(
            f"{name()}.py", output=code
        )
        story.run(f"grep -rn {name()} src | head -20", code[:900]).edit(f"{name()}.py")
        if chance.random() < 0.4:
            story.fails(f"test_{name()}: assert {chance.randint(1, 9)} == 0")
    story.passes().says("Done. All tests pass.")
    return story.compact() if story.tokens > 300_000 else story
