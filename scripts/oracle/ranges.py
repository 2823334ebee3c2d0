"""Ranges, bin edges and quantiles, with arguments of every real type."""

import random
import warnings
from collections.abc import Iterator

import numpy as np
from answers import Array, Case, Group, cases, evaluate
from inputs import TYPES

REAL = [dtype.name for dtype in TYPES if dtype.kind in "iuf"]
FLOATS = ["float16", "float32", "float64"]

EXACT = """
histogram(array([.7, .9], dtype=float32), 2, (float64(.5), float64(.9)))
histogram(array([.7, .9], dtype=float32), 2, (.5, .9))
histogram([.1, .3, .7], 3, (float32(.1), float32(.7)))
histogram((arange(11) / 10).astype(float32), 10)   histogram((arange(8) / 7).astype(float16), 7)
histogram(array([2**62, 2**62 + 4096, 2**62 + 4097]), 2, (2**62, 2**62 + 4096))   histogram([True, False], 2)
histogram(float32(2**24 + arange(100)), 30, (2**24, 2**24 + 100))   linspace(2**24, 2**24 + 10, 31, dtype=float32)
arange(0, float32(0.3), 0.1)   arange(float16(0.1), 1, 0.3)   arange(0, 1, inf)
arange(0, float32(0.6), 0.2)   arange(1, 0, -inf)
arange(0, 1, -inf)   arange(-0.0, 2)   arange(0, 1e-320, 1e300)   arange(2**62, 2**62 + 3)
arange(-2**63, -2**63 + 2)   arange(2**63 - 1, 2**63 - 4, -1)   arange(2**63, 2**63 + 3, dtype=uint64)
arange(2**63, 2**63 + 3)   arange(uint64(3))   arange(0, 2**62 + 1, 2**61)   arange(-2**63, 2**63 - 1, 2**62)
arange(0, 3e38, 2e38, dtype=float16)   linspace(0, 1e-30, 7, dtype=float32)   linspace(0, 1e40, 400, dtype=float32)
histogram([.1, .3, .5], 1, (float32(.1), float32(.5)))
quantile([inf, 8, 2], 1)   quantile([inf, 8, 2], 1.0)
quantile([-inf, 8, 2], 0)   quantile([inf, 8], [0, 1])
quantile(float32([1, 2]), [1])   quantile([True, False], 1)   quantile([nan, 1], 0)   quantile([1, 2], True)
quantile([2**62 + 1, 2**62 + 3], 1)   quantile(float32([-3e38, 3e38]), [0.25])   percentile([inf, 8, 2], 100)
"""

REFUSED = """
arange(0, inf)   arange(2**64, 2**64 + 2)   arange(0, nan)   arange(inf, inf)
arange(0, inf, inf)   arange(-1, 3, dtype=uint8)
arange(127, 130, dtype=int8)   histogram(float32([1]), 100, (1, 1.000001))   quantile([True], 0.5)
histogram([1.0], 3000, (float16(1), float16(2)))
"""


def number(rng: random.Random, x: float) -> str:
    """A number as Python has it, or in one of NumPy's types."""
    kind = rng.choice(["", "", "", "int", *FLOATS, *FLOATS, rng.choice(REAL)])
    if "int" in kind:
        x = abs(round(x)) if kind[0] == "u" else round(x)
    return repr(x) if kind in ("", "int") else f"{kind}({x!r})"


def ends(rng: random.Random) -> tuple[float, float, int]:
    """A start, a step, and a count. Short decimals put the most numbers on an edge."""
    unit = rng.choice([0.1, 0.1, 0.01, 0.3, 1, 1 / 3, 2.5, 1e-5, 7])
    return round(rng.randint(-12, 12) * unit, 9), round(rng.randint(1, 5) * unit, 9), rng.randint(1, 24)


def dtype(rng: random.Random) -> str:
    names = [rng.choice(FLOATS), rng.choice(["int32", "int64", "complex64"])]
    return rng.choice(["", "", *(f", dtype={name}" for name in names)])


def arange(rng: random.Random) -> str:
    start, step, n = ends(rng)
    step *= rng.choice([1, 1, -1])
    return f"arange({number(rng, start)}, {number(rng, round(start + n * step, 9))}, {number(rng, step)}{dtype(rng)})"


def linspace(rng: random.Random) -> str:
    start, step, n = ends(rng)
    stop = round(start + rng.randint(-9, 9) * step, 9)
    return f"linspace({number(rng, start)}, {number(rng, stop)}, {n}, {rng.random() < 0.8}{dtype(rng)})"


def histogram(rng: random.Random) -> str:
    start, step, n = ends(rng)
    x = f"({start} + arange(-1, {2 * n + 2}) * {step / 2})"
    if rng.random() < 0.8:
        x = f"{x}.astype({rng.choice(FLOATS)})"
    else:
        x = f"abs({x}).astype(int64).astype({rng.choice(REAL)})"
    if rng.random() < 0.3:
        return f"histogram({x}, {rng.choice([n + 1, 2 * n + 2])})"
    return f"histogram({x}, {n}, ({number(rng, start)}, {number(rng, round(start + n * step, 9))}))"


def quantile(rng: random.Random) -> str:
    name, whole = rng.choice([("quantile", 1), ("quantile", 1), ("percentile", 100)])
    fractions = [round(rng.choice([0, 1, rng.random(), rng.random(), 0.5]) * whole, 3) for _ in range(3)]
    q = number(rng, fractions[0]) if rng.random() < 0.6 else f"array({fractions}).astype({rng.choice(FLOATS + REAL)})"
    x = f"{rng.choice(FLOATS + REAL)}s[:, :{rng.choice([1, 2, 3, 10, 11, 700, 1100])}]"
    return f"{name}({x}, {q}{rng.choice(['', ', 1'])})"


def samples(name: str) -> Array:
    """Integers have half their range, since NumPy lets the gap between two wrap around."""
    rng = np.random.default_rng(len(name))
    if name in FLOATS:
        return rng.normal(size=(2, 1100)).astype(name)
    return rng.integers(np.iinfo(name).min // 2, np.iinfo(name).max // 2, (2, 1100), name)


def sound(formula: str, inputs: dict[str, Array]) -> bool:
    """Whether NumPy answers briefly, and without integers that wrap around on the way."""
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(over="raise", divide="raise"):
            return all(result.size < 200 for result in evaluate(formula, inputs))
    except (ArithmeticError, ValueError, IndexError, TypeError, MemoryError):
        return False


def groups(count: int = 500) -> Iterator[Group]:
    yield Group("forms", {}, [*cases(EXACT), *cases(REFUSED, outcome="refusal")])
    rng = random.Random(1)
    for form in (arange, linspace, histogram, quantile):
        inputs = {f"{name}s": samples(name) for name in REAL} if form is quantile else {}
        formulas = [form(rng) for _ in range(count)]
        yield Group(form.__name__, inputs, [Case(formula) for formula in formulas if sound(formula, inputs)])
