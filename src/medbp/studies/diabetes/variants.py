"""Other layer sizes and other codings, on patient-grouped folds so that their differences have honest intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.base import clone

from medbp.cohort import Cohort
from medbp.evaluation.comparison import Comparison, cross_validate
from medbp.evaluation.folds import thin
from medbp.evaluation.models import Recipe
from medbp.evaluation.tasks import Diagnosis, Estimator
from medbp.evaluation.validation import choose_repeats
from medbp.metrics.intervals import Interval
from medbp.studies.diabetes.experiment import MOST_ROWS


def compare(cohort: Cohort, models: dict[str, Recipe], seed: int, quick: bool) -> Comparison:
    """Cross-validate the models, on a random subset of patients if the table is large."""
    y = cohort.y.astype(float)
    rows = thin(y, cohort.groups, MOST_ROWS, np.random.default_rng(seed))
    repeats = choose_repeats(int(rows.sum()), quick=quick)
    return cross_validate(Diagnosis(), models, cohort.X[rows], y[rows], cohort.groups[rows], repeats, seed)


def size_name(hidden: Sequence[int]) -> str:
    return "-".join(map(str, hidden))


def with_sizes(recipe: Recipe, sizes: Sequence[Sequence[int]]) -> dict[str, Recipe]:
    """The recipe itself, then the same with each of these hidden layers."""
    return {
        size_name(hidden): replace(recipe, estimator=clone(recipe.estimator).set_params(hidden=hidden))
        for hidden in (recipe.estimator.hidden, *sizes)
    }


@dataclass(frozen=True, repr=False)
class Sizes:
    table: pd.DataFrame
    paper_is_fastest: bool
    clearly_better: int  # than the paper's size
    largest_minus_smallest: Interval


def judge_sizes(comparison: Comparison) -> Sizes:
    """The first model is the paper's. Speed is the evaluations needed to reach the error that every size reaches."""
    networks = {name: [fold.estimators[0] for fold in folds] for name, folds in comparison.fitted.items()}
    paper = next(iter(networks))
    common = np.max([[network.history_["loss"].min() for network in folds] for folds in networks.values()], axis=0)
    rows = {
        name: {
            "weights": len(folds[0].weights_),
            "evaluations": np.median(
                [
                    network.history_["evaluations"][np.argmax(network.history_["loss"] <= error)]
                    for network, error in zip(folds, common, strict=True)
                ]
            ),
            "accuracy": comparison.scores[name]["accuracy"],
            "auc": comparison.main_score(name),
            "gain": comparison.difference(name, minus=paper),
        }
        for name, folds in networks.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index").sort_values("weights", kind="stable")
    return Sizes(
        table,
        paper_is_fastest=bool(table["evaluations"][paper] == table["evaluations"].min()),
        clearly_better=sum(gain.low > 0 for gain in table["gain"]),
        largest_minus_smallest=comparison.difference(table.index[-1], minus=table.index[0]),
    )


def judge_grades(
    cohort: Cohort, models: Mapping[str, Recipe], codings: Mapping[str, Estimator], seed: int, quick: bool
) -> pd.DataFrame:
    """Each model's AUC under the "binary" and the "graded" preparation, and the paired gain from grades."""
    crossed = {
        f"{model} {coding}": replace(recipe, preparation=preparation)
        for model, recipe in models.items()
        for coding, preparation in codings.items()
    }
    comparison = compare(cohort, crossed, seed, quick)
    rows = {
        model: {coding: comparison.main_score(f"{model} {coding}") for coding in codings}
        | {"gain": comparison.difference(f"{model} graded", minus=f"{model} binary")}
        for model in models
    }
    return pd.DataFrame.from_dict(rows, orient="index")
