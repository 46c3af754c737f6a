"""How many reruns a table can afford."""

QUICK_SHARE = 0.02
LEAST_RERUNS = 5


def choose_reruns(usual: int, cost: float = 1.0, quick: bool = False, asked: int = 0) -> int:
    """The number `asked` for; or else the usual one, divided by `cost` and cut to a fiftieth in a quick run.

    `cost` is the work of one rerun on this table, relative to one on a table of the paper's shape.
    """
    return asked or max(LEAST_RERUNS, round(usual * (QUICK_SHARE if quick else 1) / max(cost, 1)))
