"""Writes mpmath's answers, rounded to double, for the references of the driver self-test.

python scripts/selftest_fixtures.py > internal/diagnose/selftest/testdata/functions.txt

A line has a function's name, its operands and its result.
"""

import random
from collections.abc import Callable
from fractions import Fraction
from math import inf
from typing import Any

import mpmath as mp

mp.mp.prec = 1400

EXTREMES = [5e-324, 1e-200, 1e-9, 1 - 2**-53, 1 + 2**-52, 3.141592653589793, 26.5, 170.3, 709.7, 2**52 - 1.25, 1.7e308]
ALL, POSITIVE, UNIT = (-inf, inf), (0.0, inf), (-1.0, 1.0)

UNARY: dict[str, tuple[Callable[[Any], Any], tuple[float, float]]] = {
    "sin": (mp.sin, ALL),
    "cos": (mp.cos, ALL),
    "tan": (mp.tan, ALL),
    "sincos": (mp.cos, ALL),
    "sinpi": (mp.sinpi, (-(2.0**51), 2.0**51)),
    "cospi": (mp.cospi, (-170.4, 170.4)),
    "tanpi": (lambda x: mp.sinpi(x) / mp.cospi(x), (-20, 20)),
    "asin": (mp.asin, UNIT),
    "acos": (mp.acos, UNIT),
    "atan": (mp.atan, ALL),
    "asinpi": (lambda x: mp.asin(x) / mp.pi, UNIT),
    "acospi": (lambda x: mp.acos(x) / mp.pi, UNIT),
    "atanpi": (lambda x: mp.atan(x) / mp.pi, ALL),
    "sinh": (mp.sinh, (-710, 710)),
    "cosh": (mp.cosh, (-710, 710)),
    "tanh": (mp.tanh, (-710, 710)),
    "asinh": (mp.asinh, ALL),
    "acosh": (mp.acosh, (1, inf)),
    "atanh": (mp.atanh, UNIT),
    "exp": (mp.exp, (-710, 710)),
    "exp2": (lambda x: 2**x, (-710, 710)),
    "exp10": (lambda x: 10**x, (-300, 300)),
    "expm1": (mp.expm1, (-710, 710)),
    "log": (mp.log, POSITIVE),
    "log2": (lambda x: mp.log(x, 2), POSITIVE),
    "log10": (mp.log10, POSITIVE),
    "log1p": (mp.log1p, (-1, inf)),
    "cbrt": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), ALL),
    "rsqrt": (lambda x: 1 / mp.sqrt(x), POSITIVE),
    "erf": (mp.erf, (-30, 30)),
    "erfc": (mp.erfc, (-30, 30)),
    "tgamma": (mp.gamma, (-171, 171)),
}
BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "atan2": mp.atan2,
    "atan2pi": lambda y, x: mp.atan2(y, x) / mp.pi,
    "hypot": mp.hypot,
    "pow": mp.power,
    "powr": mp.power,
    "pown": mp.power,
    "rootn": lambda x, n: mp.sign(x) * abs(x) ** (1 / n),
    "fmod": lambda x, y: x - int(x / y) * y,
    "remainder": lambda x, y: x - mp.nint(x / y) * y,
}


def write(name: str, function: Callable[..., Any], *operands: float) -> None:
    exact = function(*map(mp.mpf, operands))
    if abs(exact) < 1.79e308:
        # A fraction rounds once, also where the result is subnormal.
        rounded = float(abs(Fraction(int(exact.man))) * Fraction(2) ** int(exact.exp))
        print(name, *operands, -rounded if exact < 0 else rounded)


def main() -> None:
    rng = random.Random(1)
    for name, (function, (low, high)) in UNARY.items():
        points = [sign * x for x in EXTREMES for sign in (1, -1)]
        points += [rng.uniform(max(low, -8), min(high, 8)) for _ in range(8)]
        for x in points:
            if low < x < high:
                write(name, function, x)
    for name, binary in BINARY.items():
        for _ in range(12):
            x, y = rng.uniform(-9, 9) * 10.0 ** rng.choice([0, 0, -30, 30]), rng.uniform(-9, 9)
            if name in ("pown", "rootn"):
                y = rng.choice([-7, -3, 1, 3, 5])
            write(name, binary, abs(x) if name in ("pow", "powr") else x, y)


if __name__ == "__main__":
    main()
