"""Executing a notebook with papermill."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from medbp.cohort import InputError
from medbp.cohort.spec import load_spec
from medbp.parameters import check_parameters
from medbp.report.folder import check_writable, publish, written_files

PACKAGE = Path(__file__).parent
# A wheel carries the notebooks inside the package; a checkout keeps them at its root.
NOTEBOOKS = PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parents[1] / "notebooks"


class NotebookError(RuntimeError):
    """A cell failed for a reason other than the user's input."""


def run_study(spec: Path, out: Path, parameters: Mapping[str, Any], progress: Callable[[str], None]) -> None:
    """Run the spec's study into `out`."""
    study = load_spec(spec).study  # the table is read once, by the notebook, which refuses a bad one
    defaults = next(cell.source for cell in _read(study).cells if "parameters" in cell.metadata.get("tags", []))
    checked = check_parameters(defaults, parameters)
    check_writable(out, ["report.html", "results.json", "model.json", "tables/tables.xlsx", f"{study}.ipynb"])
    run_notebook(study, out, checked | {"spec": str(spec)}, progress)


def run_notebook(name: str, out: Path, parameters: dict[str, Any], progress: Callable[[str], None]) -> None:
    """Execute a notebook into `out`. Earlier output stays whole until the run has succeeded."""
    with tempfile.TemporaryDirectory(prefix="medbp-") as scratch:
        staging = Path(scratch, "out")
        executed = _execute(_read(name), parameters | {"out": staging.as_posix()}, scratch, progress)
        executed.metadata.papermill.update(input_path=f"notebooks/{name}.py", output_path=f"{name}.ipynb")
        text = nbformat.writes(executed).replace(staging.as_posix(), json.dumps(out.as_posix())[1:-1])
        publish(out, written_files(staging) | {f"{name}.ipynb": text.encode()})


def _read(name: str) -> Any:
    return jupytext.read(NOTEBOOKS / f"{name}.py")


def _execute(notebook: Any, parameters: dict[str, Any], scratch: str, progress: Callable[[str], None]) -> Any:
    class OwnKernel(AsyncKernelManager):
        """This interpreter, whatever kernels the user has installed, reached without a network port."""

        def __init__(self, **options: Any) -> None:
            private = {"transport": "ipc", "ip": f"{scratch}/kernel"} if os.name == "posix" else {}
            super().__init__(**options, **private, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))

        def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
            quiet = "--log-level=CRITICAL"  # or it may report the signal that shuts it down as an error
            plain = "--InteractiveShell.xmode=Plain"  # the default traceback would delay a refusal by seconds
            return [sys.executable, *super().format_kernel_cmd(extra_arguments)[1:], quiet, plain]

    def announce_heading(cell: Any, cell_index: int) -> None:
        if cell.cell_type == "markdown" and cell.source.startswith("#"):
            progress(f"{cell_index / len(notebook.cells):4.0%}  {cell.source.splitlines()[0].lstrip('# ')}")

    try:
        return papermill.execute_notebook(
            notebook,
            None,
            parameters,
            kernel_name="python3",
            progress_bar=False,
            stdout_file=sys.stderr,  # what a cell prints is progress too
            kernel_manager_class=OwnKernel,
            on_cell_start=announce_heading,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == InputError.__name__:
            raise InputError(error.evalue) from None
        raise NotebookError(str(error)) from None
