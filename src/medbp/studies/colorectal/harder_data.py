"""Simulated difficulties: many more inputs, gaps, noise, and patients lost to follow-up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.preprocessing import minmax_scale, scale

from medbp.evaluation.models import seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import TUNED_NETWORK, Estimator
from medbp.metrics.intervals import rerun_mean
from medbp.network import BPSurvival
from medbp.studies.colorectal.models import Cox
from medbp.studies.colorectal.records import DEATH, DIED, RECURRENCE, TIME, Records

SURVIVAL_PENALTY = 10.0  # a mean over all patients hardly depends on it, so it is not tuned


def with_inputs(cleaned: Records, count: int, seed: int) -> Records:
    """Each added column is a real one plus as much noise: correlated with it, and with nothing new to say."""
    rng = np.random.default_rng(seed)
    parents = scale(cleaned.X)[:, rng.integers(cleaned.X.shape[1], size=count)]
    return replace(cleaned, X=np.hstack([cleaned.X, minmax_scale(parents + rng.normal(size=parents.shape))]))


def with_gaps(records: Records, sources: Sequence[str], share: float, seed: int) -> Records:
    """Blank each input in that share of rows, at random. Columns with the same source, a category's, go together."""
    inputs, source = np.unique(sources, return_inverse=True)
    blank = np.random.default_rng(seed).random((len(records), len(inputs))) < share
    return replace(records, X=np.where(blank[:, source], np.nan, records.X))


def with_noise(cleaned: Records, size: float, seed: int) -> Records:
    """Add normal noise of `size` standard deviations to every column."""
    noise = np.random.default_rng(seed).normal(size=cleaned.X.shape)
    return replace(cleaned, X=cleaned.X + size * cleaned.X.std(axis=0) * noise)


def with_losses(records: Records, share: float, seed: int) -> Records:
    """That share of patients is lost to follow-up, at a time drawn evenly from the first half of `limit`."""
    chance, when = np.random.default_rng(seed).random((2, len(records)))
    lost = np.where(chance < share, (1 - when) * records.limit / 2, np.inf)
    ends = [records.y[:, DEATH].T, records.y[:, RECURRENCE].T]
    columns = [column for time, event in ends for column in (np.minimum(time, lost), event * (time <= lost))]
    return replace(records, y=np.column_stack(columns))


def predicted_lives(
    cleaned: Records, network: Estimator, shares: Sequence[float], times: int, seed: int
) -> pd.DataFrame:
    """The mean months of life that each model predicts, by the percentage lost. The lives themselves do not change."""
    X, limit, standard = cleaned.X, cleaned.limit, scale(cleaned.X)

    def once(own: int) -> list[list[float]]:
        return [means(with_losses(cleaned, share, own), own) for share in shares]

    def means(short: Records, own: int) -> list[float]:
        if not short.y[:, DIED].any():
            return [np.nan] * 3
        survival = BPSurvival(l2=SURVIVAL_PENALTY / len(X), horizon=limit, random_state=own, **TUNED_NETWORK)
        survival.fit(standard, short.y[:, DEATH])
        return [
            Cox(limit).fit(X, short.y).predict(X)[:, TIME].mean(),
            seeded(network, own).fit(X, short.y).predict(X)[:, TIME].mean(),
            survival.predict_restricted_mean(standard).mean(),
        ]

    by_share = np.stack(rerun(once, times, seed), axis=-1)
    lives = [[rerun_mean(reruns) for reruns in models] for models in by_share]
    return pd.DataFrame(lives, index=[round(100 * share) for share in shares], columns=["cox", "network", "censored"])
