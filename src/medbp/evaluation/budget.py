"""How many reruns a table can afford, and how many processes they deserve."""

from joblib import cpu_count

QUICK_SHARE = 0.02
LEAST_RERUNS = 5
MOST_QUICK_JOBS = 6  # for five folds and the final models


def choose_reruns(usual: int, cost: float = 1.0, quick: bool = False, asked: int = 0) -> int:
    """The number `asked` for; or else the usual one, divided by `cost` and cut to a fiftieth in a quick run.

    `cost` is the work of one rerun on this table, relative to one on a table of the paper's shape.
    """
    return asked or max(LEAST_RERUNS, round(usual * (QUICK_SHARE if quick else 1) / max(cost, 1)))


def choose_jobs(jobs: int, quick: bool) -> int:
    """`jobs`, unless it is -1 for all cores and a quick run has no work for so many."""
    return min(cpu_count(), MOST_QUICK_JOBS) if jobs == -1 and quick else jobs
