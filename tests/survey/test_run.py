import json

import pytest

from survey import measure, prepare, run

STORED = {"rows": 200, "auc": {"estimate": 0.7, "low": 0.6, "high": 0.8}}


def test_the_results_hold_every_recipe():
    results = json.loads(run.RESULTS.read_bytes())
    rows = {name: recipe.rows for name, recipe in prepare.RECIPES.items()}
    assert {name: cohort["rows"] for name, cohort in results["cohorts"].items()} == rows
    assert list(results["curves"]) == [name for name in rows if rows[name] > measure.CURVE_ROWS]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"auc": {"estimate": 0.7001, "low": 0.6001, "high": 0.7999}}, []),
        ({"auc": {"estimate": 0.75, "low": 0.6, "high": 0.8}}, ["toy.auc"]),
        ({"auc": {"estimate": 0.7, "low": 0.55, "high": 0.85}}, ["toy.auc"]),
        ({"auc": {"estimate": None, "low": None, "high": None}}, ["toy.auc"]),
        ({"rows": 201}, ["toy.rows"]),
        ({"brier": 0.1}, ["toy"]),
    ],
)
def test_the_check_passes_rounding_and_nothing_else(change, named):
    assert [line.split()[0] for line in run.departures(STORED, STORED | change, "toy")] == named


def test_a_result_is_kept_until_the_table_or_the_code_changes(tmp_path, monkeypatch):
    calls = []

    def step(cohort):
        calls.append(cohort)
        return len(calls)

    for file in ("table.csv", "study.toml"):
        (tmp_path / file).write_text("first")
    assert [run.remembered(step, None, tmp_path) for _ in range(2)] == [1, 1]
    (tmp_path / "table.csv").write_text("second")
    assert run.remembered(step, None, tmp_path) == 2
    monkeypatch.setattr(run, "_code", lambda: b"other code")
    assert run.remembered(step, None, tmp_path) == 3
