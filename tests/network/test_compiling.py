import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from numba.core.event import install_recorder

from medbp import network
from medbp.network import BPClassifier, BPRegressor, BPSurvival, compile_kernels, compiling
from medbp.network.training import TRAINERS

CALLER = """
from compiling import kernel
from callee import number

@kernel
def answer():
    return number()
"""
CALLEE = """
from compiling import helper

@helper
def number():
    return {}
"""
PROGRAM = """
from numba.core.event import install_listener
from caller import answer
from compiling import FirstCompilation

with install_listener("numba:compile", FirstCompilation(lambda: print("compiling"))):
    print(answer())
"""


def test_the_cache_is_used_until_a_callee_in_another_file_changes(tmp_path):
    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    shutil.copy(compiling.__file__, tmp_path)
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert run() == ["compiling", "1"]
    assert run() == ["1"]
    (tmp_path / "callee.py").write_text(CALLEE.format(2))
    assert run() == ["compiling", "2"]


def test_only_one_file_calls_numbas_compiler():
    sources = Path(network.__file__).parent.glob("*.py")
    assert [path.name for path in sources if "njit" in path.read_text(encoding="utf-8")] == ["compiling.py"]


def test_compile_kernels_reaches_every_kernel():
    program = """
import gc, numba, medbp.network
medbp.network.compile_kernels(lambda: None)
kernels = [k for k in gc.get_objects() if isinstance(k, numba.core.dispatcher.Dispatcher) and k.stats.cache_path]
print({k.__name__: len(k.signatures) for k in kernels if len(k.signatures) != 1})
"""
    compile_kernels(lambda: None)  # so that the other process has only to read the cache
    in_both_precisions = "{'mean_loss': 2}"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == in_both_precisions


def test_no_use_needs_another_compilation():
    compile_kernels(lambda: None)
    X = np.asfortranarray(np.random.default_rng(0).normal(size=(60, 3)), dtype=np.float32)
    X.flags.writeable = False
    y = np.column_stack([abs(X[:, 0]), X[:, 1] > 0])
    with install_recorder("numba:compile") as compilations:
        for trainer in TRAINERS:
            for hidden in ((), 1, (20, 20)):
                options = {"hidden": hidden, "trainer": trainer, "max_epochs": 2, "l2": 1, "scale": False}
                BPClassifier(**options).fit(X, y[:, 1]).predict(X[:1])
                BPRegressor(**options, start="ga_pso", search_evaluations=3).fit(X, y).predict(X)
                BPSurvival(**options).fit(X, y).predict(X)
    assert not compilations.buffer
