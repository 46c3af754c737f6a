"""Whole numbers that may be labels and not amounts, such as ICD-O codes or the number of a centre."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from medbp.cohort.checks.roles import words_of
from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.cohort.spec import Spec
from medbp.language import _
from medbp.tables.errors import InputError, listed, mentioned, spec_line
from medbp.tables.table import Floats

JAGGED = 0.45
# Centres 1 to 6 of equal size look just like a score, so only their name can tell.
_NAMED = re.compile(
    r"(\b(id|code)|编号|编码|代码)$"
    r"|^(study |trial )?(cent(re|er)|site|hosp(ital)?|clinic|inst(itution)?|ward|region|中心|医院|科室)"
    r"( ?(id|no|nr|number))?$"
)


def check_numbered(spec: Spec, numbers: Mapping[str, Floats], patients: int) -> list[str]:
    """Ask about the columns that look like labels. Returns a note on those that the spec keeps as amounts."""
    found = [name for name, values in numbers.items() if looks_numbered(name, values, patients)]
    if asked := [name for name in found if not spec.allows(name)]:
        raise InputError(
            f"The whole numbers in column {listed(asked, 20)} look like labels, as of a centre or a diagnosis. "
            "Read as amounts, a larger number would mean more of something. Say which they are, at the top of the "
            f"spec:\n  {spec_line('categorical', [*spec.categorical, *asked])}  # if they are labels"
            f"\n  {spec_line('allow', [*spec.allow, *asked])}  # if they are amounts"
        )
    note = _("The numbers in {names} look like labels. The spec allows them as amounts.", names=mentioned(found))
    return [note] if found else []


def looks_numbered(name: str, values: Floats, patients: int) -> bool:
    """Whether patients share whole numbers whose counts jump from one to the next, as those of an amount do not."""
    values = values[~np.isnan(values)]
    if (values % 1).any():
        return False
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 3 or distinct[0] < 0 or len(distinct) * FEWEST_PATIENTS > min(patients, len(values)):
        return False
    if _NAMED.search(words_of(name)):
        return True
    low, high = distinct[[0, -1]]
    if low >= 1850 and high <= 2100:  # years
        return False
    # Measurements are jagged too where people round them, but seldom as long and as alike as 8140 and 8480.
    steps = (2, 5) if high < 300 else (5,)  # pulse and pressure are rounded to even numbers
    rounded = max(counts[distinct % step == 0].sum() for step in steps) > 0.7 * len(values)
    alike = low >= 1000 and high < 1.25 * low and (distinct % 100).any()
    numbered = low >= 100 or len(distinct) >= max(8, 0.75 * (high - low))
    return bool((alike or (numbered and not rounded)) and _jaggedness(distinct, counts) > JAGGED)


def _jaggedness(distinct: Floats, counts: NDArray[np.intp]) -> float:
    """0 for a histogram with one smooth peak, and near 1 if no value has a neighbour. Sampling noise is taken off."""
    steps = np.diff(distinct)
    pairs = counts[1:] + counts[:-1]
    neighbours = steps == np.gcd.reduce(np.minimum(steps, 1e15).astype(np.int64))
    jumps = np.where(neighbours, np.maximum(np.abs(np.diff(counts)) - np.sqrt(pairs), 0), pairs - 2)
    return float((jumps.sum() + counts[0] + counts[-1] - 2 * counts.max()) / 2 / (counts.sum() - counts.max()))
