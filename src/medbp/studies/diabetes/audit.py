"""The diabetes paper's arithmetic, redone from its own figures."""

from itertools import count
from typing import Any

import numpy as np

from medbp.network.layers import count_weights


def can_be_a_share(rate: float, rows: int) -> bool:
    """Whether some count out of `rows` gives this rate, to the five decimals that the paper prints."""
    return round(round(rate * rows) / rows, 5) == rate


def audit(facts: dict[str, Any]) -> dict[str, Any]:
    rates, folds, printed_mean = facts["rates"], facts["folds"], facts["mean_rate"]
    best, ends = max(rates.values()), facts["layers"][0] + facts["layers"][-1]
    denominator = next(rows for rows in count(1) if can_be_a_share(best, rows) and can_be_a_share(printed_mean, rows))
    return {
        "records": sum(facts["records"].values()),
        "fold_total": sum(folds.values()),
        "mean_of_rates": float(np.mean(list(rates.values()))),
        "all_above_95": min(*rates.values(), printed_mean) > 0.95,
        "tests_listed": len(rates),
        "rate_fits_a_fold": any(can_be_a_share(best, rows) for rows in folds.values()),
        "smallest_denominator": denominator,
        "counts": {"best": round(best * denominator), "mean": round(printed_mean * denominator)},
        "weights": count_weights(facts["layers"]),
        "formulas": {  # for a from 0 to 10; extraction may have lost a square root
            "as_printed": [ends, ends + 10],
            "with_root": [ends**0.5, ends**0.5 + 10],
            "log2": float(np.log2(facts["layers"][0])),
        },
    }
