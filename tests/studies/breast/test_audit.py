from medbp.papers import load_paper
from medbp.papers.verdicts import audit


def test_breast_audit():
    found = audit(load_paper("breast"))
    assert found["identical_outputs"] == 30
    assert found["accuracy"] == {"5": 1, "7": 1, "9": 1}
