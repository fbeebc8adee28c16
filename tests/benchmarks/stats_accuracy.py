"""How often `stats` suggests a line on made-up histories, with one planted and with none.

python -m tests.benchmarks.stats_accuracy
"""

from skribbl.history.stats.series import BUCKET_TOKENS
from tests.history.test_stats import NO_LINE, made_up, suggestion

HISTORIES = 100
LINE = 140_000
KINDS = {"a line, with 3% slips before and 9% past it": {"chance": lambda tokens, _: 0.09 if tokens >= LINE else 0.03}}

if __name__ == "__main__":
    for kind, recipe in (KINDS | NO_LINE).items():
        for sessions in (12, 40):
            found = [suggestion(made_up(seed, sessions=sessions, **recipe)) for seed in range(HISTORIES)]
            lines = [one.warn_at for one in found if one]
            near = (
                f", {sum(abs(line - LINE) <= BUCKET_TOKENS for line in lines)} within 10k of it"
                if kind in KINDS
                else ""
            )
            print(f"{kind}, {sessions} sessions: {len(lines)} of {HISTORIES} got a line{near}")
