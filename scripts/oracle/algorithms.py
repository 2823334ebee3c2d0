"""Scans, selections, sorts, histograms and matrix products."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from answers import Case, Group, cases
from inputs import LAYOUTS, TYPES, edges, extremes, holed, ordinary

# x has three axes.
ORDERED = """
sort(x, kind='stable')   sort(x, None, 'stable')   argsort(x, 0, 'stable')   x.argsort(1, 'stable')
minimum.accumulate(x)   maximum.accumulate(x, 2)   searchsorted(sort(x, None), x[::-1], 'right')
nonzero(x)   flatnonzero(x)   unique(x)   unique(x, True, True, True)
"""

# Each with the scale of its rounding error.
SUMMED = {
    "cumsum(x)": "nancumsum(abs(x))",
    "cumsum(x, 1)": "nancumsum(abs(x), 1)",
    "cumprod(x, -1)": "abs(result)",
    "add.accumulate(x)": "nancumsum(abs(x), 0)",
    "median(x, (0, 2))": "nanmax(abs(x), initial=0)",
    "median(x, 1, keepdims=True)": "nanmax(abs(x), initial=0)",
    "x @ x.mT": "abs(x) @ abs(x.mT)",
    "x.mT @ x[0]": "abs(x.mT) @ abs(x[0])",
    "x @ a.ravel()[:x.shape[2]]": "abs(x) @ abs(a.ravel()[:x.shape[2]])",
}

EDGES = """
argsort(x, kind='stable')   argsort(x, None, 'stable')   searchsorted(sort(x, None), x)
maximum.accumulate(x, 1)   unique(x, return_counts=True)   flatnonzero(x)   sort(x, 0, 'stable')
"""

EXACT = """
cumsum(k)   cumsum(k, dtype=int8)   cumprod(k + 1, 0, float32)   cumsum(3)   k.cumsum()
multiply.accumulate(k[:5] + 1)   where(x > 0)   argwhere(x > 0)   extract(x > 0, x)   x.nonzero()
unique_counts(k)   unique(k, return_inverse=True)   unique([])   unique(k, return_index=True)
repeat(k[:3], [2, 0, 1])   repeat(x, k[:4], 0)   repeat(x, [2])   repeat(k[:0], k[:0])
bincount(k)   bincount(k, minlength=12)   bincount(k[:0])   bincount(k[:0], minlength=2)
bincount(k > 2)   bincount(k, k * 0.5)   bincount(k, weights=k)   bincount(k.astype(uint8))
histogram(k, 4)   histogram(k, 4, (0, 8))   histogram(k[:0], 2)   histogram([3, 3], 2)
histogram(x, [-2, 0, 0.5, 2])   histogram(k, [0, 2, 5])   histogram(x, 8, range=(-1, 1))
histogram(k, 2, (0, 8), weights=k)   histogram(k, [0, 4, 8], weights=k.astype(float32))
histogram(k, 2, (0, 8), weights=k.astype(int32))   histogram(x)[0]   histogram(x, 7)[0]
searchsorted([1, 2, 2, 3], 2)   searchsorted([1, 2, 2, 3], [[2, 9]], side='right')
searchsorted(k, 3, sorter=argsort(k))   sort(k)[::-1]   sort([3, nan, 1])   median(k)
quantile(k, 0)   quantile(k, 1)   quantile(k, [0, 1])   percentile(k, 100)   median([])
[1, 2] @ k[:2]   matmul([[1, 2]], [[3], [4]])   k @ k   m = eye(2) * 2; m @= m; m
"""

CLOSE = """
quantile(x, 0.3)   quantile(x, [0.1, 0.5], 1)   quantile(k, 0.37)   percentile(x, 95, 0)
percentile(k, [25, 75])   quantile(x, [[0.2]], (0, 1), keepdims=True)   quantile([1, nan], 0.5)
histogram(x, 5)   histogram(k, 3, density=True)   histogram(x, [-2, 0, 2], density=True)
"""

REFUSED = """
cumsum(x, 2)   sort(x, 2)   sort(x, kind='bubble')   nonzero(k[0])   repeat(k[:2], [1, -1])
repeat(k[:2], [1, 2, 3])   bincount(x[0])   bincount(k - 3)   bincount(k.reshape(2, -1))
bincount(k, k[1:])   bincount(k, minlength=-1)   histogram(k, 0)   histogram(k, 2, (1, 0))
histogram([1, nan])   histogram(k, [2, 1])   histogram(k, weights=[1])   searchsorted(x, 1)
searchsorted(k, 1, 'middle')   quantile(k, 1.5)   quantile(k, [-0.1])   percentile(k, 101)
x @ x   x @ 2   k @ k[1:]
"""


def of_type() -> Iterator[Case]:
    for layout in LAYOUTS:
        x = f"x = {layout.format('holed')}; "
        for case in cases(ORDERED):
            yield Case(x + case.formula)
        x = f"x = {layout.format('a')}; "
        for formula, scale in SUMMED.items():
            yield Case(x + formula, x + scale, "either", sums=True)
    # Which of -0.0 and 0.0 a maximum or a unique keeps is not specified.
    for name, case in product(["edges", "extremes"], cases(EDGES, "0")):
        yield replace(case, formula=f"x = {name}; {case.formula}")


def groups() -> Iterator[Group]:
    for dtype in TYPES:
        inputs = {
            "a": ordinary(dtype, 3, 4, 5),
            "holed": holed(dtype, 3, 4, 5),
            "edges": edges(dtype),
            "extremes": extremes(dtype),
        }
        yield Group(dtype.name, inputs, list(of_type()))
    inputs = {
        "x": ordinary(np.dtype("f4"), 4, 9),
        "k": np.array([3, 0, 7, 3, 1, 8, 3, 0, 5, 2]),
    }
    forms = [*cases(EXACT), *cases(CLOSE, "2"), *cases(REFUSED, outcome="refusal")]
    yield Group("forms", inputs, forms)
