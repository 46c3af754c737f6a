"""Time what users call, from the shell, on simulated tables, and write commands.json. Run it on an idle machine."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyreadstat
from trainers import processor

ROOT = Path(__file__).parents[1]
DIAGNOSIS = 'column = "diagnosis"\npositive = "yes"'
OUTCOMES = {
    "breast": DIAGNOSIS,
    "bladder": DIAGNOSIS,
    "diabetes": DIAGNOSIS,
    "pathway": 'column = "stay"',
    "colorectal": 'time = "days"\nevent = "died"\nevent_value = 1\nunit = "days"\nhorizon = 1826\n'
    '[recurrence]\ntime = "recurrence_days"\nevent = "recurred"\nevent_value = 1',
}
SHAPES = [(1_000, 15), (10_000, 30), (100_000, 30)]
WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "parquet": pd.DataFrame.to_parquet,
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
}


def patients(rows: int, inputs: int) -> pd.DataFrame:
    """A third of the inputs are yes/no, one is a stage, one is skewed, and one has gaps."""
    rng = np.random.default_rng(rows)
    X = rng.normal(size=(rows, inputs))
    signal = X[:, :6].sum(axis=1) / 3 + 0.4 * X[:, 0] * X[:, 1]
    table = pd.DataFrame((50 + 10 * X).round(1)).add_prefix("x")
    table[table.columns[2::3]] = (X[:, 2::3] > 0.5).astype(int)
    table["x3"] = np.array(["I", "II", "III"])[np.digitize(X[:, 3], [-0.5, 0.5])]
    table["x4"] = np.exp(X[:, 4]).round(2)
    table.loc[rng.random(rows) < 0.05, "x1"] = np.nan
    death, relapse = np.ceil(rng.exponential(3000 * np.exp(-signal), (2, rows)))
    days = np.minimum(death, rng.integers(300, 3600, rows))
    return table.assign(
        diagnosis=np.where(signal + rng.logistic(size=rows) > 0.5, "yes", "no"),
        stay=np.ceil(np.exp(2 + 0.3 * signal + rng.normal(0, 0.3, rows))),
        days=days,
        died=(death == days).astype(int),
        recurrence_days=np.minimum(relapse, days),
        recurred=(relapse <= days).astype(int),
    )


def write_spec(table: Path, study: str, inputs: int) -> Path:
    spec, names = table.with_name(f"{study}.toml"), [f"x{place}" for place in range(inputs)]
    spec.write_text(f'study = "{study}"\ntable = "{table.name}"\ninputs = {names}\n[outcome]\n{OUTCOMES[study]}\n')
    return spec


def measure(*command: str | Path) -> dict[str, float]:
    """Wall seconds, and the peak memory of the command with all its children.

    `mb` counts a page that processes share once (on Linux), and `summed_mb` once for each of them.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    with tempfile.TemporaryFile() as log:
        start, peaks = time.perf_counter(), np.zeros(2)
        process = psutil.Popen(command, cwd=ROOT, env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):  # a child may end while it is being measured
                held = [each.memory_full_info() for each in [process, *process.children(recursive=True)]]
                peaks = np.maximum(peaks, np.sum([(getattr(each, "pss", each.rss), each.rss) for each in held], axis=0))
            time.sleep(0.02 if time.perf_counter() - start < 3 else 0.25)
        if process.returncode:
            log.seek(0)
            raise subprocess.SubprocessError(log.read().decode())
    seconds, (mb, summed_mb) = time.perf_counter() - start, peaks / 1e6
    found = {"seconds": round(seconds, 2), "mb": round(mb), "summed_mb": round(summed_mb)}
    print(found, *command, flush=True)
    return found


def time_medbp(folder: Path) -> dict[str, dict]:
    check, run, predict = {}, {study: {} for study in OUTCOMES}, {}
    for rows, inputs in SHAPES:
        table = patients(rows, inputs)
        for suffix, write in WRITERS.items():
            write(table, folder / f"table.{suffix}")
            spec = write_spec(folder / f"table.{suffix}", "breast", inputs)
            check.setdefault(suffix, {})[rows] = measure("medbp", "check", spec)
        for study in OUTCOMES:
            command = ("medbp", "run", write_spec(folder / "table.csv", study, inputs), "--out", folder / study)
            if (rows, inputs) == SHAPES[0]:
                run[study]["quick"] = measure(*command, "--quick")
            run[study][rows] = measure(*command)
    patients(1_000_000, SHAPES[-1][1]).to_csv(folder / "new.csv", index=False)
    for study in ("breast", "pathway", "colorectal"):
        predict[study] = measure(
            "medbp", "predict", folder / study / "model.json", folder / "new.csv", "-o", folder / "out.csv"
        )
    return {"help": measure("medbp", "--help"), "check": check, "run": run, "predict": predict}


def time_make() -> dict[str, dict]:
    timings = {}
    for name, edited in {"source": "src/medbp/__init__.py", "prose": "book/index.md", "nothing": None}.items():
        if edited:
            (ROOT / edited).touch()
        timings[name] = measure("make", "reproduce")
    return timings | {"test": measure("make", "test")}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        timings = {"processor": processor(), "cores": os.cpu_count()} | time_medbp(Path(folder)) | {"make": time_make()}
    Path(__file__).with_suffix(".json").write_text(json.dumps(timings, indent=1) + "\n")


if __name__ == "__main__":
    main()
