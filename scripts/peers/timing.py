"""The clock of `clove bench`."""

import statistics
import time
from collections.abc import Callable

Times = dict[str, float]

RUNS = 11
PATIENCE = 0.5  # seconds, after which three runs are enough


def median_ms(work: Callable[[], object], wait: Callable[[], object]) -> float:
    """Times the work and a wait, after one run to warm up."""
    times: list[float] = []
    wait()
    while len(times) <= RUNS and (len(times) <= 3 or sum(times[1:]) < PATIENCE):
        start = time.perf_counter()
        result = work()
        wait()
        times.append(time.perf_counter() - start)
        del result
    return 1e3 * statistics.median(times[1:])
