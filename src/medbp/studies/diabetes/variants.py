"""Other layer sizes and another coding, cross-validated so that their differences have confidence intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from medbp.cohort import Cohort
from medbp.evaluation.comparison import Comparison, cross_validate
from medbp.evaluation.folds import thin
from medbp.evaluation.models import Recipe
from medbp.evaluation.tasks import Diagnosis, Estimator
from medbp.evaluation.validation import choose_repeats
from medbp.metrics.estimate import mean
from medbp.metrics.intervals import Interval, rerun_mean
from medbp.metrics.risk_metrics import CUT_OFF
from medbp.papers.settings import varied
from medbp.studies.diabetes.experiment import MOST_ROWS


@dataclass(frozen=True)
class Sizes:
    """`own` is the size of the network that the others are held against."""

    own: str
    rows: int
    table: pd.DataFrame
    accuracy_gain: Interval  # over the mean of the other sizes
    extra_passes: Interval  # over the fastest other size
    largest_minus_smallest: Interval  # in AUC


@dataclass(frozen=True, repr=False)
class Variants:
    """Variations on `network`. Up to MOST_ROWS they meet the validated arm's folds; beyond, a subset of patients."""

    cohort: Cohort
    network: Recipe
    seed: int
    repeats: int = 0
    quick: bool = False

    def compare(self, models: dict[str, Recipe]) -> Comparison:
        X, y, groups = self.cohort.X, self.cohort.y.astype(float), self.cohort.groups
        rows = thin(y, groups, MOST_ROWS, np.random.default_rng(self.seed))
        repeats = choose_repeats(int(rows.sum()), self.repeats, self.quick)
        return cross_validate(Diagnosis(), models, X[rows], y[rows], groups[rows], repeats, self.seed)

    def sizes(self, others: Sequence[Sequence[int]]) -> Sizes:
        estimator = self.network.estimator
        models = {
            "-".join(map(str, hidden)): replace(self.network, estimator=varied(estimator, hidden=hidden))
            for hidden in (estimator.hidden, *others)
        }
        comparison, (own, *rivals) = self.compare(models), models
        right = np.array([(comparison.predictions[name] > CUT_OFF) == comparison.y for name in models])
        networks = {name: [fold.estimators[0] for fold in folds] for name, folds in comparison.fitted.items()}
        passes = _passes(networks)
        table = pd.DataFrame(
            {
                "weights": [len(folds[0].weights_) for folds in networks.values()],
                "passes": passes.mean(),
                "accuracy": [comparison.interval(map(mean, each), "share") for each in right],
                "auc": [comparison.main_score(name) for name in models],
            },
            index=list(models),
        ).sort_values("weights", kind="stable")
        return Sizes(
            own,
            len(comparison.y),
            table,
            accuracy_gain=comparison.interval(map(mean, right[0] - right[1:].mean(axis=0)), "real", hangs_on_fit=True),
            extra_passes=rerun_mean(passes[own] - passes[passes[rivals].mean().idxmin()]),
            largest_minus_smallest=comparison.difference(table.index[-1], minus=table.index[0]),
        )

    def grades(self, graded: Estimator) -> pd.DataFrame:
        """The AUC of the network and of regression: with the network's own coding, with `graded`, and the gain."""
        regression = Recipe(make_pipeline(self.network.preparation, StandardScaler()), penalised=Diagnosis().regression)
        binary = {"paper_network": self.network, "regression": regression}
        found = self.compare(binary | {f"{name} graded": replace(binary[name], preparation=graded) for name in binary})
        rows = {
            name: (found.main_score(name), found.main_score(f"{name} graded"), found.difference(f"{name} graded", name))
            for name in binary
        }
        return pd.DataFrame.from_dict(rows, orient="index", columns=["binary", "graded", "gain"])


def _passes(networks: dict[str, list[Estimator]]) -> pd.DataFrame:
    """For each fold and size, the passes over the data needed to reach the training error that every size reaches."""
    common = np.max([[each.history_["loss"].min() for each in folds] for folds in networks.values()], axis=0)
    return pd.DataFrame(
        {
            name: [
                each.history_["evaluations"][np.argmax(each.history_["loss"] <= error)]
                for each, error in zip(folds, common, strict=True)
            ]
            for name, folds in networks.items()
        }
    )
