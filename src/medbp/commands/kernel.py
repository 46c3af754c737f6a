"""A Jupyter kernel of this interpreter, whatever kernels the user has installed, reached without a network port."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

OPTIONS = [
    "--log-level=CRITICAL",  # or it may report the signal that shuts it down as an error
    "--InteractiveShell.xmode=Plain",  # the default traceback would delay a refusal by seconds
    "--HistoryManager.hist_file=:memory:",
]


class _OwnKernel(AsyncKernelManager):
    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        quiet = "-Wignore:resource_tracker"  # or joblib's helpers would list what they tidy up after the kernel
        return [sys.executable, quiet, *super().format_kernel_cmd(extra_arguments)[1:]]


@contextmanager
def running_kernel(sockets: str, watch: Callable[[int], None], parameters: Mapping[str, Any]) -> Iterator[_OwnKernel]:
    """It warms up for a notebook with these parameters. `watch` is told its process group."""
    private = {"transport": "ipc", "ip": f"{sockets}/kernel"} if os.name == "posix" else {}
    kernel = _OwnKernel(
        connection_file=f"{sockets}/kernel.json", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **private
    )
    cores = {name: parameters[name] for name in ("jobs", "quick", "scheduler") if name in parameters}
    warm_up = f"--IPKernelApp.code_to_run=from medbp.commands.warm_up import warm_up; warm_up(**{cores!r})"
    environment = os.environ | {"IPYTHONDIR": sockets}  # not the user's profile, whose folder may be read-only
    run_sync(kernel.start_kernel)(extra_arguments=[*OPTIONS, warm_up], env=environment)
    if group := getattr(kernel.provisioner, "pgid", None):  # Windows has none
        watch(group)
    try:
        yield kernel
    finally:
        if group:  # if only asked to end, it would wait seconds for joblib's helpers, which wait for it
            run_sync(kernel.signal_kernel)(signal.SIGTERM)
        run_sync(kernel.shutdown_kernel)()
