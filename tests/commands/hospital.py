"""A simulated hospital export with planted names, and the command line as users call it."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

SECRETS = ["ZZNAME", "77001", "2013-0", "2014-0", "ZZRARE", "ZZNOTE"]
MARKUP = "<b>=$x$"
INPUTS = ["年龄", "性别", "分期", MARKUP, "肠梗阻"]
DIAGNOSIS = 'column = "诊断"\npositive = "癌"'
OUTCOMES = {
    "breast": DIAGNOSIS,
    "bladder": DIAGNOSIS,
    "diabetes": DIAGNOSIS,
    "pathway": 'column = "住院天数"',
    "colorectal": 'time = "月数"\nevent = "结局"\nevent_value = 2\nunit = "months"\nhorizon = 24',
}


def export(rows=120):
    rng = np.random.default_rng(0)
    age, marker, stage = rng.normal(60, 10, rows).round(), rng.lognormal(size=rows).round(2), rng.integers(3, size=rows)
    signal = (age - 60) / 10 + stage - 1
    death, follow_up = rng.exponential(40 * np.exp(-signal / 2)), rng.uniform(12, 80, rows)
    return pd.DataFrame(
        {
            "住院号": [f"077001{number:03d}" for number in range(rows)],
            "姓名": [f"ZZNAME{number}" for number in range(rows)],
            "入院日期": pd.date_range("2013-01-01", periods=rows, freq="5D").date,
            "备注": [f"=ZZNOTE({number})" for number in range(rows)],
            "年龄": age,
            "性别": rng.choice(["男", "女"], rows),
            "分期": np.where(np.arange(rows) < 2, "ZZRARE", np.array(["I", "II", "III"])[stage]),
            MARKUP: np.where(rng.random(rows) < 0.1, np.nan, marker),
            "肠梗阻": rng.choice(["是", "否"], rows),
            "诊断": np.where(signal + rng.logistic(size=rows) > 0, "癌", "良性"),
            "住院天数": np.ceil(np.exp(2 + 0.3 * signal + rng.normal(0, 0.3, rows))),
            "月数": np.ceil(np.minimum(death, follow_up)),
            "结局": 1 + (death <= follow_up),
        }
    )


def write_study(folder, study):
    export().to_csv(folder / "病例.csv", index=False)
    spec = (
        f'study = "{study}"\ntable = "病例.csv"\npatient = "住院号"\ninputs = {INPUTS}\n[outcome]\n{OUTCOMES[study]}\n'
    )
    (folder / "study.toml").write_text(spec, encoding="utf-8")


def command(folder, program, *arguments):
    executable = Path(sys.executable).with_name(program)
    return subprocess.run([executable, *arguments], cwd=folder, capture_output=True, text=True, check=False)
