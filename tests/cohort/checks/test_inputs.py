"""Codes, labels and leaks among the inputs, under random names and values."""

import re
import string
import tomllib

import numpy as np
import pandas as pd
import pytest

from medbp.cohort import InputError
from medbp.cohort.checks.leaks import LeakTest
from medbp.cohort.checks.numbered import looks_numbered
from medbp.tables.columns import Column

SEEDS = range(20)


def word(rng):
    return "q" + "".join(rng.choice(list(string.ascii_lowercase + "甲乙丙丁äø"), 6))


def offered(error, key):
    """The value of the last line for this key in a message."""
    return tomllib.loads(re.findall(rf"^ +({key} = .*)$", str(error.value), re.MULTILINE)[-1])[key]


@pytest.mark.parametrize("seed", range(6))
def test_the_offered_line_empties_the_codes_and_nothing_else(people, load, seed):
    rng = np.random.default_rng(seed)
    grade, nodes, code = word(rng), word(rng), int(rng.integers(60, 99))
    people[grade] = np.where(people.index < 15, 9, rng.integers(1, 5, 200))
    people[nodes] = np.where(people.index >= 188, code, rng.poisson(2, 200))
    people["platelets"] = [code, *rng.integers(40, 400, 199)]
    inputs = [grade, nodes, "platelets"]
    with pytest.raises(InputError, match="stands apart") as error:
        load(people, inputs=inputs)
    assert offered(error, "missing") == {grade: [9], nodes: [code]}
    assert load(people, inputs=inputs, missing=offered(error, "missing")).inputs.isna().sum().tolist() == [15, 12, 0]
    assert load(people, inputs=inputs, allow=offered(error, "allow")).inputs[nodes].max() == code


def test_one_run_names_a_code_a_label_and_a_leak(people, load, rng):
    people.loc[7, "age"] = 81_234_567
    people["type"], people["x"] = rng.choice([8140, 8480, 8490], 200), people["ill"]
    with pytest.raises(InputError) as error:
        load(people, inputs=["age", "type", "x"])
    assert offered(error, "missing") == {"age": [81_234_567]}
    assert sorted(offered(error, "allow")) == ["age", "type", "x"]
    cohort = load(people, inputs=["type"], categorical=offered(error, "categorical"))
    assert cohort.schema.columns[0].levels == ["8140", "8480", "8490"]


def uneven(rng, labels, n):
    return rng.choice(labels, n, p=rng.dirichlet(np.ones(len(labels))))


LABELS = {
    "morphology": lambda r, n: uneven(r, r.choice(np.arange(8000, 9000), r.integers(4, 12), replace=False), n),
    "one common morphology": lambda r, n: r.choice([8140, 8210, 8480, 8490], n, p=[0.85, 0.04, 0.08, 0.03]),
    "providers": lambda r, n: uneven(r, r.choice(np.arange(100, 6000), 25, replace=False), n),
}
AMOUNTS = {
    "age": lambda r, n: r.normal(62, 11, n).round(),
    "score": lambda r, n: r.integers(0, 11, n),
    "count": lambda r, n: r.negative_binomial(1, 0.2, n),
    "coma scale": lambda r, n: np.where(r.random(n) < 0.6, 15, r.integers(3, 15, n)),
    "pressure": lambda r, n: np.where(r.random(n) < 0.8, r.normal(14, 1.5, n).round() * 10, r.integers(100, 180, n)),
    "height": lambda r, n: r.normal(168, 9, n).round(),
    "dose": lambda r, n: r.choice([250, 500, 850, 1000, 2000], n),
    "year": lambda r, n: uneven(r, np.arange(2005, 2020), n),
}


@pytest.mark.parametrize("kind", LABELS | AMOUNTS)
def test_labels_are_told_from_amounts_without_a_name(kind):
    for rng in map(np.random.default_rng, SEEDS):
        values = (LABELS | AMOUNTS)[kind](rng, rng.choice([300, 3000])).astype(float)
        assert looks_numbered(word(rng), values, len(values)) == (kind in LABELS)


@pytest.mark.parametrize("name", ["centre", "hospital_no", "site_id", "中心"])
def test_a_few_centres_are_asked_about_and_then_run(people, load, name):
    people[name] = people.index % 5 + 1
    with pytest.raises(InputError, match="look like labels"):
        load(people, inputs=["age", name])
    assert load(people, inputs=["age", name], categorical=[name]).X.shape == (200, 5)


def test_ages_that_all_differ_are_no_identifier(people, load, rng):
    for ages in (rng.permutation(40) + 40, np.arange(40) + 40):
        assert load(people[:40].assign(age=ages), inputs=["age"]).inputs["age"].tolist() == ages.tolist()


def follow_up(rng, n=400):
    time, leaving = rng.exponential(900, n), rng.uniform(200, 3000, n)
    return np.column_stack([np.ceil(np.minimum(time, leaving)), time < leaving])


def refused(kind, y, values, horizon=None):
    category = isinstance(values, pd.Categorical)
    column = Column("category", values) if category else Column("number", np.asarray(values, dtype=float))
    finding = LeakTest(kind, y, len(y), 10, horizon)(column)
    return bool(finding and finding.refuse)


def in_words(rng, codes):
    return pd.Categorical(np.array([word(rng) for _ in range(codes.max() + 1)])[codes * 1])


COPIES = {
    "logarithm": lambda r, t: np.log(t),
    "inverse power": lambda r, t: r.uniform(1, 99) / t ** r.uniform(0.3, 3),
    "any rising curve": lambda r, t: r.lognormal(0, 2, int(t.max()) + 1).cumsum()[t.astype(int)],
    "with gaps": lambda r, t: np.where(r.random(len(t)) < 0.4, np.nan, np.sqrt(t)),
    "bands": lambda r, t: np.digitize(t, np.quantile(t, np.sort(r.uniform(0.2, 0.8, r.integers(1, 4))))),
    "bands in words": lambda r, t: in_words(r, np.digitize(t, np.quantile(t, [0.3, 0.6, 0.9]))),
    "filled if long": lambda r, t: np.where(t > np.median(t), r.normal(size=len(t)), np.nan),
}


@pytest.mark.parametrize("copy", COPIES)
def test_any_transformed_time_is_a_leak(copy):
    for rng in map(np.random.default_rng, SEEDS):
        y, stay = follow_up(rng), np.ceil(rng.lognormal(2, 0.8, 400))
        assert refused("survival", y, COPIES[copy](rng, y[:, 0]))
        assert refused("pathway", stay, COPIES[copy](rng, stay))


def test_the_status_at_the_horizon_is_a_leak_in_any_form():
    for rng in map(np.random.default_rng, SEEDS):
        y, horizon = follow_up(rng), rng.uniform(250, 600)
        early = (y[:, 1] == 1) & (y[:, 0] <= horizon)
        early[rng.integers(400, size=3)] ^= True
        noise = rng.uniform(1, 2, 400)
        for values in (in_words(rng, early * 1), early * rng.integers(2, 999), np.where(early, np.nan, noise)):
            assert refused("survival", y, values, horizon)


def test_the_spec_gives_the_horizon(people, load, rng):
    early = (people["status"] == "dead") & (people["time"] <= 700)
    people["x"] = np.where(early, "b", "a")
    with pytest.raises(InputError, match='"x" alone gives the outcome at the horizon away'):
        load(people, "colorectal", inputs=["age", "x"])


def test_an_input_must_not_give_recurrence_away(people, load, rng):
    people["back"] = rng.choice(["yes", "no"], 200)
    people["x"], people["when"] = people["back"], np.ceil(people["time"] * rng.uniform(0.1, 1, 200))
    recurrence = {"time": "when", "event": "back", "event_value": "yes"}
    assert load(people, "colorectal", recurrence=recurrence).recurrence
    with pytest.raises(InputError, match=r'"x" alone gives .* with recurrence as the outcome'):
        load(people, "colorectal", inputs=["age", "x"], recurrence=recurrence)


def test_the_external_table_has_codes_of_its_own(people, load, tmp_path):
    other = people[100:].assign(age=people["age"].mask(people.index >= 190, 999))
    other.to_csv(tmp_path / "other.csv", index=False)
    with pytest.raises(InputError, match=r'"age" of other\.csv has 999') as error:
        load(people[:100], external="other.csv")
    cohort = load(people[:100], external="other.csv", missing=offered(error, "missing"))
    assert cohort.external.inputs["age"].isna().sum() == 10


def test_cells_that_only_one_class_has_filled_or_empty_are_a_leak():
    for rng in map(np.random.default_rng, SEEDS):
        y, values = follow_up(rng), rng.normal(size=400)
        for side in (0, 1):
            some = (y[:, 1] == side) & (rng.random(400) < rng.uniform(0.4, 0.7))
            for gaps in (some, ~some):
                assert refused("survival", y, np.where(gaps, np.nan, values))
                assert refused("diagnosis", y[:, 1], np.where(gaps, np.nan, values))


def test_strong_inputs_and_uneven_gaps_are_no_leak():
    for rng in map(np.random.default_rng, SEEDS):
        risk = rng.normal(size=400)
        time = np.ceil(np.exp(6 - risk + 0.5 * rng.normal(size=400)))
        y = np.column_stack([np.minimum(time, 1500), time < 1500])
        gaps = rng.random(400) < np.where(risk > 0, 0.15, 0.5)  # the sicker are tested more often
        for values in (risk, risk > 0, in_words(rng, np.digitize(risk, [-1, 0, 1])), np.where(gaps, np.nan, risk)):
            assert not refused("survival", y, values, 400)
            assert not refused("pathway", time, values)


def test_no_extreme_patient_shows_in_the_schema(people, load, rng):
    """Four patients, with five visits each, can take any high values without changing what is saved."""
    visits = pd.concat([people[4:], *[people[:4]] * 5], ignore_index=True).assign(visit=range(216))
    schemas = []
    for lowest in (91, 97, 104):
        visits.loc[196:, "age"] = lowest + rng.integers(0, 9, 20)
        schemas.append(load(visits, patient="id").schema)
    assert schemas[0] == schemas[1] == schemas[2]
    assert (schemas[0].columns[0].low, schemas[0].columns[0].high) == (20, 100)


def test_a_handful_of_values_has_no_range(people, load):
    marker = load(people.assign(marker=people["marker"][:6])).schema.columns[1]
    assert (marker.low, marker.high) == (None, None)
