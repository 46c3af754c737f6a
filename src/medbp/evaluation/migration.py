"""Earlier formats of model.json, rewritten in today's so that they predict exactly as they did."""

from typing import Any

import numpy as np

from medbp.evaluation.preparation import Limits, limit

Stored = dict[str, Any]


def from_format_1(model: Stored) -> Stored:
    endpoints = {
        name: endpoint
        | {
            "models": {key: _predictor(each, endpoint["kind"]) for key, each in endpoint["models"].items()},
            "ignores_death": name == "recurrence",
        }
        for name, endpoint in model["endpoints"].items()
    }
    if admission := model.get("expected"):
        admission = admission | {"inputs": admission["inputs"] | {"unseen_is_other": True}}
        if regression := admission.get("regression"):
            admission["endpoint"] = {"kind": "pathway", "models": {"regression": _predictor(regression, "pathway")}}
    inputs = model["inputs"] | {"unseen_is_other": True}
    return model | {"format": 2, "inputs": inputs, "endpoints": endpoints, "admission": admission}


def _predictor(old: Stored, kind: str) -> Stored:
    """Gaps were filled before limits and logarithms, and an amount had one value, within a symmetric interval."""
    steps = old["preparation"]
    limits = [Limits(**each) for each in steps["measurements"]]
    fill = (limit(np.array([steps["fill"]], dtype=float), limits)[0] - steps["centre"]) / steps["scale"]
    shifts = [0, -old["margin"], old["margin"]]
    coding = {"log": old["log_outcome"], "offset": old["offset"], "unit": old["unit"], "shifts": shifts}
    return {
        "preparation": steps | {"limits": limits, "fill": fill.tolist()},
        "starts": [[old["linear"]]] if old.get("linear") else [[each] for each in old["networks"]],
        "penalty": old.get("penalty"),
        "coding": coding if kind == "pathway" else None,
    }
