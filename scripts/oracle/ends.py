"""Element-wise functions where they overflow, underflow or leave their domain. mpmath answers."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import mpmath as mp
import numpy as np
from answers import Array, Case, Group

mp.mp.prec = 320

Function = Callable[..., Any]


def erfc(x: Any) -> Any:
    return mp.erfc(max(min(x, 100), -100))


def gamma(x: Any) -> Any:
    return mp.gamma(min(x, 1000))


def logaddexp(base: Any) -> Function:
    return lambda a, b: max(a, b) + mp.log1p(base ** max(-abs(a - b), -5000)) / mp.log(base)


def clamped(f: Function) -> Function:
    return lambda x: f(max(min(x, 5000), -5000))


# Each function with its tolerance in units in the last place, from docs/accuracy.md.
UNARY: dict[str, tuple[Function, int]] = {
    "exp": (clamped(mp.exp), 4),
    "exp2": (clamped(lambda x: mp.mpf(2) ** x), 4),
    "exp10": (clamped(lambda x: mp.mpf(10) ** x), 4),
    "expm1": (clamped(mp.expm1), 4),
    "sinh": (clamped(mp.sinh), 4),
    "cosh": (clamped(mp.cosh), 4),
    "tanh": (clamped(mp.tanh), 5),
    "log": (mp.log, 4),
    "log2": (lambda x: mp.log(x, 2), 4),
    "log10": (mp.log10, 4),
    "log1p": (mp.log1p, 4),
    "sqrt": (mp.sqrt, 4),
    "cbrt": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), 4),
    "reciprocal": (lambda x: 1 / x, 4),
    "sin": (mp.sin, 4),
    "cos": (mp.cos, 4),
    "tan": (mp.tan, 5),
    "sinpi": (mp.sinpi, 4),
    "cospi": (mp.cospi, 4),
    "tanpi": (lambda x: mp.sinpi(x) / mp.cospi(x), 6),
    "arcsin": (mp.asin, 4),
    "arccos": (mp.acos, 4),
    "arctan": (mp.atan, 5),
    "asinpi": (lambda x: mp.asin(x) / mp.pi, 5),
    "acospi": (lambda x: mp.acos(x) / mp.pi, 5),
    "atanpi": (lambda x: mp.atan(x) / mp.pi, 5),
    "arcsinh": (mp.asinh, 4),
    "arccosh": (mp.acosh, 4),
    "arctanh": (mp.atanh, 5),
    "deg2rad": (mp.radians, 4),
    "erf": (clamped(mp.erf), 16),
    "erfc": (erfc, 16),
    "gamma": (gamma, 16),
    "gammaln": (lambda x: mp.re(mp.loggamma(x)), 16),
}

BINARY: dict[str, tuple[Function, int]] = {
    "hypot": (mp.hypot, 4),
    "arctan2": (mp.atan2, 6),
    "atan2pi": (lambda y, x: mp.atan2(y, x) / mp.pi, 6),
    "logaddexp": (logaddexp(mp.e), 4),
    "logaddexp2": (logaddexp(mp.mpf(2)), 4),
}

COMPLEX: dict[str, tuple[Function, int]] = {
    "exp": (mp.exp, 8),
    "expm1": (mp.expm1, 8),
    "sinh": (mp.sinh, 8),
    "cosh": (mp.cosh, 8),
    "tanh": (mp.tanh, 8),
}

# These cross zero by cancellation, so below 1 their errors count in units of 1.
CANCELLING = {"gammaln", "logaddexp", "logaddexp2"}


def around(dtype: Any, centres: list[Any], stride: int = 3) -> Array:
    """The floats that are 0, 1, 2 and then ever more places away from each centre."""
    info = np.finfo(dtype)
    steps = np.array([0, 1, *(2**k + 1 for k in range(0, info.nmant - 4, stride))])
    bits = np.array([float(min(abs(c), info.max)) for c in centres], dtype).view(f"i{info.dtype.itemsize}")
    near = (bits[:, None] + np.concatenate([steps, -steps]).astype(bits.dtype)).view(dtype)
    positive = np.unique(near[np.isfinite(near) & (near > 0)])
    return np.concatenate([positive, -positive])


def limits(dtype: Any) -> list[Any]:
    """Where a result overflows, turns denormal, and becomes zero."""
    info = np.finfo(dtype)
    return [mp.mpf(float(info.max)), mp.mpf(float(info.tiny)), mp.mpf(float(info.smallest_subnormal)) / 2]


def thresholds(name: str, dtype: Any) -> list[Any]:
    most, tiny, least = ends = limits(dtype)
    if name in ("exp", "expm1", "sinh", "cosh", "tanh"):
        return [mp.log(end) for end in [*ends, 2 * most, mp.sqrt(most), float(np.finfo(dtype).eps) / 4]]
    if name in ("exp2", "exp10"):
        return [mp.log(end, int(name[3:])) for end in ends]
    if name == "erfc":
        return [mp.findroot(lambda x, end=end: mp.log(erfc(x) / end), 9) for end in (tiny, least)]
    if name == "gamma":
        top = mp.findroot(lambda x: mp.loggamma(x) - mp.log(most), 30)
        return [top, 1 / most, *(int(top) + k / 2 for k in range(-6, 28, 3))]
    if name == "gammaln":
        return [most / mp.log(most / mp.log(most / mp.log(most / 80) - 1) / mp.e)]
    return [1 / most, 1 / tiny]


def rounded(x: Any, dtype: Any) -> float:
    most, _, least = limits(dtype)
    if mp.isnan(x):
        return np.nan
    if abs(x) > 2 * most or abs(x) < least:
        return float(mp.sign(x)) * (np.inf if abs(x) > 1 else 0)
    with np.errstate(over="ignore"):
        return float(dtype(float(x)))


def case(name: str, f: Function, ulps: int, *arguments: Array) -> Group:
    """Leaves out the poles, and the results that are within the tolerance of overflowing."""
    real = arguments[0].real.dtype.type
    info, is_complex = np.finfo(real), arguments[0].dtype.kind == "c"
    kept, answers, bounds = [], [], []
    for i, point in enumerate(zip(*arguments, strict=True)):
        try:
            y = f(*(mp.mpmathify(x.item()) for x in point))
        except (ValueError, ZeroDivisionError):
            continue
        if not is_complex and mp.im(y) != 0:
            y = mp.nan
        parts = [mp.re(y), mp.im(y)]
        if any(abs(abs(part) / float(info.max) - 1) < ulps * float(info.eps) for part in parts):
            continue
        re, im = (rounded(part, real) for part in parts)
        size = max(abs(re), abs(im), name in CANCELLING, float(info.tiny))
        kept.append(i)
        answers.append(complex(re, im) if is_complex else re)
        bounds.append(np.ldexp(ulps * float(info.eps), np.frexp(size)[1] - 1) if np.isfinite(size) else 0)
    inputs = {variable: argument[kept] for variable, argument in zip("xy", arguments, strict=False)}
    exact = np.array(answers, arguments[0].dtype), np.array(bounds)
    return Group(f"{name} {arguments[0].dtype}", inputs, [Case(f"{name}({', '.join(inputs)})", exact=exact)])


def powers(dtype: Any) -> Group:
    """Bases of every size, with the exponents that take them to the ends of the range."""
    info = np.finfo(dtype)
    bases = [2, 10, 0.3, 1 + info.eps, 1 - info.eps, 1.001, info.max, info.tiny, 3 * info.smallest_subnormal, 1e10]
    pairs = [
        (base, exponent)
        for base, end in product(np.array(bases, dtype), limits(dtype))
        for exponent in around(dtype, [mp.log(end, float(base))], 8)
    ]
    return case("power", mp.power, 16, *np.array(pairs, dtype).T)


def groups() -> Iterator[Group]:
    for dtype in (np.float32, np.float64):
        most, tiny, least = limits(dtype)
        digits = np.finfo(dtype).nmant
        common = around(dtype, [most, tiny, 2 * least, mp.sqrt(most), mp.sqrt(tiny), 1, 2**digits], 12)
        for name, (f, ulps) in UNARY.items():
            yield case(name, f, ulps, np.concatenate([around(dtype, thresholds(name, dtype)), common]))
        sizes = [most, most / mp.sqrt(2), most / 2, mp.sqrt(most), mp.log(most), 1, mp.sqrt(tiny), tiny, 6 * least]
        signed = np.array([float(sign * size) for size in sizes for sign in (1, -1)], dtype)
        for name, (f, ulps) in BINARY.items():
            yield case(name, f, ulps, *np.array(list(product(signed, signed))).T)
        yield powers(dtype)
        parts = around(dtype, [mp.log(end) for end in (most, 2 * most, mp.sqrt(2) * most, tiny)], 6)
        z = (parts[:, None] + np.array([0, 1e-30j, 0.25j * np.pi])).ravel().astype(np.result_type(dtype, 1j))
        for name, (f, ulps) in COMPLEX.items():
            yield case(name, f, ulps, z)
