"""Simulate a case-control study of the bladder paper's size, and a large population from the same generator.

Group sizes, ages and sex ratios are the paper's. Every other figure is an assumption.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sources import age_group, write_table

SEED = 0
POPULATION_SIZE = 4000
RED_CELL_LOG_SD = 1.3
MARKER_LOG_SD = 0.9


@dataclass(frozen=True)
class Ages:
    mean: float
    sd: float
    youngest: int
    oldest: int

    def draw(self, size: int, rng: np.random.Generator) -> NDArray[np.float64]:
        """Draw whole years from the beta distribution that has this mean, SD and range."""
        span = self.oldest - self.youngest
        mean, variance = (self.mean - self.youngest) / span, (self.sd / span) ** 2
        concentration = mean * (1 - mean) / variance - 1
        return np.round(self.youngest + span * rng.beta(mean * concentration, (1 - mean) * concentration, size))


@dataclass(frozen=True)
class Group:
    diagnosis: str
    size: int
    men: int
    ages: Ages
    chance_of_yes: dict[str, float]
    median_red_cells: float
    median_marker: float

    def draw(self, size: int, rng: np.random.Generator) -> pd.DataFrame:
        """Draw people whose inputs are independent of one another."""
        men = round(size * self.men / self.size)
        people = pd.DataFrame({"age": self.ages.draw(size, rng)})
        people["sex"] = np.where(rng.permutation(size) < men, "male", "female")
        for name, chance in self.chance_of_yes.items():
            people[name] = np.where(rng.random(size) < chance, "yes", "no")
        people["urine_red_cells"] = np.round(self.median_red_cells * rng.lognormal(0, RED_CELL_LOG_SD, size))
        people["urine_tumour_marker"] = np.round(self.median_marker * rng.lognormal(0, MARKER_LOG_SD, size), 1)
        return people.assign(age_group=age_group(people["age"]), diagnosis=self.diagnosis)


CASES = Group(
    diagnosis="cancer",
    size=118,
    men=88,
    ages=Ages(mean=60.06, sd=10.28, youngest=19, oldest=84),
    chance_of_yes={
        "ever_smoked": 0.65,
        "chemical_exposure": 0.20,
        "family_history": 0.06,
        "visible_haematuria": 0.70,
        "urinary_irritation": 0.30,
    },
    median_red_cells=10,
    median_marker=10,
)
CONTROLS = Group(
    diagnosis="normal",
    size=35,
    men=26,
    ages=Ages(mean=56.07, sd=12.67, youngest=30, oldest=79),
    chance_of_yes={
        "ever_smoked": 0.40,
        "chemical_exposure": 0.08,
        "family_history": 0.03,
        "visible_haematuria": 0.05,
        "urinary_irritation": 0.12,
    },
    median_red_cells=2,
    median_marker=5,
)


def simulate(size: int, id_prefix: str, rng: np.random.Generator) -> pd.DataFrame:
    """Draw cases and controls in the paper's proportions, in random order."""
    cases = round(size * CASES.size / (CASES.size + CONTROLS.size))
    people = pd.concat([CASES.draw(cases, rng), CONTROLS.draw(size - cases, rng)]).iloc[rng.permutation(size)]
    people.insert(0, "person_id", [f"{id_prefix}{number:04}" for number in range(1, size + 1)])
    return people


def main() -> None:
    rng = np.random.default_rng(SEED)
    write_table(simulate(CASES.size + CONTROLS.size, "S", rng), Path(__file__).with_name("table.csv"))
    write_table(simulate(POPULATION_SIZE, "P", rng), Path(__file__).with_name("population.csv"))


if __name__ == "__main__":
    main()
