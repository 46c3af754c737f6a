from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from medbp import BPRegressor, Recipe
from medbp.cohort import load_cohort
from medbp.evaluation.comparison import Comparison, cross_validate
from medbp.evaluation.models import mean_imputer
from medbp.evaluation.tasks import Diagnosis
from medbp.papers import load_paper
from medbp.papers.verdicts import judge
from medbp.report.formats import plain
from medbp.studies.breast import sizes
from medbp.studies.breast.experiment import Experiment, against_paper

PAPER = load_paper("breast")
TABLE6 = pd.DataFrame(PAPER.facts["table6"]).set_index("hidden")
NETWORK = BPRegressor(validation_fraction=0.25)


@pytest.fixture(scope="module")
def wisconsin():
    return load_cohort(Path(__file__).parents[3] / "data/wisconsin/study.toml")


def experiment(X, y, hidden=(7,)):
    return Experiment(X, np.column_stack([1 - y, y]) * 1.0, NETWORK, hidden, (200, 300), (12, 3)).fitted_to_table()


def verdict(claim, **published):
    paper = PAPER.model_copy(update={"claims": [each for each in PAPER.claims if each.id == claim]})
    return judge(paper, {"wisconsin": plain({"published": published})})[0].verdict


def test_wisconsin_matches_an_independent_numpy_implementation(wisconsin):
    reruns = experiment(wisconsin.X, wisconsin.y).reruns(60, seed=0)
    assert 0.94 < reruns["accuracy"].mean() < 0.985  # 900 test rows in all
    assert 10 <= reruns["epochs"].median() <= 15


def test_the_first_500_rows_hold_the_papers_mix_reversed(wisconsin):
    assert np.bincount(wisconsin.y[:500]).tolist() == [303, 197]


@pytest.mark.parametrize(
    ("groups", "training", "test"),
    [
        ((458, 241), [300, 200], [12, 3]),
        ((900, 400), [200, 300], [12, 3]),
        ((20, 30), [16, 27], [4, 3]),
        ((900, 5), [300, 4], [12, 1]),
    ],
)
def test_the_split_has_the_papers_mix_or_the_nearest_to_it(groups, training, test):
    y = np.repeat([0, 1], groups)
    trained, tested = experiment(np.zeros((len(y), 1)), y).split(np.random.default_rng(0))
    assert (np.bincount(y[trained]).tolist(), np.bincount(y[tested]).tolist()) == (training, test)
    assert len({*trained, *tested}) == sum(training + test)


def planted_reruns(tables, epochs=12):
    return pd.DataFrame(
        {"rerun": rerun, "hidden": hidden, "accuracy": right / 15, "epochs": epochs + rerun % 2}
        for rerun, table in enumerate(tables)
        for hidden, right in zip(TABLE6.index, table, strict=True)
    )


def test_as_good_compares_sorted_tables():
    tables = [[15] * 5 + [14] * 3, [15] * 4 + [14] * 4, [15] * 7 + [13], [15] * 8]
    found = against_paper(planted_reruns(tables), TABLE6)
    assert found.as_good.estimate == 0.5
    assert found.by_size.loc["all", "perfect"] == 24 / 32


@pytest.mark.parametrize(("epochs", "expected"), [(11, "reproduced"), (20, "not reproduced")])
def test_the_claim_on_epochs(epochs, expected):
    assert verdict("epochs", reruns=against_paper(planted_reruns([[15] * 8] * 20, epochs), TABLE6)) == expected


@pytest.mark.parametrize(
    ("claim", "spoilt", "wrong_risk", "if_spoilt", "if_not"),
    [
        ("six-or-seven", [6, 7], 0.9, "not reproduced", "reproduced"),
        ("eleven", [11], 0.9, "reproduced", "not reproduced"),
        ("poorly-separated", [10, 12], 0.49, "reproduced", "not reproduced"),
    ],
)
def test_a_claim_on_sizes_follows_the_planted_truth(claim, spoilt, wrong_risk, if_spoilt, if_not):
    """Every size errs on its own 0.5% of 700 rows. A spoilt size also gives one row in ten the `wrong_risk`."""
    rng, y = np.random.default_rng(0), np.zeros(700)

    def found(spoilt):
        risks = {str(size): (rng.random((5, 700)) < 0.005) * 1.0 for size in TABLE6.index}
        for size in spoilt:
            risks[str(size)][:, ::10] = wrong_risk
        comparison = Comparison(Diagnosis(), y, np.arange(700), np.zeros((5, 700), int), risks, inflation=1.45)
        return sizes.compare(comparison, PAPER.facts["singled_out"])

    assert (verdict(claim, sizes=found(spoilt)), verdict(claim, sizes=found([]))) == (if_spoilt, if_not)


def test_seven_nodes_have_one_accuracy_in_both_comparisons(wisconsin):
    protocol = experiment(wisconsin.X, wisconsin.y, hidden=(5, 7))
    found = sizes.compare(sizes.cross_validated(protocol, wisconsin.groups, 0, 1, False), PAPER.facts["singled_out"])
    models = {"paper_network": Recipe(mean_imputer(), NETWORK, target=protocol.codes)}
    validated = cross_validate(Diagnosis(), models, wisconsin.X, wisconsin.y * 1.0, wisconsin.groups, 1, 0)
    assert found.accuracy[7] == validated.scores["paper_network"]["accuracy"]
    assert np.isnan(found.contrasts["accuracy"]["inaccurate"].estimate)
