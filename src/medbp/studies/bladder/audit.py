"""The bladder paper's arithmetic, redone from its own counts."""

from typing import Any

from medbp.metrics.risk_metrics import CUT_OFF
from medbp.metrics.two_by_two import TwoByTwo, patients_needed, ppv_at
from medbp.network.layers import count_weights

GROUPS = ("cases", "controls")


def audit(facts: dict[str, Any]) -> dict[str, Any]:
    training, test = TwoByTwo(**facts["training"]), TwoByTwo(**facts["test"])
    rates, trained = test.estimates(), training.cases + training.controls
    return {
        "training": training.rates(),
        "test": test.rates(),
        "totals_agree": all(
            facts[group]
            == facts["men"][group] + facts["women"][group]
            == getattr(training, group) + getattr(test, group)
            for group in GROUPS
        ),
        "split_ratio": trained / (test.cases + test.controls),
        "always_cancer": test.cases / (test.cases + test.controls),
        "weights": count_weights(facts["layers"]),
        # A wrong diagnosis is an output on the far side of the cut-off.
        "least_training_error": (training.false_positive + training.false_negative) * CUT_OFF**2 / trained,
        "ppv_at_1_percent": float(ppv_at(0.01, rates["sensitivity"], rates["specificity"])),
        "needed": {"cases": patients_needed(rates["sensitivity"]), "controls": patients_needed(rates["specificity"])},
    }
