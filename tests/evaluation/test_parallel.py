import time

import pytest
from joblib import parallel_config

from medbp.evaluation.parallel import run_each, stream_each


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_short_call_may_end_while_a_long_one_has_items_to_hand_out(jobs):
    with parallel_config(backend="loky", n_jobs=jobs):
        long = stream_each(lambda number: time.sleep(0.3) or -number, range(12))
        assert run_each(abs, [-1, -2]) == [1, 2]
        assert list(long) == [-number for number in range(12)]


def test_abandoned_results_do_not_stop_another_call():
    with parallel_config(backend="loky", n_jobs=2):
        abandoned, wanted = stream_each(abs, [-1]), stream_each(time.sleep, [0.3] * 6)
        del abandoned
        assert list(wanted) == [None] * 6
