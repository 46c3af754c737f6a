"""Time what users call, from the shell, on simulated tables, and write commands.json. Run it on an idle machine."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyreadstat
from trainers import processor

ROOT = Path(__file__).parents[1]
OUTCOMES = {  # one study for each kind of outcome
    "breast": 'column = "diagnosis"\npositive = "yes"',
    "pathway": 'column = "stay"',
    "colorectal": 'time = "days"\nevent = "died"\nevent_value = 1\nunit = "days"\nhorizon = 1826\n'
    '[recurrence]\ntime = "recurrence_days"\nevent = "recurred"\nevent_value = 1',
}
SMALL, MEDIUM, LARGE = (1_000, 15), (10_000, 30), (100_000, 30)  # rows and inputs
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
        process = subprocess.Popen(command, cwd=ROOT, env=environment, stdout=log, stderr=log)
        parent = psutil.Process(process.pid)
        while process.poll() is None:
            asked = time.perf_counter()
            with suppress(psutil.Error):  # a child may end while it is being measured
                held = [each.memory_full_info() for each in [parent, *parent.children(recursive=True)]]
                peaks = np.maximum(peaks, np.sum([(getattr(each, "pss", each.rss), each.rss) for each in held], axis=0))
            # Asking takes processor time from the command, so it is spaced out.
            with suppress(subprocess.TimeoutExpired):
                process.wait(30 * (time.perf_counter() - asked))
        if process.returncode:
            log.seek(0)
            raise subprocess.SubprocessError(log.read().decode())
    seconds, (mb, summed_mb) = time.perf_counter() - start, peaks / 1e6
    found = {"seconds": round(seconds, 2), "mb": round(mb), "summed_mb": round(summed_mb)}
    print(found, *command, flush=True)
    return found


def write_table(folder: Path, rows: int, inputs: int, suffix: str = "csv") -> Path:
    path = folder / f"{rows}x{inputs}.{suffix}"
    if not path.exists():
        WRITERS[suffix](patients(rows, inputs), path)
    return path


def time_run(folder: Path, study: str, shape: tuple[int, int], *options: str) -> dict[str, float]:
    spec = write_spec(write_table(folder, *shape), study, shape[1])
    return measure("medbp", "run", spec, "--out", folder / study, *options)


def time_checks(folder: Path) -> dict[str, dict]:
    timings = {suffix: {} for suffix in WRITERS}
    for suffix, (rows, inputs) in [*product(WRITERS, (SMALL, MEDIUM)), ("csv", LARGE)]:
        spec = write_spec(write_table(folder, rows, inputs, suffix), "breast", inputs)
        timings[suffix][rows] = measure("medbp", "check", spec)
    return timings


def time_medbp(folder: Path) -> dict[str, dict]:
    """`validate` and `predict` take the models of the run before them."""
    wide = {inputs: time_run(folder, "breast", (300, inputs), "--quick") for inputs in (500, 2_000)}
    run, validate, others = {}, {}, write_table(folder, MEDIUM[0], SMALL[1])
    for study in OUTCOMES:
        run[study] = {"quick": time_run(folder, study, SMALL, "--quick"), SMALL[0]: time_run(folder, study, SMALL)}
        model, out = folder / study / "model.json", folder / f"{study}-validated"
        validate[study] = measure("medbp", "validate", model, others, "--out", out)
    model, few = folder / "breast/model.json", write_table(folder, 200, SMALL[1])
    small = {
        "validate": measure("medbp", "validate", model, few, "--out", folder / "few-validated"),
        "predict": measure("medbp", "predict", model, few, "-o", folder / "few.csv"),
    }
    run["breast"][LARGE[0]] = time_run(folder, "breast", LARGE)

    header, rows = write_table(folder, *LARGE).read_text().split("\n", 1)
    (folder / "million.csv").write_text(f"{header}\n{rows * 10}")
    predict = partial(measure, "medbp", "predict", folder / "breast/model.json")
    return {
        "help": measure("medbp", "--help"),
        "check": time_checks(folder),
        "run": run,
        "wide": wide,
        "validate_small": {"breast": small["validate"]},
        "validate": validate,
        "predict_small": {"breast": small["predict"]},
        "predict": {"breast": predict(folder / "million.csv", "-o", folder / "out.csv")},
        "predict_xlsx": {"breast": predict(write_table(folder, *MEDIUM), "-o", folder / "out.xlsx")},
    }


def time_make() -> dict[str, dict]:
    timings = {}
    for name, edited in {"source": "src/medbp/__init__.py", "prose": "book/index.md", "nothing": None}.items():
        if edited:
            (ROOT / edited).touch()
        timings[name] = measure("make", "reproduce")
    return timings | {"pdf": measure("make", "pdf")}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        timings = {"processor": processor(), "cores": os.cpu_count()} | time_medbp(Path(folder)) | {"make": time_make()}
    Path(__file__).with_suffix(".json").write_text(json.dumps(timings, indent=1) + "\n")


if __name__ == "__main__":
    main()
