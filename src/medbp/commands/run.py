"""Executing a notebook with papermill. It and jupytext are slow to import, so the kernel is started first."""

import builtins
import os
import re
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from medbp.cohort import InputError
from medbp.cohort.spec import load_spec
from medbp.commands.kernel import running_kernel
from medbp.commands.parameters import SET_BY_THE_COMMAND, check_parameters
from medbp.commands.watchdog import watching
from medbp.report.folder import STUDY_FILES, check_writable, publish, shareable, written_files
from medbp.study_folders import notebook_of

_ROOM_FOR_SOCKETS = 70  # bytes of a folder's path; a socket's whole path may have only 103
_START_SECONDS = 600  # the kernel's start includes importing the package
_FOLDERS = re.compile(r"(?<![\w.%)])(?:[A-Z]:)?[/\\](?:[^\s/\\](?:[^\n/\\:]*[^\s/\\])?[/\\])+")


class NotebookError(RuntimeError):
    """A cell failed for a reason other than the user's input."""


def run_study(spec: Path, out: Path, parameters: Mapping[str, Any], progress: Callable[[str], None]) -> None:
    """Run the spec's study into `out`."""
    keys = load_spec(spec)  # the table is read once, by the notebook, which refuses a bad one
    study = keys.study
    check_writable(out, ["results.json", "tables/tables.xlsx", f"{study}.ipynb", *STUDY_FILES])
    if keys.held_out is not None:
        from medbp.report.row_files import check_held_out  # loads pandas, which the command otherwise does without

        check_held_out(keys, out)  # the notebook knows only its staging folder
    run_notebook(study, out, parameters, progress, spec=str(spec))


def run_notebook(name: str, out: Path, given: Mapping[str, Any], progress: Callable[[str], None], **own: str) -> None:
    """Execute a notebook into `out`, with the parameters that the user has `given` and the command's `own`.

    Earlier output stays whole until the run has succeeded.
    """
    short = "/tmp" if os.name == "posix" and len(os.fsencode(tempfile.gettempdir())) > _ROOM_FOR_SOCKETS else None
    with (
        tempfile.TemporaryDirectory(prefix="medbp-") as scratch,
        tempfile.TemporaryDirectory(prefix="medbp-", dir=short) as sockets,
        watching(scratch, sockets) as watch,
        running_kernel(sockets, watch, given) as kernel,
    ):
        import jupytext

        notebook, staging = jupytext.read(notebook_of(name)), Path(scratch, "out")
        defaults = next(cell.source for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
        parameters = check_parameters(defaults, given) | own
        executed = _execute(notebook, parameters | {"out": staging.as_posix()}, kernel, progress)
        text = _without_paths(executed, name, parameters | {"out": str(out)}, staging)
        publish(out, written_files(staging) | {f"{name}.ipynb": text.encode()})


def _without_paths(executed: Any, name: str, parameters: dict[str, Any], staging: Path) -> str:
    """The notebook as text, without this machine's folders, which hold the user's name."""
    import nbformat

    shown = parameters | {key: shareable(parameters[key]) for key in SET_BY_THE_COMMAND if key in parameters}
    executed.metadata.papermill.update(input_path=f"notebooks/{name}.py", output_path=f"{name}.ipynb", parameters=shown)
    for cell in executed.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = "".join(["# Parameters", *(f"\n{key} = {value!r}" for key, value in shown.items())])
        for output in cell.get("outputs", []):
            if output.output_type == "stream":  # a library's warning names its file
                output.text = _FOLDERS.sub("", output.text.replace(str(staging), shown["out"]))
    return str(nbformat.writes(executed))


def _execute(notebook: Any, parameters: dict[str, Any], kernel: object, progress: Callable[[str], None]) -> Any:
    import papermill

    def announce_heading(cell: Any, cell_index: int) -> None:
        if cell.cell_type == "markdown" and cell.source.startswith("#"):
            progress(f"{cell_index / len(notebook.cells):4.0%}  {cell.source.splitlines()[0].lstrip('# ')}")

    try:
        return papermill.execute_notebook(
            notebook,
            None,
            parameters,
            kernel_name="python3",
            language="python",
            progress_bar=False,
            stdout_file=sys.stderr,  # what a cell prints is progress too
            km=kernel,
            start_timeout=_START_SECONDS,
            on_cell_start=announce_heading,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == InputError.__name__:
            raise InputError(error.evalue) from None
        if issubclass(getattr(builtins, error.ename, Exception), OSError):  # such as a full disk
            raise OSError(error.evalue) from None
        raise NotebookError(str(error)) from None
