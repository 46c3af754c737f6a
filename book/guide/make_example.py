"""Write example.csv: simulated patients, saved the way that a hospital system might export them."""

from pathlib import Path

import numpy as np
import pandas as pd

PATIENTS = 300

rng = np.random.default_rng(0)
age = rng.normal(63, 10, PATIENTS).clip(28, 90).round().astype(int)
stage = rng.choice(4, PATIENTS, p=[0.2, 0.35, 0.3, 0.15])
cea = rng.lognormal(0.8 + 0.4 * stage, 1.0).round(1)
obstructed = rng.random(PATIENTS) < 0.2
log_hazard = 0.025 * (age - 63) + 0.6 * stage + 0.2 * np.log1p(cea) + 0.4 * obstructed
survival, follow_up = rng.exponential(9000 * np.exp(-log_hazard)), rng.uniform(700, 3300, PATIENTS)
operated = pd.Timestamp("2012-01-01") + pd.to_timedelta(rng.integers(0, 1460, PATIENTS), "D")

table = pd.DataFrame(
    {
        "住院号": [f"{number:07d}" for number in range(5001, 5001 + PATIENTS)],
        "年龄": [f"{years}岁" for years in age],
        "性别": rng.choice(["男", "女"], PATIENTS),
        "分期": np.array(["Ⅰ", "Ⅱ", "Ⅲ", "Ⅳ"])[stage],
        "CEA": np.where(rng.random(PATIENTS) < 0.08, "未查", np.where(cea < 0.5, "<0.5", cea.astype(str))),
        "肠梗阻": np.where(obstructed, "是", "否"),
        "手术日期": operated.date,
        "末次随访日期": (operated + pd.to_timedelta(np.ceil(np.minimum(survival, follow_up)), "D")).date,
        "结局": np.where(survival <= follow_up, "死亡", "存活"),
    }
)
text = "模拟数据 (simulated patients)\n" + table.to_csv(index=False, lineterminator="\n")
Path(__file__).with_name("example.csv").write_text(text, encoding="utf-8-sig")

# The same patients in English, for the sample report.
table.columns = ["Record", "Age", "Sex", "Stage", "CEA", "Obstruction", "Surgery", "Last contact", "Status"]
words = {"男": "male", "女": "female", "是": "yes", "否": "no", "未查": "", "死亡": "dead", "存活": "alive"}
english = table.replace(words).assign(Age=age, Stage=np.array(["I", "II", "III", "IV"])[stage])
english.to_csv(Path(__file__).parents[1] / "samples/en.csv", index=False, lineterminator="\n")
