"""Executing a notebook with papermill."""

import builtins
import os
import re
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
from medbp.commands.parameters import SET_BY_THE_COMMAND, check_parameters
from medbp.commands.watchdog import watching
from medbp.report.folder import STUDY_FILES, check_writable, publish, shareable, written_files
from medbp.study_folders import notebook_of

_ROOM_FOR_SOCKETS = 70  # bytes of a folder's path; a socket's whole path may have only 103
_FOLDERS = re.compile(r"(?<![\w.%)])(?:[A-Z]:)?[/\\](?:[^\s/\\](?:[^\n/\\:]*[^\s/\\])?[/\\])+")


class NotebookError(RuntimeError):
    """A cell failed for a reason other than the user's input."""


def run_study(spec: Path, out: Path, parameters: Mapping[str, Any], progress: Callable[[str], None]) -> None:
    """Run the spec's study into `out`."""
    keys = load_spec(spec)  # the table is read once, by the notebook, which refuses a bad one
    study = keys.study
    defaults = next(cell.source for cell in _read(study).cells if "parameters" in cell.metadata.get("tags", []))
    checked = check_parameters(defaults, parameters)
    check_writable(out, ["results.json", "tables/tables.xlsx", f"{study}.ipynb", *STUDY_FILES])
    if keys.held_out is not None:
        from medbp.report.row_files import check_held_out  # loads pandas, which the command otherwise does without

        check_held_out(keys, out)  # the notebook knows only its staging folder
    run_notebook(study, out, checked | {"spec": str(spec)}, progress)


def run_notebook(name: str, out: Path, parameters: dict[str, Any], progress: Callable[[str], None]) -> None:
    """Execute a notebook into `out`. Earlier output stays whole until the run has succeeded."""
    short = "/tmp" if os.name == "posix" and len(os.fsencode(tempfile.gettempdir())) > _ROOM_FOR_SOCKETS else None
    with (
        tempfile.TemporaryDirectory(prefix="medbp-") as scratch,
        tempfile.TemporaryDirectory(prefix="medbp-", dir=short) as sockets,
        watching(scratch, sockets) as watch,
    ):
        staging = Path(scratch, "out")
        executed = _execute(_read(name), parameters | {"out": staging.as_posix()}, sockets, watch, progress)
        text = _without_paths(executed, name, parameters | {"out": str(out)}, staging)
        publish(out, written_files(staging) | {f"{name}.ipynb": text.encode()})


def _without_paths(executed: Any, name: str, parameters: dict[str, Any], staging: Path) -> str:
    """The notebook as text, without this machine's folders, which hold the user's name."""
    shown = parameters | {key: shareable(parameters[key]) for key in SET_BY_THE_COMMAND if key in parameters}
    executed.metadata.papermill.update(input_path=f"notebooks/{name}.py", output_path=f"{name}.ipynb", parameters=shown)
    for cell in executed.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = "".join(["# Parameters", *(f"\n{key} = {value!r}" for key, value in shown.items())])
        for output in cell.get("outputs", []):
            if output.output_type == "stream":  # a library's warning names its file
                output.text = _FOLDERS.sub("", output.text.replace(str(staging), shown["out"]))
    return str(nbformat.writes(executed))


def _read(name: str) -> Any:
    return jupytext.read(notebook_of(name))


def _execute(
    notebook: Any,
    parameters: dict[str, Any],
    sockets: str,
    watch: Callable[[int], None],
    progress: Callable[[str], None],
) -> Any:
    class OwnKernel(AsyncKernelManager):
        """This interpreter, whatever kernels the user has installed, reached without a network port."""

        def __init__(self, **options: Any) -> None:
            private = {"transport": "ipc", "ip": f"{sockets}/kernel"} if os.name == "posix" else {}
            private["connection_file"] = f"{sockets}/kernel.json"
            super().__init__(**options, **private, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            own = os.environ | {"IPYTHONDIR": sockets}  # not the user's profile, whose folder may be read-only
            await super().start_kernel(**options, env=own)
            if group := getattr(self.provisioner, "pgid", None):  # Windows has none
                watch(group)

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
            language="python",
            progress_bar=False,
            stdout_file=sys.stderr,  # what a cell prints is progress too
            kernel_manager_class=OwnKernel,
            on_cell_start=announce_heading,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == InputError.__name__:
            raise InputError(error.evalue) from None
        if issubclass(getattr(builtins, error.ename, Exception), OSError):  # such as a full disk
            raise OSError(error.evalue) from None
        raise NotebookError(str(error)) from None
