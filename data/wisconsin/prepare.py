"""Derive the Wisconsin breast cytology table from MASS::biopsy."""

from pathlib import Path

from sources import read_r_dataset, write_table

# The scores are in the order of the paper's Table 1.
COLUMNS = {
    "ID": "sample_id",
    "V3": "cell_shape_uniformity",
    "V4": "marginal_adhesion",
    "V5": "epithelial_cell_size",
    "V6": "bare_nuclei",
    "V7": "bland_chromatin",
    "V8": "normal_nucleoli",
    "V1": "clump_thickness",
    "V2": "cell_size_uniformity",
    "V9": "mitoses",
    "class": "diagnosis",
}


def main() -> None:
    table = read_r_dataset("MASS/biopsy")[list(COLUMNS)].rename(columns=COLUMNS)
    write_table(table, Path(__file__).with_name("table.csv"))


if __name__ == "__main__":
    main()
