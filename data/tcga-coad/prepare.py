"""Derive the TCGA colon adenocarcinoma table from the clinical forms bundled with TCGAbiolinks."""

import io
import warnings
import zlib
from pathlib import Path

import pandas as pd
import rdata
from sources import TCGABIOLINKS, age_group, write_table

DATABASE = "usr/lib/R/site-library/TCGAbiolinks/data/Rdata"

# A value with no entry, such as "[Not Available]" or "[Discrepancy]", becomes missing.
YES_NO = {"YES": "yes", "NO": "no"}
HISTOLOGY = {"Colon Adenocarcinoma": "adenocarcinoma", "Colon Mucinous Adenocarcinoma": "mucinous"}
RESIDUAL_TUMOUR = {"R0": "no", "R1": "yes", "R2": "yes"}
SITE = {
    "Cecum": "right",
    "Ascending Colon": "right",
    "Hepatic Flexure": "right",
    "Transverse Colon": "transverse",
    "Splenic Flexure": "left",
    "Descending Colon": "left",
    "Sigmoid Colon": "left",
    "Rectosigmoid Junction": "left",
}
# The colon trial's words, so that a model fitted there can be tested here.
DEPTH = {"Tis": "submucosa", "T1": "submucosa", "T2": "muscle", "T3": "serosa", "T4": "adjacent structures"}


def read_forms() -> dict[str, pd.DataFrame]:
    """Cut the clinical forms out of R's lazy-load database, and index each by patient."""
    offset, length = rdata.read_rds(TCGABIOLINKS.read(f"{DATABASE}.rdx"))["variables"]["clinical.biotab"]
    # An entry is a four-byte length, then a zlib stream.
    entry = TCGABIOLINKS.read(f"{DATABASE}.rdb").getvalue()[offset + 4 : offset + length]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor")  # tibbles are read as plain data frames
        forms = rdata.read_rds(io.BytesIO(zlib.decompress(entry)))
    # The first two rows of a form are further headers.
    return {name: form.iloc[2:].set_index("bcr_patient_barcode") for name, form in forms.items()}


def number(column: pd.Series) -> pd.Series:
    return pd.to_numeric(column, errors="coerce").astype(float)


def survival(patients: pd.DataFrame, follow_up: pd.DataFrame) -> pd.DataFrame:
    """Days to death if any form records a death, and otherwise to the latest contact on any form."""
    forms = pd.concat([patients, follow_up], join="inner")
    dead = (forms["vital_status"] == "Dead").groupby(level=0).any()
    death = number(forms["death_days_to"]).groupby(level=0).max()
    contact = number(forms["last_contact_days_to"]).groupby(level=0).max()
    return pd.DataFrame(
        {
            "survival_days": death.where(dead, contact),
            "vital_status": dead.map({False: "alive", True: "dead"}),
        }
    )


def main() -> None:
    forms = read_forms()
    patients = forms["clinical_patient_coad"]
    age = number(patients["age_at_initial_pathologic_diagnosis"])
    relatives = number(patients["family_history_colorectal_cancer"])
    table = pd.DataFrame(
        {
            "age": age,
            "sex": patients["gender"].str.lower(),
            "cea": number(patients["cea_level_pretreatment"]),
            "site": patients["anatomic_neoplasm_subdivision"].map(SITE),
            "histology": patients["histologic_diagnosis"].map(HISTOLOGY),
            "stage": patients["ajcc_pathologic_tumor_stage"].str.extract(r"^Stage ([IV]+)", expand=False),
            "depth": patients["ajcc_tumor_pathologic_pt"].str.rstrip("ab").map(DEPTH),
            "positive_nodes": number(patients["lymph_nodes_examined_he_count"]),
            "nodes_examined": number(patients["lymph_nodes_examined_count"]),
            "venous_invasion": patients["vascular_invasion_indicator"].map(YES_NO),
            "lymphatic_invasion": patients["lymphovascular_invasion_indicator"].map(YES_NO),
            "residual_tumour": patients["residual_tumor"].map(RESIDUAL_TUMOUR),
            "family_history": relatives.clip(upper=1).map({0: "no", 1: "yes"}),
            "previous_polyps": patients["history_colon_polyps"].map(YES_NO),
            "other_cancer": patients["history_other_malignancy"].str.split(",").str[0].str.lower(),
            "age_group": age_group(age),
        }
    ).join(survival(patients, forms["clinical_follow_up_v1.0_coad"]))
    write_table(table.sort_index().reset_index(names="patient_id"), Path(__file__).with_name("table.csv"))


if __name__ == "__main__":
    main()
