"""Derive a table of bladder tumours and normal tissue from the bladderbatch expression set."""

import warnings
from pathlib import Path

import pandas as pd
import rdata
from sources import BLADDERBATCH, write_table

PROBES_KEPT = 300
# The remaining samples are biopsies from diseased bladders, which are neither tumours nor healthy controls.
DIAGNOSIS = {"Cancer": "cancer", "Normal": "normal"}


def main() -> None:
    file = BLADDERBATCH.read("usr/lib/R/site-library/bladderbatch/data/bladderdata.rda")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor")  # only the object's plain fields are needed
        expression_set = rdata.read_rda(file, default_encoding="utf-8")["bladderEset"]
    samples = expression_set.phenoData.data
    samples = samples[samples["cancer"].isin(list(DIAGNOSIS))]
    expression = expression_set.assayData["exprs"].to_pandas().T.loc[samples.index]

    # Probes are ranked by variance alone and kept in the array's order, so no diagnosis guides either.
    most_variable = expression.columns.isin(expression.var().nlargest(PROBES_KEPT).index)
    probes = expression.loc[:, most_variable].round(3)
    probes.columns = "probe_" + probes.columns.str.lower().str.replace(r"\W", "_", regex=True)

    labels = pd.DataFrame(
        {
            "sample_id": samples.index.str.removesuffix(".CEL"),
            "diagnosis": samples["cancer"].astype(str).map(DIAGNOSIS),
            "batch": samples["batch"].map("batch {:.0f}".format),
        }
    )
    write_table(labels.join(probes), Path(__file__).with_name("table.csv"))


if __name__ == "__main__":
    main()
