"""A text column such as 乏力、便秘、心悸 becomes one yes/no input for each symptom."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medbp.cohort.privacy import FEWEST_PATIENTS, patients_per_level
from medbp.cohort.spec import Symptoms
from medbp.tables.columns import Column
from medbp.tables.table import Distinct, Table
from medbp.tables.words import NO, commonest, fold, natural_order, tidy

# A space separates Chinese symptoms, but not the words of an English one.
_DELIMITER = re.compile(r"[、,;/|+。]|(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")


@dataclass(frozen=True, repr=False)
class SymptomLists:
    """The symptoms in each distinct cell. An empty cell has none; a word for missing gives None."""

    cells: Distinct
    lists: list[set[str] | None]
    spellings: dict[str, Counter[str]]

    @classmethod
    def read(cls, table: Table, symptoms: Symptoms) -> Self:
        names, no_symptom = synonym_names(symptoms), NO | table.missing_words
        cells = Distinct.of(table.as_written(symptoms.column))
        lists: list[set[str] | None] = []
        spellings: dict[str, Counter[str]] = {}
        for text, count in zip(cells.texts, cells.counts, strict=True):
            if text.strip() and (table.is_missing(text) or table.is_own_code(symptoms.column, text)):
                lists.append(None)
                continue
            items = [item.strip(" .") for item in _DELIMITER.split(tidy(text.replace("\n", ";")))]
            items = [names.get(fold(item), item) for item in items if fold(item) not in no_symptom]
            lists.append(set(map(fold, items)))
            for item in items:
                spellings.setdefault(fold(item), Counter())[item] += count
        return cls(cells, lists, spellings)

    def common(self, groups: NDArray[np.int64]) -> list[str]:
        """The symptoms that enough patients have for them to be named."""
        place = {key: code for code, key in enumerate(self.spellings)}
        per_cell = pd.Series([[place[key] for key in found or ()] for found in self.lists], dtype=object)
        pairs = pd.Series(per_cell.to_numpy()[self.cells.codes], index=groups).explode().dropna()
        patients = patients_per_level(pairs.to_numpy(np.int64), pairs.index.to_numpy(), len(place))
        common = [
            seen for seen, count in zip(self.spellings.values(), patients, strict=True) if count >= FEWEST_PATIENTS
        ]
        return sorted(map(commonest, common), key=natural_order)

    def column(self, name: str) -> Column:
        key = fold(name)
        values = [np.nan if found is None else float(key in found) for found in self.lists]
        return Column("yes/no", np.array(values)[self.cells.codes], origin="symptoms")

    def others(self, names: Sequence[str]) -> NDArray[np.bool_]:
        """The rows that have a symptom outside `names`."""
        known = set(map(fold, names))
        return np.array([bool(found and found - known) for found in self.lists])[self.cells.codes]


def synonym_names(symptoms: Symptoms) -> dict[str, str]:
    """Each folded spelling and the name that it stands for."""
    names: dict[str, str] = {}
    for key, value in symptoms.synonyms.items():
        name, others = (value, [key]) if isinstance(value, str) else (key, value)
        names |= dict.fromkeys(map(fold, [name, *others]), name)
    return names
