"""Back-propagation networks as scikit-learn estimators.

To read the package, start at propagation.py (the two passes), then objective.py (what is minimised),
descent.py (the simplest trainers), stopping.py and base.py (one fit from end to end).
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core.event import install_listener

from medbp.network.base import BPEstimator
from medbp.network.classifier import BPClassifier
from medbp.network.compiling import FirstCompilation
from medbp.network.options import check_choice
from medbp.network.pairs import weigh_later_rows
from medbp.network.regressor import BPRegressor
from medbp.network.survival import BPSurvival

__all__ = ["BPClassifier", "BPRegressor", "BPSurvival", "compile_kernels", "from_dict"]

_ESTIMATORS = {estimator.__name__: estimator for estimator in (BPClassifier, BPRegressor, BPSurvival)}


def from_dict(saved: dict[str, Any]) -> BPEstimator:
    """An estimator that predicts as the one whose `to_dict` gave `saved`. Raises ValueError if damaged."""
    try:
        check_choice("estimator", saved["estimator"], _ESTIMATORS)
        estimator = _ESTIMATORS[saved["estimator"]]()
        estimator._restore(saved)
    except KeyError as error:
        raise ValueError(f"The saved network has no entry {error}.") from error
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"The saved network is damaged: {error}") from error
    return estimator


def compile_kernels(announce: Callable[[], None]) -> None:
    """Compile every kernel and cache it on disk, calling `announce` first unless all are cached already."""
    with install_listener("numba:compile", FirstCompilation(announce)):
        for rows in (3, 8):  # penalised trainlm fits, on fewer and on more rows than weights, use them all
            X = np.arange(rows, dtype=float)[:, None]
            BPRegressor(1, max_epochs=1, validation_fraction=0, l2=0.1, random_state=0).fit(X, X**2).predict(X)
        weigh_later_rows(X[:, 0], np.arange(len(X))[::-1].copy(), np.arange(len(X)), X[:, 0])
        BPRegressor(1, trainer="lbfgs", max_epochs=1).path(X, X**2)(0.1, np.random.default_rng(0))
