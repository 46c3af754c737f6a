import numpy as np
import pandas as pd
import pytest

from survey import measure


def test_a_draw_keeps_the_mix_and_takes_no_left_out_row(rng):
    strata, available = (np.arange(1000) < 100).astype(float), np.arange(1000) % 5 > 0
    first, second = (measure.draw(strata, available, 200, rng) for _ in range(2))
    assert (first.sum(), strata[first].sum()) == (200, 20)
    assert not (first & ~available).any()
    assert (first != second).any()
    assert (measure.draw(strata, available, 800, rng) == available).all()


def test_a_learning_curve_finds_a_planted_interaction(load, rng):
    table = pd.DataFrame(rng.normal(size=(1000, 2)).round(3), columns=["a", "b"])
    table["ill"] = np.where(2 * table["a"] * table["b"] + rng.logistic(size=1000) > 0, "yes", "no")
    curve = measure.learning_curve(load(table, inputs=["a", "b"]), {40: 2, 500: 2, 801: 2})
    small, large = curve["points"]
    assert (curve["test_rows"], small["rows"], large["rows"]) == (200, 40, 500)
    assert large["scores"]["tuned_network"] > small["scores"]["tuned_network"]
    assert large["differences"]["network"].low > 0.1
    lead = large["scores"]["tuned_network"] - large["scores"]["regression"]
    assert large["differences"]["network"].estimate == pytest.approx(lead)


def test_events_are_those_by_the_horizon(load, people):
    found = measure._events(measure.task_for((cohort := load(people, "colorectal")).spec), cohort.y)
    assert found == ((people["status"] == "dead") & (people["time"] <= 700)).sum() < cohort.events
