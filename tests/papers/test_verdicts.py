import numpy as np
import pytest

from medbp.papers import Claim, Paper, load_paper
from medbp.papers.verdicts import audit, judge

FOUND = {"estimate": 0.8, "low": 0.7, "high": 0.9}


def verdict(rule, value, evidence="probable data", result="score"):
    claim = Claim(id="c", place="p", says="s", rule=rule, value=value, cohort="x", result=result, measure="m")
    paper = Paper(study="breast", cohorts={"x": evidence}, facts=load_paper("breast").facts, claims=[claim])
    return judge(paper, {"x": {"score": FOUND, "undefined": FOUND | {"low": None}}})[0].verdict


@pytest.mark.parametrize(
    ("rule", "holds", "fails"),
    [
        ("equals", 0.8004, 0.801),
        ("within", 0.71, 0.91),
        ("reaches", 0.9, 0.91),
        ("as low as", 0.7, 0.69),
        ("above", 0.69, 0.7),
        ("below", 0.91, 0.9),
    ],
)
def test_each_rule_can_pass_and_fail(rule, holds, fails):
    assert (verdict(rule, holds), verdict(rule, fails)) == ("reproduced", "not reproduced")


def test_weak_evidence_bounds_the_verdict():
    assert verdict("within", 0.8, "stand-in") == "consistent on stand-in"
    assert verdict("within", 0.1, "stand-in") == "not seen on stand-in"
    assert verdict("within", 0.8, "simulated") == "untestable"


def test_a_claim_that_points_at_nothing_is_an_error():
    with pytest.raises(KeyError):
        verdict("within", 0.8, result="misspelt")


def test_an_undefined_result_gives_no_verdict():
    with pytest.raises(ValueError, match="undefined"):
        verdict("above", 0.5, result="undefined")


def test_the_mean_miss_of_a_small_test():
    right = np.random.default_rng(0).binomial(9, 7 / 9, 100_000)
    expected = np.abs(right - 7).mean() / 9
    assert audit(load_paper("bladder"))["mean_miss"]["specificity"] == pytest.approx(expected, abs=0.001)


def test_breast_audit():
    found = audit(load_paper("breast"))
    assert found["identical_outputs"] == 30
    assert found["accuracy"] == {"5": 1, "7": 1, "9": 1}
    assert found["chance_of_so_few_malignant"] == pytest.approx(0.0019, abs=5e-5)
