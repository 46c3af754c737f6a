"""Ends a run's kernel and workers, and removes its scratch folders, even if `medbp run` is killed outright.

It runs as a process of its own, whose standard input closes when the command ends in any way.
"""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


@contextmanager
def watching(*folders: str) -> Iterator[Callable[[int], None]]:
    """Yields the function that is told the kernel's process group."""
    command = [sys.executable, "-I", "-S", __file__, *folders]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, start_new_session=True) as watchdog:
        yield lambda group: print(group, file=watchdog.stdin, flush=True)


def _clean_up(folders: list[str]) -> None:
    for group in sys.stdin.read().split():
        with suppress(OSError):  # it has ended already
            os.killpg(int(group), signal.SIGTERM)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _clean_up(sys.argv[1:])
