import numpy as np
import pytest

from medbp.metrics.intervals import exact
from medbp.papers import Claim, load_paper
from medbp.papers.verdicts import judge

FOUND = {"estimate": 0.8, "low": 0.79, "high": 0.81}


def verdict(rule, value, evidence="probable data", result="score", found=FOUND, **more):
    claim = Claim(id="c", place="p", says="s", rule=rule, value=value, cohort="x", result=result, measure="m", **more)
    paper = load_paper("breast").model_copy(update={"cohorts": {"x": evidence}, "claims": [claim]})
    return judge(paper, {"x": {"score": found, "undefined": FOUND | {"low": None}}})[0].verdict


@pytest.mark.parametrize(
    ("rule", "true", "false"),
    [
        ("about", 0.8, 0.7),
        ("about", 0.8, 0.9),
        ("at least", 0.8, 0.9),
        ("at most", 0.8, 0.7),
        ("above", 0.7, 0.8),
        ("below", 0.9, 0.8),
    ],
)
def test_a_rule_tells_a_true_claim_from_a_false_one_given_enough_patients(rule, true, false):
    """The planted accuracy is 80%."""
    rng = np.random.default_rng(0)

    def verdicts(value, patients):
        studies = (exact(rng.binomial(patients, 0.8), patients) for _ in range(40))
        return [verdict(rule, value, found=found, share=True) for found in studies]

    assert verdicts(true, 20_000).count("reproduced") >= 38
    assert verdicts(false, 20_000).count("not reproduced") >= 36
    assert verdicts(true, 15).count("inconclusive") >= 30
    assert verdicts(false, 15).count("inconclusive") >= 28


def test_exact_rules_can_pass_and_fail():
    assert (verdict("equals", 0.8004), verdict("equals", 0.801)) == ("reproduced", "not reproduced")
    assert [verdict("is true", 0, found=found) for found in (True, False)] == ["reproduced", "not reproduced"]


def test_the_margin_of_an_amount_is_a_tenth_of_the_papers_figure():
    assert [verdict("about", 50, found=found) for found in (54.9, 55.1)] == ["reproduced", "not reproduced"]


def test_weak_evidence_bounds_the_verdict():
    assert verdict("about", 0.8, "stand-in") == "consistent on stand-in"
    assert verdict("about", 0.1, "stand-in") == "not seen on stand-in"
    assert verdict("about", 0.1, "stand-in", reason="No table of other patients could pass.") == "inconclusive"
    assert verdict("about", 0.8, "simulated") == "untestable"


def test_a_claim_that_points_at_nothing_is_an_error():
    with pytest.raises(KeyError):
        verdict("about", 0.8, result="misspelt")


def test_an_undefined_result_gives_no_verdict():
    with pytest.raises(ValueError, match="undefined"):
        verdict("above", 0.5, result="undefined")
