"""Treatment units: which inputs they are, their typical course, and how the stay moves with each."""

import pandas as pd

from medbp.cohort import Cohort, InputError
from medbp.cohort.privacy import FEWEST_PATIENTS, count_patients
from medbp.cohort.spec import DAYS_IN
from medbp.evaluation.coefficients import regression_table
from medbp.evaluation.tasks import Continuous
from medbp.metrics.intervals import UNDEFINED, Interval
from medbp.tables.errors import quoted

WITHIN_STAY = 0.95  # of rows; the rest may be slips


def as_stay(cohort: Cohort, unit: str) -> pd.Series:
    """A unit's days on the stay's own scale. Orders count the first and the last day; two dates count only one."""
    extra_day = bool(cohort.orders and unit in cohort.orders.days and cohort.spec.outcome.start)
    return (cohort.inputs[unit] - extra_day).clip(lower=0) / DAYS_IN[cohort.spec.outcome.unit_name]


def nursing_column(cohort: Cohort) -> int | None:
    """Where the nursing days are in the model matrix, if the spec names them."""
    name = cohort.spec.nursing
    if name is None:
        return None
    if cohort.schema.select([name]).columns[0].kind == "category":
        raise InputError(f"nursing = {quoted(name)} holds categories. Name the column that counts days of nursing.")
    return cohort.schema.sources.index(name)


def without_nursing(cohort: Cohort) -> Cohort | None:
    """The cohort with its other inputs, if it has both nursing days and others."""
    others = [name for name in cohort.inputs if name != cohort.spec.nursing]
    return cohort.with_inputs(others) if cohort.spec.nursing and others else None


def treatment_units(cohort: Cohort) -> list[str]:
    """The nursing days and the units of [orders]; without [orders], the inputs that could be days of the stay."""
    if not cohort.spec.outcome.is_time:
        return []
    # A count of days may include both the first and the last.
    longest = cohort.y * DAYS_IN[cohort.spec.outcome.unit_name] + 1

    def could_be_days(name: str) -> bool:
        days = cohort.inputs[name].dropna()
        fits = (days >= 0) & (days <= longest[days.index])
        return name not in cohort.spec.admission_inputs and days.max() > 1 and fits.mean() >= WITHIN_STAY

    return [
        known.name
        for known in cohort.schema.columns
        if known.name == cohort.spec.nursing
        or (known.origin == "orders" if cohort.orders else known.kind == "number" and could_be_days(known.name))
    ]


def typical_course(cohort: Cohort, units: list[str]) -> pd.DataFrame:
    """A row per unit: the share of stays that have it, and its course in those. A rare unit's is withheld."""
    course: dict[str, dict[str, Interval | float | None]] = {}
    for unit in units:
        days = cohort.inputs[unit]
        given = (days > 0).to_numpy()
        course[unit] = {
            "given": given.sum() / max(days.count(), 1),
            "days": Interval(*days[given].quantile([0.5, 0.25, 0.75])),
            "share_of_stay": (as_stay(cohort, unit) / cohort.y)[given].clip(upper=1).median(),
        }
        if cohort.orders and unit in cohort.orders.days:
            course[unit]["first_day"] = cohort.orders.first_day[unit][given].median()
            course[unit]["last_day"] = cohort.orders.last_day[unit][given].median()
        if not cohort.spec.public and count_patients(cohort.groups[given]) < FEWEST_PATIENTS:
            course[unit] = dict.fromkeys(course[unit])
    return pd.DataFrame.from_dict(course, orient="index")


def one_day_shorter(cohort: Cohort, units: list[str]) -> pd.Series:
    """How the stay differs when a unit is a day shorter and the other inputs are equal: an association.

    It is the unpenalised regression's coefficient, as a penalty would pull the interval off its target.
    """
    fit = regression_table(Continuous(), cohort.X, cohort.y, cohort.groups, list(cohort.schema.names))
    longer = [fit.table["effect"][unit] if unit in fit.table.index else UNDEFINED for unit in units]
    return pd.Series([Interval(-each.estimate, -each.high, -each.low) for each in longer], units, dtype=object)


def shortening(cohort: Cohort, units: list[str]) -> pd.DataFrame:
    """`one_day_shorter` on all inputs, and without the nursing days, which all but fix the stay."""
    cohorts = {"all_inputs": cohort, "without_nursing": without_nursing(cohort)}
    return pd.DataFrame({name: one_day_shorter(each, units) for name, each in cohorts.items() if each is not None})
