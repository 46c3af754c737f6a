"""Codes among amounts are found whatever their digits, and honest columns pass."""

import numpy as np
import pytest

from medbp.cohort.checks.codes import find_codes

BOUNDED = {
    "age": lambda r, n: r.integers(25, 90, n),
    "grade": lambda r, n: r.integers(1, 5, n),
    "nodes": lambda r, n: r.poisson(2.5, n),
    "sodium": lambda r, n: r.normal(140, 4, n).round(),
    "base excess": lambda r, n: r.normal(0, 4, n).round(1),
    "size": lambda r, n: r.gamma(6, 5, n).round(),
}
HONEST = BOUNDED | {
    "long tail": lambda r, n: r.lognormal(1.2, r.uniform(0.8, 2), n).round(1),
    "power law": lambda r, n: (3 * r.pareto(1.5, n)).round(1),
    "spike at zero": lambda r, n: np.where(r.random(n) < 0.6, 0, r.uniform(45, 60, n).round()),
    "lower limit": lambda r, n: np.where((x := r.lognormal(1, 1.5, n).round(2)) < 1, r.choice([0.01, 0.5, 1]), x),
    "upper limit": lambda r, n: np.minimum(r.lognormal(4, 2, n).round(), r.choice([500, 1000, 2000])),
    "doses": lambda r, n: r.choice([0, 1, 10, 100], n),
    "saturation": lambda r, n: 99 - r.poisson(1.5, n),
    "heaped": lambda r, n: r.choice([5, 10, 15, 20, 30, 40, 60], n),
    "change": lambda r, n: r.integers(-1, 4, n),
    "stay": lambda r, n: np.ceil(r.lognormal(1.5, 0.8, n)),
}


def columns(make, count=60):
    for seed in range(count):
        rng = np.random.default_rng(seed)
        yield rng, make(rng, int(rng.choice([60, 300, 3000]))).astype(float)


@pytest.mark.parametrize("kind", HONEST)
def test_honest_columns_pass(kind):
    assert [codes for _, values in columns(HONEST[kind]) if (codes := find_codes(values))] == []


@pytest.mark.parametrize("kind", BOUNDED)
def test_any_repeated_value_far_from_the_rest_is_found(kind):
    for rng, values in columns(BOUNDED[kind]):
        far = rng.uniform(6, 40) * np.abs(values).max()
        codes = sorted({float(round(rng.choice([-1, 1]) * far) + step) for step in range(rng.integers(1, 4))})
        planted = np.repeat(codes, rng.integers(5, len(values), len(codes)))
        assert find_codes(np.concatenate([values, planted, [np.nan]])) == codes


@pytest.mark.parametrize(
    ("kind", "codes", "rows"),
    [
        ("grade", [9], 2),
        ("grade", [8, 9], 4),
        ("age", [999], 1),
        ("age", [-1], 3),
        ("nodes", [-9, 98, 99, 999], 8),
        ("base excess", [-99], 6),
        ("long tail", [-9], 4),
        ("long tail", [999], 30),
        ("size", [73_400_512], 1),
    ],
)
def test_usual_codes_and_typing_errors(kind, codes, rows):
    for _, values in columns(HONEST[kind], 20):
        assert find_codes(np.append(values, np.repeat(codes, rows))) == codes


@pytest.mark.parametrize("placeholder", ["1900-01-01", "1899-12-30", "1970-01-01", "2099-12-31"])
def test_placeholder_dates(placeholder):
    day = np.datetime64(placeholder).astype(float)
    for rng, days in columns(lambda r, n: r.integers(14_000, 18_000, n), 20):
        closed = np.append(days, [18_400] * 200)  # everyone alive was last seen when the study closed
        assert find_codes(closed, dates=True) == []
        assert find_codes(np.append(closed, [day] * rng.integers(1, 30)), dates=True) == [day]


@pytest.mark.parametrize("values", [[], [np.nan], [3] * 50, [1, 999] * 25, [1, 2, 999]])
def test_too_little_to_judge(values):
    assert find_codes(np.array(values, dtype=float)) == []
