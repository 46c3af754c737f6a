"""The breast paper's arithmetic, redone from its own tables."""

from typing import Any

import numpy as np

from medbp.metrics.intervals import exact


def audit(facts: dict[str, Any]) -> dict[str, Any]:
    malignant = np.array(facts["test_codes"]) == "01"
    outputs = {hidden: np.array(table) for hidden, table in facts["outputs"].items()}
    epochs = dict(zip(facts["table6"]["hidden"], facts["table6"]["epochs"], strict=True))
    tested, cases = facts["test_rows"], int(malignant.sum())
    return {
        "accuracy": {h: float(np.mean((table[:, 1] > table[:, 0]) == malignant)) for h, table in outputs.items()},
        "smallest_gap": float(np.abs(np.diff(outputs["7"])).min()),
        "identical_outputs": int((outputs["5"] == outputs["7"]).sum()),
        "one_error": (tested - 1) / tested,
        "perfect_score": exact(tested, tested),
        "test_malignant": cases,
        "always_benign": 1 - cases / tested,
        "malignant_share": facts["training"]["malignant"] / sum(facts["training"].values()),
        "eleven_is_slowest": epochs[11] == max(epochs.values()),
        "attributes_listed": facts["attributes_listed"],
        "sizes_listed": len(epochs),
    }
