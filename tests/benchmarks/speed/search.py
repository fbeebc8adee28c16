"""Search over a whole history: the first build, warm queries, and the size of the index."""

from pathlib import Path

from tests.benchmarks.speed.commands import SKRIBBL, cold_and_warm, measure

QUERIES = {"a common word": "error", "a phrase": "no such file", "no hit": "zzqqx", "one Chinese character": "龘"}


def search(bench):
    root, rival = {"CLAUDE_CONFIG_DIR": str(bench.history / ".claude")}, None
    if bench.options.ccusage:
        rival = min(cold_and_warm(bench, [bench.options.ccusage, "claude", "daily", "--offline", "--json"], **root))
        yield "ccusage", rival
    environment, command = bench.fresh_home() | root, [*SKRIBBL, "search", "--all", "--json"]
    yield "search, first build", measure([*command, "error"], environment)
    for label, text in QUERIES.items():
        took = min(measure([*command, text], environment) for _ in range(bench.options.runs))
        yield f"search, {label}", f"{took}, {took.wall / rival.wall:.2f} x ccusage" if rival else took
    index = Path(environment["HOME"], ".cache/skribbl/search.sqlite").stat().st_size
    history = sum(path.stat().st_size for path in (bench.history / ".claude").rglob("*.jsonl"))
    yield "search, index", f"{index / 1e6:6.0f} MB, {index / history:.0%} of the history"
