"""Execute the lesson that a folder is named for: `run_lesson.py build/lesson-when PROCESSES`."""

import sys
from pathlib import Path

from medbp.commands.run import run_notebook


def main(folder: str, jobs: str) -> None:
    out = Path(folder)
    run_notebook(out.name, out, {"jobs": int(jobs)}, lambda message: print(f"[{out.name}] {message}", flush=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
