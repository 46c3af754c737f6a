"""Expected values are from R's pmsampsize."""

from medbp.cohort import sample_size
from medbp.cohort.outcomes import riley


def test_binary():
    assert riley.binary(0.288, 24, 0.174) == 662


def test_survival():
    assert riley.survival(0.051, 30, rate=0.065, time=2, follow_up=2.07) == 5143


def test_continuous():
    assert riley.continuous(0.2, 25, mean=1.9, sd=0.6) == 918


def test_a_cohort_states_its_assumption(people, load):
    found = sample_size.minimum_sample_size(load(people.assign(ill=["yes", "no"] * 100), inputs=["age"]))
    assert found.patients == 385  # a risk of one half to within 0.05
    assert "15% of the largest possible" in found.sentence


def test_weights_are_set_against_the_smaller_class(people, load):
    sentence = sample_size.weights_against_events(load(people.assign(ill=["yes", "yes", "yes", "no"] * 50)))
    assert "8 weights for each hidden node, against 50 rows" in sentence
