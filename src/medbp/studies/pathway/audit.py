"""The pathway paper's arithmetic, and what its figures imply."""

from typing import Any

from medbp.network.layers import count_weights

MINUTES_IN_TEN_DAYS = 10 * 24 * 60


def audit(facts: dict[str, Any]) -> dict[str, Any]:
    training, test = facts["training_rows"], facts["test_rows"]
    return {
        "stays": training + test,
        "training_share": training / facts["stays"],
        "units": len(facts["units"]),
        "weights": count_weights([len(facts["units"]), facts["chosen_hidden"], 1]),
        "minutes_in_ten_days": facts["worst_error"]["test"] * MINUTES_IN_TEN_DAYS,
        # If all errors came from one distribution, the largest would be equally likely to be any stay's.
        "chance_of_smaller_test_range": training / (training + test),
    }
