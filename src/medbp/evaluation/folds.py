"""Stratified folds that keep each patient's rows together."""

import numpy as np

from medbp.cohort.privacy import count_patients
from medbp.metrics.arrays import Floats, Ints, Mask


def assign_folds(strata: Floats, groups: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """Each row's fold: patients are shuffled, sorted by stratum and dealt out like cards.

    scikit-learn's StratifiedGroupKFold loops over patients in Python, and warns on a rare class.
    """
    patient = np.unique(groups, return_inverse=True)[1]
    stratum = np.bincount(patient, strata) / np.bincount(patient)
    order = np.lexsort((rng.random(len(stratum)), stratum))
    fold = np.empty(len(order), dtype=np.int64)
    fold[order] = np.arange(len(order)) % folds
    return fold[patient]


def thin(strata: Floats, groups: Ints, most_rows: int, rng: np.random.Generator) -> Mask:
    """A random subset of patients with about `most_rows` rows at most, in the same mix of strata.

    It stays larger where that would leave fewer than 100 patients in a stratum.
    """
    rarest = min(count_patients(groups[strata == stratum]) for stratum in np.unique(strata))
    parts = max(1, min(-(-len(groups) // most_rows), rarest // 100))
    return np.asarray(assign_folds(strata, groups, parts, rng) == 0)
