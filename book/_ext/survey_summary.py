"""What survey/results.json comes to. A page reads it as `survey`.

survey.cohorts.pima             one cohort: its words from cohorts.toml, its scores, and each contrast's `lead`
survey.network                  a contrast: `pools` by group of cohorts, and the names that are `ahead`, `behind`, ...
survey.calibration.regression   a model's calibration over the yes/no and survival cohorts
survey.curves.cardio[2000]      a point on a learning curve
survey.tenfold_gains            on each curve, what regression gains from 200 patients to 2,000
"""

import tomllib
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from built import ROOT, read_json
from pooling import pool, survive_holm

from medbp.evaluation.tasks.base import RANK_MARGIN
from medbp.evaluation.tasks.continuous import ERROR_MARGIN
from medbp.metrics.intervals import Interval

Cohort = dict[str, Any]
CONTRASTS = {  # each one's label, and the model that it is measured against
    "network": ("Network minus regression with splines", "regression"),
    "network_over_straight": ("Network minus straight lines", "straight_regression"),
    "splines": ("Splines minus straight lines", "straight_regression"),
    "boosting": ("Boosting minus regression with splines", "regression"),
}
MODELS = {
    "straight_regression": "Straight lines",
    "regression": "Splines",
    "tuned_network": "Network",
    "boosting": "Boosting",
}
SMALL, LARGE = 1000, 5000
CIRCULAR = ("hypothyroid", "newthyroid", "spectf")  # the diagnosis may rest on the inputs
GROUPS: dict[str, tuple[str, Callable[[Cohort], bool]]] = {
    "all": ("Yes/no and survival", lambda _: True),
    "yes_no": ("Yes/no only", lambda cohort: cohort["metric"] == "auc"),
    "survival": ("Survival only", lambda cohort: cohort["metric"] == "c_index"),
    "small": (f"Under {SMALL:,} patients", lambda cohort: cohort["rows"] < SMALL),
    "middle": (f"{SMALL:,} to {LARGE:,}", lambda cohort: SMALL <= cohort["rows"] <= LARGE),
    "large": (f"Over {LARGE:,}", lambda cohort: cohort["rows"] > LARGE),
    "without_cardio": ("Without the largest table", lambda cohort: cohort["name"] != "cardio"),
    "without_circular": (
        "Without three diagnoses that may rest on the inputs",
        lambda cohort: cohort["name"] not in CIRCULAR,
    ),
}
GOOD_SLOPES = (0.8, 1.25)


@cache
def summary() -> dict[str, Any]:
    stated = tomllib.loads((ROOT / "survey/cohorts.toml").read_text(encoding="utf-8"))
    return summarise(read_json(ROOT / "survey/results.json"), stated["cohorts"])


def summarise(results: dict[str, Any], recipes: dict[str, Any]) -> dict[str, Any]:
    cohorts = {name: _cohort(name, found, recipes[name]) for name, found in results["cohorts"].items()}
    every = sorted(cohorts.values(), key=lambda cohort: -cohort["rows"])
    ranked = [cohort for cohort in every if cohort["metric"] != "mae"]
    curves = {name: {point["rows"]: point for point in curve["points"]} for name, curve in results["curves"].items()}
    return {
        "cohorts": {cohort["name"]: cohort for cohort in every},
        "count": len(every),
        "fewest_rows": every[-1]["rows"],
        "most_rows": every[0]["rows"],
        "margin": RANK_MARGIN,
        "error_margin": ERROR_MARGIN,
        **{contrast: _contrast(contrast, every, ranked) for contrast in CONTRASTS},
        "calibration": {model: _calibration(model, ranked) for model in MODELS},
        "good_slopes": GOOD_SLOPES,
        "curves": curves,
        "tenfold_gains": [at[2000]["scores"]["regression"] - at[200]["scores"]["regression"] for at in curves.values()],
    }


def _cohort(name: str, found: Cohort, recipe: dict[str, Any]) -> Cohort:
    """A `lead` is positive where the first model is better. For an amount it is the share of the error saved."""
    lead, amount = dict(found["differences"]), found["metric"] == "mae"
    if amount:
        for contrast, (_, against) in CONTRASTS.items():
            more, error = lead[contrast], found["scores"][against]["mae"].estimate
            lead[contrast] = Interval(-more.estimate / error, -more.high / error, -more.low / error)
    words = {key: recipe.get(key, "") for key in ("title", "predicts", "credit", "caution")}
    words["unit"] = recipe["spec"]["outcome"].get("unit")
    return found | words | {"name": name, "lead": lead, "margin": ERROR_MARGIN if amount else RANK_MARGIN}


def _contrast(contrast: str, every: list[Cohort], ranked: list[Cohort]) -> dict[str, Any]:
    def pooled(cohorts: list[Cohort]) -> Any:
        return pool([cohort["lead"][contrast] for cohort in cohorts])

    def where(holds: Callable[[Interval, float], bool]) -> list[str]:
        return [cohort["name"] for cohort in every if holds(cohort["lead"][contrast], cohort["margin"])]

    survives = survive_holm([cohort["lead"][contrast] for cohort in every])
    firm = [cohort["name"] for cohort, kept in zip(every, survives, strict=True) if kept]
    ahead, behind = where(lambda lead, _: lead.low > 0), where(lambda lead, _: lead.high < 0)
    pools = {group: pooled(list(filter(belongs, ranked))) for group, (_, belongs) in GROUPS.items()}
    return {
        "pools": pools | {"amounts": pooled([cohort for cohort in every if cohort["metric"] == "mae"])},
        "ahead": ahead,
        "behind": behind,
        "firmly_ahead": [name for name in ahead if name in firm],
        "firmly_behind": [name for name in behind if name in firm],
        "equivalent": where(lambda lead, margin: -margin <= lead.low and lead.high <= margin),
        "gain_ruled_out": where(lambda lead, margin: lead.high <= margin),
        "undecided": [
            cohort
            for cohort in every
            if cohort["lead"][contrast].low <= cohort["margin"] < cohort["lead"][contrast].high
        ],
        "gain_shown": where(lambda lead, margin: lead.low > margin),
    }


def _calibration(model: str, ranked: list[Cohort]) -> dict[str, Any]:
    """A slope that cannot be estimated counts as no good one."""

    def scores(name: str, of: str = model) -> np.ndarray:
        return np.array([cohort["scores"][of][name].estimate for cohort in ranked])

    slopes = scores("calibration_slope")
    return {
        "slope": float(np.nanmedian(slopes)),
        "good": int(np.sum((GOOD_SLOPES[0] <= slopes) & (slopes <= GOOD_SLOPES[1]))),
        "intercept": float(np.median(np.abs(scores("calibration_intercept")))),
        "brier": float(np.median(scores("brier") / scores("brier", "regression"))) - 1,
    }
