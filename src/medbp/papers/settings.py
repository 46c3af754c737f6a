"""Whether the network that a notebook runs is still the paper's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from medbp.cohort import InputError
from medbp.network.base import BPEstimator
from medbp.network.training import TRAINERS
from medbp.papers.paper import Paper


@dataclass(frozen=True)
class Departure:
    ours: Any
    paper: Any

    def __str__(self) -> str:
        """One hidden layer reads as its size, not as a list."""
        ours, paper = (np.squeeze(value).tolist() for value in (self.ours, self.paper))
        return f"{ours}, not {paper}"


def checked_network(network: BPEstimator) -> BPEstimator:
    """A copy without the rate or momentum that its trainer does not take. Any other wrong option is refused.

    Its `hidden` is a list, even of one layer.
    """
    taken = TRAINERS[network.trainer].defaults if network.trainer in TRAINERS else {}
    network = clone(network).set_params(**{name: None for name in ("learning_rate", "momentum") if name not in taken})
    try:
        network._check_options()
    except ValueError as error:
        raise InputError(str(error)) from None
    network.hidden = network._hidden_sizes()
    return network


def varied(network: BPEstimator, **options: Any) -> BPEstimator:
    """A checked copy with these options."""
    return checked_network(clone(network).set_params(**options))


def departures(paper: Paper, network: BPEstimator, design: Mapping[str, Any]) -> dict[str, Departure]:
    """An option that paper.toml does not list is expected at the estimator's default."""
    expected, ours = type(network)().get_params() | paper.settings, network.get_params() | dict(design)
    return {
        name: Departure(value, expected.get(name))
        for name, value in ours.items()
        if np.ravel(value).tolist() != np.ravel(np.array(expected.get(name))).tolist()
    }
