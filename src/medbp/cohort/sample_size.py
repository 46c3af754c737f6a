"""How many patients a regression model needs, by the criteria of Riley and colleagues (Stat Med 2019).

`r2` is the R² that the model is expected to reach in new patients: Cox-Snell for binary and survival outcomes.
"""

import math
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from medbp.cohort.cohort import Cohort

SHRINKAGE = 0.9  # overfitting may inflate the coefficients by a tenth
OPTIMISM = 0.05  # and the share of variation explained by this much
MARGIN = 0.05  # the overall risk is to be known to within this
Z = 1.96
ASSUMED_SHARE = 0.15  # of the largest possible R², when nothing is known about the model


@dataclass(frozen=True)
class SampleSize:
    patients: int
    sentence: str


def binary(r2: float, parameters: int, prevalence: float) -> int:
    precise_risk = (Z / MARGIN) ** 2 * prevalence * (1 - prevalence)
    return math.ceil(max(_little_overfitting(r2, parameters, max_r2_binary(prevalence)), precise_risk))


def survival(r2: float, parameters: int, rate: float, time: float, follow_up: float) -> int:
    """`rate` is events per unit of person-time, `time` the horizon and `follow_up` the mean follow-up."""
    rate_margin = rate + math.log(math.exp(-rate * time) + MARGIN) / time  # moves the risk by MARGIN
    precise_risk = rate * (Z / rate_margin) ** 2 / follow_up
    return math.ceil(max(_little_overfitting(r2, parameters, max_r2_survival(rate * follow_up)), precise_risk))


def continuous(r2: float, parameters: int, mean: float, sd: float) -> int:
    def shrinkage(n: int) -> float:
        apparent = (r2 * (n - parameters - 1) + parameters) / (n - 1)
        return 1 + (parameters - 2) / (n * math.log(1 - apparent))

    little_shrinkage = next(n for n in count(234 + parameters) if shrinkage(n) >= SHRINKAGE)  # 234: residual SD to 10%
    little_optimism = 1 + parameters * (1 - r2) / OPTIMISM
    precise_mean = (Z * sd / (0.1 * mean)) ** 2 * (1 - r2)
    return math.ceil(max(little_shrinkage, little_optimism, precise_mean))


def max_r2_binary(prevalence: float) -> float:
    return 1 - math.exp(2 * (prevalence * math.log(prevalence) + (1 - prevalence) * math.log(1 - prevalence)))


def max_r2_survival(events_per_patient: float) -> float:
    return 1 - math.exp(2 * events_per_patient * (math.log(events_per_patient) - 1))


def _little_overfitting(r2: float, parameters: int, max_r2: float) -> float:
    shrinkage = max(SHRINKAGE, r2 / (r2 + OPTIMISM * max_r2))
    return parameters / ((shrinkage - 1) * math.log(1 - r2 / shrinkage))


def minimum_sample_size(cohort: "Cohort") -> SampleSize:
    """The size that this cohort's regression needs. A network has more weights, and needs more."""
    parameters, share = len(cohort.schema.names), cohort.events / len(cohort)
    assumption = f"{ASSUMED_SHARE:.0%} of the largest possible Cox-Snell R-squared"
    if cohort.spec.kind == "diagnosis":
        needed = binary(ASSUMED_SHARE * max_r2_binary(share), parameters, share)
    elif horizon := cohort.spec.outcome.horizon:
        follow_up = float(cohort.y[:, 0].mean())
        needed = survival(ASSUMED_SHARE * max_r2_survival(share), parameters, share / follow_up, horizon, follow_up)
    else:
        needed = continuous(ASSUMED_SHARE, parameters, float(cohort.y.mean()), float(cohort.y.std(ddof=1)))
        assumption = f"an R-squared of {ASSUMED_SHARE}"
    return SampleSize(
        needed,
        f"By Riley's criteria, a regression with {parameters:,} candidate parameter{'s' * (parameters != 1)} "
        f"(counted before any selection) needs at least {needed:,} patients if it reaches {assumption}, a cautious "
        f"assumption; this cohort has {cohort.patients:,}.",
    )


def weights_against_events(cohort: "Cohort") -> str:
    """Counted for each hidden node, as a study's networks differ in size."""
    if cohort.spec.kind == "pathway":
        evidence = f"{len(cohort):,} {'stays' if cohort.spec.outcome.is_time else 'rows'}"
    elif cohort.spec.kind == "survival":
        evidence = f"{cohort.events:,} events"
    else:
        evidence = f"{min(cohort.events, len(cohort) - cohort.events):,} rows in the smaller class"
    weights = len(cohort.schema.names) + 2  # with the node's bias and its weight to the output
    return f"A network on all the inputs has at least {weights:,} weights for each hidden node, against {evidence}."
