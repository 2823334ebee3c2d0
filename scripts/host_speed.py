"""Prints the host engine's times beside gonum's, NumPy's and, if it is installed, JAX's.

go test ./internal/engine/host -run '^$' -bench Formulas -benchtime 0.3s | python scripts/host_speed.py
"""

import importlib.util
import re
import sys
import time
from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

import numpy as np

LIBRARIES = ["Clove", "NumPy", "JAX", "gonum"]


class Case(NamedTuple):
    """A formula of two tables."""

    text: str
    dtype: str
    sides: tuple[int, ...]
    cores: int


def best(work: Callable[[], object]) -> float:
    """Returns the shortest time in nanoseconds, of at least four runs and 0.3 s."""
    times: list[int] = []
    while len(times) < 4 or sum(times[::64]) * min(len(times), 64) < 3e8:
        start = time.perf_counter_ns()
        work()
        times.append(time.perf_counter_ns() - start)
    return min(times)


def function(case: Case, library: ModuleType) -> Callable[..., object]:
    """Returns the formula as a function of x and y."""
    compiled: Callable[..., object] = eval(f"lambda x, y: {case.text}", dict(vars(library)))
    return compiled


def time_peers(case: Case) -> dict[str, float]:
    """Times NumPy, and JAX unless the case is for one core, to which JAX cannot be held."""
    random = np.random.default_rng(0)
    x, y = (random.uniform(1e-9, 4, shape).astype(case.dtype) for shape in (case.sides[:2], case.sides[-2:]))
    plain = function(case, np)
    times = {"NumPy": best(lambda: plain(x, y))}
    if case.cores > 1 and importlib.util.find_spec("jax"):
        import jax

        jax.config.update("jax_enable_x64", True)
        with jax.default_device(jax.devices("cpu")[0]):
            compiled, a, b = jax.jit(function(case, jax.numpy)), jax.numpy.asarray(x), jax.numpy.asarray(y)
            times["JAX"] = best(lambda: compiled(a, b).block_until_ready())
    return times


def cell(times: dict[str, float], library: str) -> str:
    """Gives milliseconds and, for a peer, its time over Clove's."""
    if library not in times:
        return ""
    ratio = times[library] / times["Clove"]
    shown = f"{ratio:.2f}×" if ratio >= 1 else f"**{ratio:.2f}×**"
    return f"{times[library] / 1e6:.3g}" + ("" if library == "Clove" else f" ({shown})")


def main() -> None:
    """Reads the benchmark's lines, and prints the table."""
    cases: dict[Case, dict[str, float]] = {}
    pattern = r"BenchmarkFormulas/(\w+)/(\w+)/(\d+)/\[([\d_]+)\]/(\S+?)(?:-\d+)?\s.*?([\d.]+) best-ns"
    for library, dtype, cores, sides, text, ns in re.findall(pattern, sys.stdin.read()):
        case = Case(text, dtype, tuple(map(int, sides.split("_"))), int(cores))
        known = cases.setdefault(case, {})
        known[library] = min(float(ns), known.get(library, float(ns)))
    print("| formula | type | sides | cores | " + " | ".join(LIBRARIES) + " |\n| --- | --- | --- |" + " --: |" * 5)
    for case, times in cases.items():
        times |= time_peers(case)
        sides = " × ".join(map(str, case.sides))
        print(
            f"| `{case.text}` | {case.dtype} | {sides} | {case.cores} |",
            " | ".join(cell(times, library) for library in LIBRARIES),
            "|",
        )


if __name__ == "__main__":
    main()
