"""How many patients a regression model needs, by the criteria of Riley and colleagues (Stat Med 2019).

`r2` is the R² that the model is expected to reach in new patients: Cox-Snell for binary and survival outcomes.
"""

import math
from itertools import count

from medbp.language import _

SHRINKAGE = 0.9  # overfitting may inflate the coefficients by a tenth
OPTIMISM = 0.05  # and the share of variation explained by this much
MARGIN = 0.05  # the overall risk is to be known to within this
Z = 1.96
ASSUMED_SHARE = 0.15  # of the largest possible R², when nothing is known about the model


def assumed_fit() -> str:
    return _("{share:.0%} of the largest possible Cox-Snell R-squared", share=ASSUMED_SHARE)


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
