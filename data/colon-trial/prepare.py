"""Derive one row a patient from survival::colon, which has one row for recurrence and one for death."""

from pathlib import Path

import pandas as pd
from sources import age_group, read_r_dataset, write_table

RECURRENCE, DEATH = 1, 2
YES_NO = {0: "no", 1: "yes"}
TREATMENT = {"Obs": "observation", "Lev": "levamisole", "Lev+5FU": "levamisole and fluorouracil"}
DIFFERENTIATION = {1: "well", 2: "moderate", 3: "poor"}
DEPTH = {1: "submucosa", 2: "muscle", 3: "serosa", 4: "adjacent structures"}


def main() -> None:
    records = read_r_dataset("survival/colon").set_index("id")
    patients = records[records["etype"] == DEATH]
    recurrence = records[records["etype"] == RECURRENCE]
    table = pd.DataFrame(
        {
            "age": patients["age"],
            "sex": patients["sex"].map({0: "female", 1: "male"}),
            "treatment": patients["rx"].map(TREATMENT),
            "obstruction": patients["obstruct"].map(YES_NO),
            "perforation": patients["perfor"].map(YES_NO),
            "adherence": patients["adhere"].map(YES_NO),
            "positive_nodes": patients["nodes"],
            "more_than_4_nodes": patients["node4"].map(YES_NO),
            "differentiation": patients["differ"].map(DIFFERENTIATION),
            "depth": patients["extent"].map(DEPTH),
            "surgery_to_registration": patients["surg"].map({0: "short", 1: "long"}),
            "age_group": age_group(patients["age"]),
            "survival_days": patients["time"],
            "vital_status": patients["status"].map({0: "alive", 1: "dead"}),
            "recurrence_days": recurrence["time"],
            "recurrence": recurrence["status"].map(YES_NO),
        }
    )
    write_table(table.reset_index(names="patient_id"), Path(__file__).with_name("table.csv"))


if __name__ == "__main__":
    main()
