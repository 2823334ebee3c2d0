"""What str() gives, for every type."""

from collections.abc import Iterator

import numpy as np
from answers import Array, Case, Group, cases
from inputs import TYPES, edges, extremes, ordinary, structs

SHAPES = """
a   a[0]   a[0, 0]   a[0, 0, 0]   a[:1, :1, :1]   a[:0]   a[:, :0]   a.ravel()   a.reshape(2, 2, 3, 5)
a.reshape(2, 1, 1, 1, 30)   tile(a.ravel()[:50], 20)   tile(a.ravel(), 17)   tile(a, (3, 2, 3))
tile(a[0], (1, 60))   tile(a[0], (60, 1))   tile(a, (2, 9, 1))
"""


def spread(dtype: np.dtype[np.generic]) -> Array:
    """Rows of few or many digits, around each size at which the notation changes."""
    rng = np.random.default_rng(dtype.itemsize)
    rows: list[Array] = [
        np.round(rng.uniform(-9, 9, 4), digits) * 10.0**power
        for power in [-120, -40, -7, -5, -4, -3, 0, 1, 2, 3, 5, 6, 7, 8, 15, 16, 30]
        for digits in [0, 2, 12]
    ]
    limits = [1e-4, 1e3, 1e6, 1e8, 1e16]
    rows += [np.array([1, 1, 2, 3]) * limit for limit in limits]
    rows += [np.array([1, 1, 0.999, 0.5]) * limit for limit in limits]
    rows += [np.array([1, 0, 1000, 1]), np.array([0.1, 0, 100.1, 1 / 3])]
    rows += [2.0 ** np.arange(power, power + 4) for power in range(-24, 16, 4)]
    rows += [np.array([np.nan, -np.inf, 1e-5, 1e100]), np.array([0.999999999] * 4)]
    values = np.array(rows)
    with np.errstate(all="ignore"):
        if dtype.kind == "c":
            return np.asarray(values + 1j * np.roll(values, 5), dtype)
        return values.astype(dtype)


def groups() -> Iterator[Group]:
    for dtype in TYPES:
        inputs = {"edges": edges(dtype), "extremes": extremes(dtype)}
        if dtype.kind in "fc":
            inputs["spread"] = spread(dtype)
        texts = list(cases(SHAPES, outcome="text"))
        for name, rows in inputs.items():
            parts = [""] + [
                index for row in range(len(rows)) for index in (f"[{row}]", f"[{row}, 0]", f"[{row}, 1]", f"[{row}, 2]")
            ]
            texts += [Case(name + part, outcome="text") for part in parts]
        yield Group(dtype.name, {"a": ordinary(dtype, 3, 4, 5), **inputs}, texts)
    lone = np.zeros(2, [("flags", "?", (2, 2))])
    lone["flags"][0] = True
    wide = np.zeros(1, [("v", "i2", (1001,))])
    wide["v"][0, 500] = -123
    records = {"a": structs(3, 4, 5), "lone": lone, "wide": wide}
    more = "lone   lone[0]   wide   a['inner']   a[0, 0, 1]   a['inner'][0, 0, 2]"
    yield Group("struct", records, list(cases(SHAPES + more, outcome="text")))
