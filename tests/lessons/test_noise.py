import numpy as np
import pytest

from medbp import BPClassifier
from medbp.lessons.noise import coin_tosses, figures, guards
from medbp.lessons.noise import tricks as noise

NETWORK = BPClassifier(hidden=15, validation_fraction=0, goal=0.01, max_epochs=20)


@pytest.mark.parametrize(
    ("trick", "settings"),
    [
        (noise.training_accuracy, {"rows": 60}),
        (noise.tiny_test_set, {"rows": 40, "test_rows": 6, "tries": 8}),
        (noise.nodes_chosen_on_test, {"rows": 40, "test_rows": 6, "hidden": range(2, 12)}),
        (noise.selecting_first, {"rows": 60, "genes": 1000, "kept": 20}),
        (noise.repeated_patients, {"people": 40, "visits": 3}),
        (noise.future_input, {"rows": 60, "agreement": 0.99}),
        (noise.ignored_censoring, {"rows": 200, "mean_follow_up": 0.5}),
    ],
)
def test_each_trick_flatters_and_its_honest_figure_is_a_coin_toss(trick, settings):
    found = noise.measure(trick, NETWORK, 10, 0, **settings)
    assert found.claimed.estimate > 0.65
    assert found.honest.estimate == pytest.approx(0.5, abs=0.08)


def test_the_summary_shows_whichever_tricks_were_played():
    (chart,) = figures.summary({"training": noise.measure(noise.training_accuracy, NETWORK, 2, 0, rows=20)}, 2)
    assert [label.get_text() for label in chart.figure.axes[0].get_yticklabels()] == ["1. Training accuracy"]


def test_best_by_luck_matches_a_count_of_all_cases():
    # Two guessers on two patients: the better gets none right in 1 case of 16, one in 8 and both in 7.
    assert noise.best_by_luck(2, np.array([1, 2])) == pytest.approx([0.5, (8 * 0.5 + 7) / 16])


def test_half_die_but_only_those_still_followed_are_seen_to():
    patients = coin_tosses.followed_up(50_000, 1.5, np.random.default_rng(0))
    hazard, loss = np.log(2) / 5, 1 / 1.5
    seen = hazard / (hazard + loss) * (1 - np.exp(-5 * (hazard + loss)))
    assert [patients.dies.mean(), patients.seen_to_die.mean()] == pytest.approx([0.5, seen], abs=0.01)


def test_the_guards_speak_and_name_no_folder():
    messages = {
        "this cohort has 120": guards.on_sample_size(0, rows=120),
        "rows together": guards.on_repeated_patients(0, people=40, visits=4),
        "gives the outcome away": guards.on_future_input(0, rows=120, agreement=1),
        "Heavy censoring": guards.on_censoring(0, rows=1000, mean_follow_up=1.5),
    }
    for expected, message in messages.items():
        assert expected in message
        assert "/" not in message


def test_the_guards_are_silent_on_a_harmless_column():
    assert guards.on_future_input(0, rows=120, agreement=0.5) == ""
