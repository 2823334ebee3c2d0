"""The arrays that the cases are evaluated on."""

from typing import Any

import numpy as np
from answers import Array

TYPES: list[np.dtype[Any]] = [
    np.dtype(code) for code in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
]

# Views of an array with three axes, which {} stands for.
LAYOUTS = [
    "{}",
    "{}[::-1, 1:, ::2]",
    "{}.transpose(2, 0, 1)",
    "broadcast_to({}[:, :1], (3, 2, 5))",
    "{}[:, :0]",
]


def ordinary(dtype: np.dtype[Any], *shape: int) -> Array:
    """Integers of the whole range with some zeros, or floats whose product is finite."""
    rng = np.random.default_rng([dtype.itemsize, ord(dtype.kind), *shape])
    if dtype.kind == "b":
        return rng.random(shape) < 0.7
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        whole: Array = rng.integers(info.min, info.max, shape, dtype, endpoint=True)
        whole[rng.random(shape) < 0.1] = 0
        return whole
    size = np.exp(rng.uniform(-0.6, 0.6, shape))
    turn = rng.random(shape)
    direction = np.exp(2j * np.pi * turn) if dtype.kind == "c" else np.sign(turn - 0.4)
    return np.asarray(size * direction, dtype)


def holed(dtype: np.dtype[Any], *shape: int) -> Array:
    """Ordinary values, with NaN for a fifth of them where the type has it."""
    values = ordinary(dtype, *shape)
    if dtype.kind in "fc":
        values[np.random.default_rng(shape).random(shape) < 0.2] = np.nan
    return values


def edges(dtype: np.dtype[Any]) -> Array:
    """Rows of ties, NaN, infinities and signed zeros."""
    rows: list[list[complex]] = [[0, 0, 0, 0], [1, 1, 1, 1], [0, 3, 3, 0], [2, 1, 1, 2]]
    nan, inf = np.nan, np.inf
    if dtype.kind in "fc":
        rows += [[1, nan, 2, nan], [nan] * 4, [inf, 1, -inf, 2], [inf] * 4, [-inf] * 4]
        rows += [[-0.0] * 4, [0.0, -0.0, 0.0, -0.0], [nan, -inf, 1, inf]]
    if dtype.kind == "c":
        rows += [[1 + 1j, 1 - 1j, 1 + 2j, 1 - 1j], [1, complex(0, nan), 2, 1j]]
    return np.array(rows).astype(dtype)


def extremes(dtype: np.dtype[Any]) -> Array:
    """Rows with the ends of the type's range, and with its denormals."""
    if dtype.kind == "b":
        return np.array([[True, False, False, True]])
    if dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        rows = [[low] * 4, [high] * 4, [high - 1, low + 1, high, low]]
        return np.array(rows, dtype)
    most, tiny = np.finfo(dtype).max, np.finfo(dtype).smallest_subnormal
    return np.array([[1, most, 2, -3], [-most, 1, 2, 3], [tiny, 40 * tiny, -tiny, 8 * tiny]], dtype)


def structs(*shape: int) -> Array:
    """Elements with padding, a fixed array and a struct within."""
    inner = np.dtype([("flag", "?"), ("z", "c8")], align=True)
    fields = [("id", "i2"), ("mass", "f8"), ("at", "f4", (3,)), ("inner", inner)]
    values = np.zeros(shape, np.dtype(fields, align=True))
    for part in (values[name] for name in ("id", "mass", "at")):
        part[...] = ordinary(part.dtype, *part.shape)
    for part in (values["inner"][name] for name in ("flag", "z")):
        part[...] = ordinary(part.dtype, *part.shape)
    return values
