"""What a run's kernel does before its first cell, while the command is still loading papermill."""

import gc
from importlib import import_module
from threading import Thread

from joblib import Parallel, delayed, effective_n_jobs

from medbp.evaluation.budget import choose_jobs


def warm_up(jobs: int = 1, quick: bool = False, scheduler: str = "") -> None:
    """Import the package here and, at the same time, in the workers that the notebook will find waiting."""
    workers = 1 if scheduler else effective_n_jobs(choose_jobs(jobs, quick))
    starting = Thread(target=Parallel(workers), args=[[delayed(_import_package)()] * workers], daemon=True)
    if workers > 1:
        starting.start()
    _import_package()


def _import_package() -> None:
    """Libraries live until the process ends, so the garbage collector need never search them."""
    gc.disable()
    try:
        for module in ("medbp.replication", "sklearn.ensemble", "sklearn.impute"):
            import_module(module)
        gc.freeze()
    finally:
        gc.enable()
