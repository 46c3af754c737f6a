"""How many reruns a table can afford, and how many processes they deserve."""

from medbp.cohort import Cohort

QUICK_SHARE = 0.02
LEAST_RERUNS = 5
SMALL_TABLE = 50_000  # cells


def choose_reruns(usual: int, cost: float = 1.0, quick: bool = False, asked: int = 0) -> int:
    """The number `asked` for; or else the usual one, divided by `cost` and cut to a fiftieth in a quick run.

    `cost` is the work of one rerun on this table, relative to one on a table of the paper's shape.
    """
    return asked or max(LEAST_RERUNS, round(usual * (QUICK_SHARE if quick else 1) / max(cost, 1)))


def choose_jobs(cohort: Cohort, quick: bool, jobs: int) -> int:
    """`jobs`, unless it is -1 for all cores and the run is so short that workers would cost more than they save."""
    return 1 if jobs == -1 and quick and cohort.X.size <= SMALL_TABLE else jobs
