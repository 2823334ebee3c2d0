"""The values that the element-wise fixtures are computed on."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Scalar = bool | int | float | complex
type Operand = Array | Scalar

TYPES = [
    np.dtype(code) for code in ("?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16")
]
WEAK: list[Scalar] = [True, 3, -2, 1000, 2**40, 2.5, -1e300, 1.5 - 2j]
EDGES = 32
INF, NAN = math.inf, math.nan


def joined(real: Any, imag: Any, dtype: np.dtype[Any]) -> Array:
    """Builds complex numbers without arithmetic, which would disturb zeros and infinities."""
    z = np.empty(len(real), dtype)
    z.real, z.imag = real, imag
    return z


@functools.cache
def edges(dtype: np.dtype[Any]) -> Array:
    """Returns EDGES values: the extremes of a type, and some ordinary ones."""
    if dtype.kind == "b":
        return np.array([i % 3 == 1 for i in range(EDGES)])
    if dtype.kind in "iu":
        low, high, bits = np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).bits
        whole = [0, 1, 2, 3, 5, 6, 7, 9, 12, 39, 100, -1, -2, -3, -7, -100, bits - 1, bits, bits + 1]
        whole += [low, low + 1, high, high - 1, high // 2, high // 2 + 1, high // 3, low // 3]
        whole += [2049, 65520, 2**24 + 1, 2**53 + 1, 2**60 + 2**36 + 1]
        return np.array([n % 2**64 for n in whole], np.uint64).astype(dtype)
    info = np.finfo(dtype)
    big, tiny, least = float(info.max), float(info.tiny), float(info.smallest_subnormal)
    if dtype.kind == "f":
        real = [0.0, -0.0, 1, -1, 2, -2, 3, -7, 0.5, -0.5, 1.5, -2.5, 0.1, 10, 39, 127, 255.9, -128.9, 1000.25]
        real += [1 + float(info.eps), math.pi, 2.0 ** (info.nmant + 1), math.sqrt(big) * 2]
        return np.array([*real, big, -big, tiny, least, -least, tiny / 3, INF, -INF, NAN], dtype)
    large = math.sqrt(big) * 1e10
    pairs = [(0.0, 0.0), (-0.0, 0.0), (0.0, -0.0), (1, 0), (-1, 0), (-1, -0.0), (2, 0), (3, 0), (-2, 0), (7, 0)]
    pairs += [(0.5, 0), (0, 1), (0, -1), (1, 1), (1, -2), (3, 4), (-2.5, 0.1), (0.3, -0.7), (-0.6, -0.8)]
    pairs += [(large, large), (3 * large, -4 * large), (big, big), (big, 1), (tiny, tiny), (least, -3 * least)]
    pairs += [(INF, 0), (-INF, 1), (1, INF), (INF, -INF), (NAN, 0), (1, NAN), (INF, NAN)]
    return joined([x for x, _ in pairs], [y for _, y in pairs], dtype)


def scattered(dtype: np.dtype[Any], count: int, seed: int) -> Array:
    """Returns random floats: across the whole range, and where functions are interesting."""
    rng, info, n = np.random.default_rng(seed), np.finfo(dtype), count // 8
    reach = math.log(float(info.max))
    sizes = [
        2.0 ** rng.uniform(info.minexp - info.nmant, info.maxexp - 1, n),
        2.0 ** rng.uniform(-info.nmant, info.nmant, n),
        1 + rng.uniform(-1, 1, n) * 2.0 ** rng.uniform(-info.nmant, 0, n),
        rng.uniform(0, 1, n),
        rng.uniform(0, 4, n),
        rng.uniform(0, 35, n),
        rng.uniform(0, reach / 4, n),
        rng.uniform(0, reach * 1.06, n),
    ]
    return rng.permutation(np.concatenate(sizes) * rng.choice([-1, 1], 8 * n)).astype(dtype)


@functools.cache
def singles(dtype: np.dtype[Any]) -> Array:
    """Returns the operand for functions of one argument."""
    if dtype.kind in "biu":
        return edges(dtype)
    info = np.finfo(dtype)
    reach = math.log(float(info.max))
    if dtype.kind == "c":
        sizes = [0.0, info.smallest_subnormal, 1e-10, 0.5, 1, 2, reach + 0.2, 1e10, info.max, INF]
        axis = np.array([*sizes, *(-s for s in sizes), NAN], info.dtype)
        grid = joined(np.repeat(axis, len(axis)), np.tile(axis, len(axis)), dtype)
        random = joined(scattered(info.dtype, 160, 1), scattered(info.dtype, 160, 2), dtype)
        return np.concatenate([edges(dtype), grid, random])
    # Zeros of the circular functions, ties, and the thresholds of overflow and of casts.
    special = [k * math.pi / 2 for k in (1, 3, 4, 29, 1000, 10**6, 10**9, 10**13, 10**15)]
    special += [1e22, 6381956970095103 * 2.0**797, 1e-6, 7e-8, 0.25, 0.75, 3.5, 0.5 - float(info.eps) / 4, 1e7]
    special += [
        reach - 0.01,
        reach + 0.01,
        reach + 0.69,
        reach + 0.7,
        35.03,
        37.004,
        171.6,
        175.0001,
        0.2,
        1.2,
        100,
        1000,
    ]
    special += [2.0**n + step for n in (7, 8, 15, 16, 31, 32, 63, 64) for step in (-1, 0)]
    special += [65519.99, 65520, 1 + 2**-11, 1 + 2**-11 + 2**-40, 2**-25, 2**-25 + 2**-60, 2.0**23 + 1]
    return np.concatenate([edges(dtype), np.array([*special, *(-s for s in special)], dtype), scattered(dtype, 640, 3)])


def pair(a: np.dtype[Any], b: np.dtype[Any]) -> tuple[Array, Array]:
    """Returns the operands for functions of two arguments.

    Within one type, and between int64 and uint64, every edge value meets every other. In
    other pairs, which differ only by casts, each meets its counterpart and one more.
    """
    x, y = edges(a), edges(b)
    if a != b and {a.name, b.name} != {"int64", "uint64"}:
        return np.tile(x, 2), np.concatenate([y, y[(np.arange(EDGES) * 7 + 3) % EDGES]])
    x, y = np.repeat(x, EDGES), np.tile(y, EDGES)
    if a.kind == "f":
        return np.concatenate([x, scattered(a, 256, 4)]), np.concatenate([y, scattered(a, 256, 5)])
    return x, y
