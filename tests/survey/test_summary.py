"""The summary, on the committed results with differences planted in them."""

from dataclasses import astuple

import pytest
from built import read_json
from survey_summary import summarise

from medbp.metrics.intervals import Interval
from survey import prepare, run


@pytest.fixture
def planted():
    results = read_json(run.RESULTS)
    leads = {
        "pima": Interval(0.04, 0.03, 0.05),
        "icu": Interval(0.011, 0.001, 0.021),
        "lung": Interval(-0.03, -0.04, -0.02),
        "liver": Interval(-0.5, -0.6, -0.4),  # less error
    }
    for name, cohort in results["cohorts"].items():
        cohort["differences"]["network"] = leads.get(name, Interval(0, -0.001, 0.001))
    results["cohorts"]["liver"]["scores"]["regression"]["mae"] = Interval(5, 4, 6)
    return summarise(results, {name: recipe.model_dump() for name, recipe in prepare.RECIPES.items()})


def test_less_error_is_a_lead_and_is_pooled_apart(planted):
    assert astuple(planted["cohorts"]["liver"]["lead"]["network"]) == pytest.approx((0.1, 0.08, 0.12))
    sizes = {group: pooled.cohorts for group, pooled in planted["network"]["pools"].items()}
    assert (sizes["all"], sizes["amounts"], sizes["without_cardio"], sizes["without_circular"]) == (44, 6, 43, 41)
    assert sizes["small"] + sizes["middle"] + sizes["large"] == 44


def test_wins_and_losses(planted):
    network = planted["network"]
    assert (network["ahead"], network["behind"]) == (["pima", "liver", "icu"], ["lung"])
    assert (network["firmly_ahead"], network["firmly_behind"]) == (["pima", "liver"], ["lung"])
    assert network["gain_shown"] == ["pima", "liver"]
    assert (len(network["equivalent"]), len(network["gain_ruled_out"])) == (46, 47)
    assert [cohort["name"] for cohort in network["undecided"]] == ["icu"]
