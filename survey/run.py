"""Take every cohort through the comparison, and write results.json. Run it as `python -m survey.run`."""

import argparse
import hashlib
import json
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import medbp
from medbp.cohort import Cohort
from medbp.evaluation.parallel import use_cores
from medbp.report.formats import as_json
from survey import measure
from survey.prepare import HERE, OUT, RECIPES, load

RESULTS = HERE / "results.json"
CHECKED = ("birthwt", "hepatitis", "melanoma", "lung", "fertility", "liver")  # the two smallest of each kind
TOLERANCE = 0.1


def survey() -> dict[str, Any]:
    cohorts, curves = {}, {}
    for place, name in enumerate(RECIPES, start=1):
        print(f"{place} of {len(RECIPES)}: {name}", flush=True)
        cohort = load(name)
        cohorts[name] = remembered(measure.comparison, cohort, OUT / name)
        if len(cohort) > measure.CURVE_ROWS:
            curves[name] = remembered(measure.learning_curve, cohort, OUT / name)
    return {"seed": measure.SEED, "cohorts": cohorts, "curves": curves}


def remembered(step: Callable[[Cohort], Any], cohort: Cohort, folder: Path) -> Any:
    """A step's result, which is kept in the cohort's folder until its table, its spec or the code changes."""
    digest = hashlib.sha256(_code() + (folder / "table.csv").read_bytes() + (folder / "study.toml").read_bytes())
    kept = folder / f"{step.__name__}-{digest.hexdigest()[:16]}.json"
    if not kept.exists():
        unfinished = kept.with_suffix(".part")
        unfinished.write_bytes(as_json(step(cohort)))
        unfinished.replace(kept)
    return json.loads(kept.read_bytes())


def check() -> None:
    """Exit with the differences if the small cohorts no longer give what results.json holds."""
    stored = json.loads(RESULTS.read_bytes())["cohorts"]
    fresh = {name: json.loads(as_json(measure.comparison(load(name)))) for name in CHECKED}
    if lines := [line for name in CHECKED for line in departures(stored[name], fresh[name], name)]:
        sys.exit("\n".join([*lines, "survey/results.json is out of date. Run `make survey`, and commit it."]))
    print(f"survey/results.json agrees with a new run of {', '.join(CHECKED)}.")


def departures(stored: Any, fresh: Any, where: str) -> Iterator[str]:
    """Counts must be equal. An estimate and its limits may move by a share of the interval's width."""
    if stored == fresh:
        return
    if not (isinstance(stored, dict) and isinstance(fresh, dict) and stored.keys() == fresh.keys()):
        yield f"{where} was {stored}, and is now {fresh}"
    elif "estimate" not in stored:
        for key in stored:
            yield from departures(stored[key], fresh[key], f"{where}.{key}")
    elif None in (*stored.values(), *fresh.values()) or any(
        abs(stored[key] - fresh[key]) > TOLERANCE * (stored["high"] - stored["low"]) for key in stored
    ):
        yield f"{where} was {stored}, and is now {fresh}"


@cache
def _code() -> bytes:
    files = [*sorted(Path(medbp.__file__).parent.rglob("*.py")), HERE / "measure.py", HERE.parent / "requirements.lock"]
    return b"".join(file.read_bytes() for file in files)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m survey.run", description=__doc__)
    parser.add_argument("--check", action="store_true", help="recompute six small cohorts, and compare")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; all cores by default")
    options = parser.parse_args()
    use_cores(options.jobs)
    if options.check:
        check()
    else:
        RESULTS.write_bytes(as_json(survey()))
