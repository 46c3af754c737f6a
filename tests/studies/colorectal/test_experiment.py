"""The colorectal paper's cleaning, models and experiments, against planted truths and other software."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score, mean_squared_error, mutual_info_score, precision_score, r2_score, recall_score

from medbp import BPRegressor
from medbp.papers import load_paper
from medbp.papers.settings import varied
from medbp.papers.verdicts import audit, judge
from medbp.report.formats import plain
from medbp.studies.colorectal import experiment, figures, harder_data
from medbp.studies.colorectal.audit import counts_exist, f1_fits, implied_prevalence
from medbp.studies.colorectal.cleaning import Cleaning, information_gain
from medbp.studies.colorectal.experiment import NetworkInFolds
from medbp.studies.colorectal.models import Cox, Logistic, NoPredictors, PaperCurves, PaperNetwork
from medbp.studies.colorectal.records import Records

PAPER = load_paper("colorectal")
SETTINGS = {name: value for name, value in PAPER.settings.items() if name != "hidden_sizes"}
NETWORK = PaperNetwork(varied(BPRegressor(random_state=0), **SETTINGS))
NAN = np.nan


def last_row_repaired(X):
    fitted = Cleaning(15).fit(X, np.zeros((len(X), 2)))
    return (fitted.least_ + fitted.span_ * fitted.transform(X)[-1]).tolist()


def planted(rows=300, columns=3, effect=1.0):
    """x0 shortens life and x1 hastens recurrence. Follow-up ends at 60 months."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    life, free = rng.exponential(60 * np.exp(-effect * X[:, :2])).T
    return Records(X, np.column_stack([np.minimum(life, 60), life < 60, np.minimum(free, 60), free < 60]))


def test_gaps_take_the_mean_or_the_commonest_category():
    # A number, then a category of three levels whose commonest has no majority.
    X = np.array([[1, 0, 0], [2, 0, 0], [3, 1, 0], [4, 1, 0], [5, 0, 1], [6, 0, 1], [14, 0, 1], [NAN, NAN, NAN]])
    assert last_row_repaired(X) == [5, 0, 1]


def test_only_continuous_columns_are_winsorised():
    X = np.column_stack([[*range(1, 13), 650], [0] * 12 + [1], [3] * 11 + [1, 4]]).astype(float)
    assert last_row_repaired(X) == [10 + 1.5 * (10 - 4), 1, 4]


def test_a_column_is_dropped_above_30_per_cent_missing_if_it_matters_little():
    records = planted(400, columns=5, effect=2)
    records.X[:, 1:3] += records.X[:, [0]]
    records.X[:, 3:] = 1
    records.X[:124, 0], records.X[:120, 3], records.X[:124, 4] = NAN, NAN, NAN
    table = Cleaning(15).fit(records.X, records.y).summary(records.X, ["x0", "x1", "x2", "x3", "x4"])
    assert table.index[~table["kept"]].tolist() == ["x4"]


def test_the_most_telling_column_is_kept_and_scaled():
    records = planted()
    cleaned = records.cleaned(Cleaning(1))
    assert Cleaning(1).fit(records.X, records.y).columns_.tolist() == [0]
    assert (cleaned.X.min(), cleaned.X.max()) == pytest.approx((0, 1))


def test_information_gain_matches_scikit_learn():
    records = planted(200)
    x, died = records.X[:, 0], records.y[:, 1]
    columns = [x, x > 1, x > -1.5, 0 * x]
    bins = [np.argsort(np.argsort(x)) // 50, *columns[1:3], np.zeros(200, dtype=int)]
    expected = [mutual_info_score(died, each) / np.log(2) for each in bins]
    assert information_gain(np.column_stack(columns), died == 1) == pytest.approx(expected)


def test_measures_match_scikit_learn():
    y = planted().y
    predicted = y[:, [0, 3]] + np.random.default_rng(1).normal(size=(len(y), 2)) * [10, 0.6]
    found, called = experiment.measures(y, predicted), predicted[:, 1] > 0.5
    assert found["recall"].value == pytest.approx(recall_score(y[:, 3], called))
    assert found["f1"].value == pytest.approx(f1_score(y[:, 3], called))
    assert found["precision"].value == pytest.approx(precision_score(y[:, 3], called))
    assert found["mse"].value == pytest.approx(mean_squared_error(y[:, 0], predicted[:, 0]))


def test_the_regressions_and_their_training_fit_match_scikit_learn():
    records, cleaning = planted(), Cleaning(15)
    X, y = records.cleaned(cleaning).X, records.y
    months, risk = (
        LinearRegression().fit(X, y[:, 0]).predict(X),
        LogisticRegression(alpha=0.02).fit(X, y[:, 3]).predict_proba(X),
    )
    assert Logistic().fit(X, y).predict(X) == pytest.approx(np.column_stack([months, risk[:, 1]]), rel=0.01)
    fit = experiment.training_fit(records, 300, cleaning, Logistic(), {"none": NoPredictors()}, 2, seed=0)
    assert fit.lead["none"].estimate == pytest.approx(r2_score(y[:, 0], months), abs=1e-4)
    assert fit.curves.index.tolist() == pytest.approx(np.sort(y[:, 0]).reshape(10, 30).mean(axis=1), abs=0.051)


def test_every_model_finds_a_planted_signal_beside_constant_and_separating_columns():
    records = planted(200, effect=2)
    records.X[:, 2] = 1
    separating = np.arange(200) == np.flatnonzero(records.y[:, 3])[0]
    records = Records(np.column_stack([records.X, separating]), records.y)
    for model in (NETWORK, Cox(60), Logistic()):
        lead = NetworkInFolds(records.cleaned(Cleaning(15)), model, 1, 0).against({"none": NoPredictors()}).lead
        assert lead["accuracy"]["none"].low > 0
        assert lead["mse"]["none"].high < 0.8


@pytest.mark.parametrize(("u_shaped", "verdict"), [(True, "consistent on stand-in"), (False, "not seen on stand-in")])
def test_the_claimed_leads_are_seen_only_where_they_are_planted(u_shaped, verdict):
    """Regression cannot follow a risk that is high at both ends of an input."""
    X = np.random.default_rng(0).uniform(-1, 1, (600, 1))
    ill = (np.abs(X[:, 0]) > 0.5) if u_shaped else X[:, 0] > 0
    months = (np.where(ill, 20, 60) if u_shaped else 40 - 20 * X[:, 0]) + np.random.default_rng(1).uniform(-15, 15, 600)
    records, cleaning = Records(X, np.column_stack([months, np.ones(600), months, ill])), Cleaning(15)
    network = NETWORK.plain().variant(trainer="trainlm", max_epochs=30, hidden=4)
    rivals = {"cox": Cox(80), "logistic": Logistic()}
    published = {
        "models": NetworkInFolds(records.cleaned(cleaning), network, 2, seed=0).against(rivals),
        "sizes": {size: experiment.draws(records, size, cleaning, network, rivals, 4, seed=0) for size in (100, 500)},
    }
    ids = ("lead-over-cox", "f1", "accuracy-100", "accuracy-500", "mse-500")
    paper = PAPER.model_copy(update={"claims": [claim for claim in PAPER.claims if claim.id in ids]})
    judged = judge(paper, {"colon-trial": {"published": plain(published)}})
    assert {each.claim.id: each.verdict for each in judged} == dict.fromkeys(ids, verdict)


def test_a_later_rival_gets_the_networks_folds_and_starting_weights():
    in_folds = NetworkInFolds(planted(100).cleaned(Cleaning(15)), NETWORK.variant(max_epochs=20), 2, seed=0)
    in_folds.against({"none": NoPredictors()})
    lead = in_folds.against({"twin": NETWORK.variant(max_epochs=20)}).lead.loc["twin"]
    assert (lead["accuracy"].high, lead["mse"].estimate) == (0, 1)


def test_the_variants_leave_out_one_refinement_each():
    whole = NETWORK.network.get_params()
    changed = {
        name: {key for key, value in variant.network.get_params().items() if value != whole[key]}
        for name, variant in NETWORK.variants().items()
    }
    assert (changed["no_penalty"], changed["no_validation"]) == ({"l2"}, {"validation_fraction"})
    assert changed["plain"] == changed["no_penalty"] | changed["no_validation"] | changed["random_start"]
    assert "l1" not in NETWORK.variant(trainer="trainlm").variants()


@pytest.mark.parametrize("rivals", [{}, {"cox": Cox(60), "mine": Logistic()}])
def test_a_small_wide_gappy_table_is_shown_with_any_models(rivals):
    records, cleaning = planted(20, columns=60), Cleaning(15)
    records.X[np.random.default_rng(0).random(records.X.shape) < 0.5] = NAN
    records.X[:, 0], records.y[2:, 3] = NAN, 0
    network = NETWORK.variant(max_epochs=5)
    found = NetworkInFolds(records.cleaned(cleaning), network, 1, seed=0).against(rivals)
    blocks = [
        *figures.models(found, NETWORK.network, records, PAPER.facts),
        *figures.variants("variants", found, "Variants"),
        *figures.harder_data({"gaps": found}, {}, records),
        *figures.sizes({100: experiment.draws(records, 20, cleaning, network, rivals, 2, 0)}, records, PAPER.facts),
        *figures.training_fit(experiment.training_fit(records, 300, cleaning, network, rivals, 2, 0)),
    ]
    (table,) = (block for block in blocks if getattr(block, "name", "") == "published-models")
    assert len(table.rows) == 1 + len(rivals)


@pytest.mark.parametrize("recurrence", [False, True])
def test_the_borrowed_curve_follows_its_own_endpoint(recurrence):
    records = planted()
    y = np.hstack([records.y, records.y[:, 2:] if recurrence else records.y[:, :2]])
    risk = PaperCurves(NETWORK, 30, recurrence).fit(records.X, y).predict_incidence(records.X)[:, -1]
    assert np.corrcoef(risk, records.X[:, int(recurrence)])[0, 1] > 0.8


def test_lost_patients_shorten_only_the_papers_predictions():
    lives = harder_data.predicted_lives(planted(500), NETWORK, [0, 0.75], 2, seed=0)
    whole, short = lives.map(lambda interval: interval.estimate).to_dict("records")
    assert short["network"] < 0.6 * whole["network"]
    assert short["cox"] == pytest.approx(whole["cox"], rel=0.08)
    assert short["censored"] == pytest.approx(whole["censored"], rel=0.08)


def test_simulated_additions_have_the_stated_size():
    records = planted(2000)
    gaps = np.isnan(harder_data.with_gaps(records, ["a", "b", "b"], 0.2, 0).X)
    assert gaps.mean() == pytest.approx(0.2, abs=0.02)
    assert (gaps[:, 1] == gaps[:, 2]).all()
    assert (harder_data.with_noise(records, 0.5, 0).X - records.X).std() == pytest.approx(0.5, abs=0.03)
    correlations = np.corrcoef(harder_data.with_inputs(records, 5, 0).X.T)[3:, :3]
    assert correlations.max(axis=1) == pytest.approx(0.5**0.5, abs=0.05)


def test_three_scores_give_back_the_prevalence():
    # 100 patients: 30 true positives, 10 missed and 5 false alarms.
    assert implied_prevalence(accuracy=0.85, recall=0.75, f1=60 / 75).estimate == pytest.approx(0.4)


def test_the_audit():
    found = audit(load_paper("colorectal"))
    assert found["scaled_example"] == pytest.approx(18.8 / 98.8)
    assert [each.estimate for each in found["prevalence"].values()] == pytest.approx([7 / 17, 145 / 308])
    assert found["f1_fits_precision"]
    assert f1_fits(0.9, 0.5, 0.643)
    assert not f1_fits(0.9, 0.5, 0.7)
    assert not counts_exist(10, [{"accuracy": 0.9, "recall": 0.85}])
