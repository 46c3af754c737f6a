"""The share of correctly ranked pairs, in n log n time: the AUC, Harrell's C and Uno's C."""

import numpy as np

from medbp.metrics.arrays import Floats, Ints, Mask
from medbp.metrics.estimate import Estimate, undefined
from medbp.network.pairs import weigh_later_rows


def concordance(stage: Floats, risk: Floats, leads: Floats, follows: Floats, folds: Ints) -> Estimate:
    """Among pairs where row i has an earlier `stage` than row j, the share where i has the higher `risk`.

    A pair weighs `leads[i] * follows[j]`, and tied risks count a half. Pairs are formed within a fold
    only, since the predictions of different folds come from different models. All shapes are (n,).
    """
    pairs = count_pairs(stage, risk, leads[np.newaxis], follows[np.newaxis], folds)
    return share_of_pairs(pairs, _rarer(leads > 0, follows > 0))


def count_pairs(stage: Floats, risk: Floats, leads: Floats, follows: Floats, folds: Ints) -> Floats:
    """(2, n): the weight of each row's well-ranked pairs, and of all its pairs. Weights are (sets, n), summed."""
    pairs = np.zeros((2, len(risk)))
    for fold in np.unique(folds):
        rows = np.flatnonzero(folds == fold)
        rank = np.unique(risk[rows], return_inverse=True)[1]
        # Count every pair twice, once from each of its ends.
        for when, order, owns, others in (
            (stage[rows], rank, leads, follows),
            (-stage[rows], rank.max() - rank, follows, leads),
        ):
            latest_first = np.argsort(-when)
            for own, other in zip(owns, others, strict=True):
                pairs[:, rows] += own[rows] * np.array(weigh_later_rows(when, latest_first, order, other[rows]))
    return pairs


def share_of_pairs(pairs: Floats, rests_on: Mask) -> Estimate:
    agreeing, compared = pairs
    if compared.sum() == 0:
        return undefined(len(compared))
    share = float(agreeing.sum() / compared.sum())
    return Estimate(share, 2 * (agreeing - share * compared) / compared.sum(), rests_on)


def _rarer(first: Mask, second: Mask) -> Mask:
    return first if first.sum() <= second.sum() else second
