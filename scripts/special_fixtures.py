"""Writes special/testdata, the expected values of package special. Needs mpmath and SciPy.

Each file is a gzipped JSON list of rows of numbers, written as strings so that they can be NaN or
infinite: the order, the argument's two parts, and for each result its two parts and the size
against which its error is measured.

The whole run takes about seven minutes. Give the names of files, such as j0, to write only those.
"""

import cmath
import gzip
import itertools
import json
import math
import random
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import mpmath as mp
from scipy import special

mp.mp.dps = 30
FOLDER = Path(__file__).parent.parent / "special" / "testdata"
LIMITS = {"maxterms": 10**6, "maxprec": 10**5}
EXTREMES = [1e-300, 1e-100, 1e-20, 1e-9, 1e7, 1e10, 1e15, 1e100, 1e300]

Point = tuple[float, complex]
Result = tuple[mp.mpc, mp.mpf]  # a value, and the size against which its error is measured


def geometric(low: float, high: float, count: int) -> list[float]:
    return [low * (high / low) ** (i / (count - 1)) for i in range(count)]


def circle(radius: float, count: int) -> list[complex]:
    """Points at every angle, on the axes, and just on either side of the cut."""
    turned = [cmath.rect(radius, math.pi * (2 * (i + 0.5) / count - 1)) for i in range(count)]
    near_cut = [complex(-radius, side * radius * 1e-14) for side in (-1, 1)]
    return [*turned, *near_cut, complex(radius), complex(-radius), complex(0, radius), complex(0, -radius)]


def relative(value: mp.mpc) -> Result:
    return value, abs(value)


def off_zeros(value: mp.mpc, partner: mp.mpc) -> Result:
    """Near a zero, measures against a tenth of the function that is a quarter wave away."""
    return value, max(abs(value), abs(partner) / 10)


def bessel_j(v: float, z: complex) -> list[Result]:
    j = mp.besselj(v, z if z.imag or z.real < 0 else z.real, **LIMITS)
    if abs(z.real) <= abs(v) or abs(z.imag) > 1:
        return [relative(j)]
    return [off_zeros(j, mp.besselj(mp.mpf(v) + 1, z, **LIMITS))]


def bessel_y(n: float, z: complex) -> list[Result]:
    y = mp.bessely(n, z.real, **LIMITS)
    return [off_zeros(y, mp.besselj(n, z.real, **LIMITS))]


def hankel(kind: int, v: float, z: complex) -> Result:
    # J ± iY cancels by exp(2|Im z|) where the function decays.
    with mp.workdps(30 + int(abs(z.imag))):
        return relative((mp.hankel1 if kind == 1 else mp.hankel2)(v, z))


def hankels(v: float, z: complex) -> list[Result]:
    return [hankel(1, v, z), hankel(2, v, z)]


def airy(_: float, z: complex) -> list[Result]:
    with mp.workdps(60):
        ai, aip, bi, bip = (f(z, derivative=d) for f in (mp.airyai, mp.airybi) for d in (0, 1))
        wave = mp.sqrt(max(abs(z), 1))
        return [
            off_zeros(ai, aip / wave),
            off_zeros(aip, ai * wave),
            off_zeros(bi, bip / wave),
            off_zeros(bip, bi * wave),
        ]


def save(name: str, rows: Iterable[Sequence[float]]) -> None:
    text = json.dumps([[repr(float(x)) for x in row] for row in rows], separators=(",", ":"))
    (FOLDER / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def tabulate(name: str, f: Callable[[float, complex], list[Result]], points: Iterable[Point]) -> None:
    if sys.argv[1:] and name not in sys.argv[1:]:
        return
    rows = []
    for v, z in points:
        row = [v, z.real, z.imag]
        for value, size in f(v, z):
            row += [float(value.real), float(value.imag), float(f"{float(size):.3g}")]
        rows.append(row)
    save(name, rows)


def turning(orders: Iterable[float]) -> list[Point]:
    """Arguments on both sides of the turning point x = order, where the methods change."""
    return [(v, v + d * v ** (1 / 3)) for v in orders for d in (-25, -11, -9, -3, 0, 2, 9, 11, 25) if v ** (2 / 3) > -d]


def accuracy() -> None:
    draw = random.Random(1)
    line = geometric(1e-5, 1e5, 51)
    dense = [*line, *EXTREMES, *(draw.uniform(0, 30) for _ in range(200)), 4.0, math.nextafter(4, 5)]
    for n in (0, 1):
        tabulate(f"j{n}", bessel_j, [(n, x) for x in dense + [-x for x in line]])
        tabulate(f"y{n}", bessel_y, [(n, x) for x in dense])
    whole: list[Point] = [(n, x) for n in range(30) for x in [*line, *(draw.uniform(0, 45) for _ in range(12))]]
    whole += itertools.product((2, 29, -1, -4, -7), EXTREMES + [0.5, 20])
    high = [
        *itertools.product((64, 100, 256, 257, -301), (1e-3, 1, 30, 150, 1e3, 1e6, 1e15)),
        *turning((100, 256, 257)),
    ]
    tabulate("jn", bessel_j, whole + [(n, -x) for n in (2, 3, -2, -3) for x in (0.5, 20)])
    tabulate("yn", bessel_y, whole)
    tabulate("jn_high", bessel_j, high + turning((499, 500, 2000)) + [(301, -400)])
    tabulate("yn_high", bessel_y, high + turning((499, 500, 2000)))

    orders = [0, 1e-10, 0.25, 0.5, 1, 1.5, 2.999999, 7.3, 20, 41.6, 63.9, 64, 80.5, 100]
    radii = [1e-5, 0.02, 1, 2, 2.01, 9, 29, 31, 55, 100]
    scattered = [
        (draw.uniform(0, 100), cmath.rect(draw.uniform(0, 100), draw.uniform(-math.pi, math.pi))) for _ in range(700)
    ]
    tabulate("jv_complex", bessel_j, [(v, z) for v in orders for r in radii for z in circle(r, 8)] + scattered)
    negative = [-0.3, -0.5, -1, -2.5, -6, -17.000001, -70.2]
    tabulate("jv", bessel_j, itertools.product(orders + negative, radii + EXTREMES + [3, 75, 130, 1e3]))
    wide = [(v, z) for v in negative for r in (0.02, 1.5, 9, 40) for z in circle(r, 4)]
    wide += [(v, z) for v in (0, 0.3, 1, 2.7) for r in (1e-300, 1e-100, 1e-20, 600) for z in circle(r, 4)]
    wide += [
        (v, complex(s * x, 3 * t)) for v in (0, 2.7, 90) for x in (1e4, 1e10, 1e200) for s in (1, -1) for t in (1, -1)
    ]
    turns = [(v, v + d * v ** (1 / 3)) for v in (150.3, 700.5) for r in (4, 9, 12) for d in circle(r, 8)]
    tabulate("jv_wide", bessel_j, wide + turns)
    tabulate("hankel_wide", hankels, [(v, z) for v, z in wide + turns[::3] + scattered[:150] if abs(z) < 1e200])

    rings = [*geometric(1e-5, 1, 8), 1.5, 2, 2.001, 2.5, 3.3, 4.5, 6, 8, 11, 15, 21, 29.9, 30.5, 32, 50, 75, 100]
    for n in (0, 1):
        tabulate(f"hankel{n}", hankels, [(n, z) for r in rings for z in circle(r, 36)])

    xs = [0, 1e-300, 1.5, *geometric(1e-5, 100, 30), *(draw.uniform(0, 15) for _ in range(80))]
    tabulate("airy", airy, [(0, x) for x in xs + [-x for x in xs + geometric(200, 1e11, 20)] + [110, 1e5]])
    rays = [cmath.rect(r, k * math.pi / 3) for r in (1.6, 5, 14, 90) for k in (-2, -1, 1, 2)]
    plane = [z for r in (1e-5, 0.7, 1.5, 1.51, 2.2, 4, 8, 12.5, 13, 30, 100) for z in circle(r, 20)]
    tabulate("airy_complex", airy, [(0, z) for z in plane + rays])


def edges() -> None:
    """SciPy's answers on and beyond the edge of each domain."""
    inf, nan = math.inf, math.nan
    xs = [0.0, -0.0, -1.0, inf, -inf, nan]
    zs = [0j, complex(-2, 0.0), complex(-2, -0.0), complex(inf, 0), complex(0, inf), complex(1, nan)]
    orders = [0, 1, 2, 300, -1, -2, -3, -301, 0.5, -0.5, -1.5, inf, -inf, nan]

    def table(name: str, f: Callable[[float, complex], Sequence[complex]], points: Iterable[Point]) -> None:
        rows = []
        for v, z in points:
            results = [x for w in f(v, z) for x in (w.real, w.imag, abs(w))]
            rows.append([v, z.real, z.imag, *results])
        save(f"{name}_edges", rows)

    warnings.simplefilter("ignore")
    table("low", lambda _, x: [f(x) for f in (special.j0, special.j1, special.y0, special.y1)], [(0, x) for x in xs])
    table("jv", lambda v, x: [special.jv(v, x)], itertools.product(orders, xs))
    table("yn", lambda n, x: [special.yn(int(n), x)], itertools.product(orders[:8], xs))
    table("airy", lambda _, x: special.airy(x), [(0, x) for x in xs])
    # Airy's functions have no cut, but SciPy's are wrong at -2-0j. Adding 0j clears the sign.
    table("airy_complex", lambda _, z: special.airy(z + 0j), [(0, z) for z in zs])
    # SciPy reports an overflow as NaN, where Clove gives infinity, so the high orders stay out.
    low = [v for v in orders if abs(v) not in (300, 301)]
    table("jv_complex", lambda v, z: [special.jv(v, z)], itertools.product(low, zs))
    table("hankel", lambda v, z: [special.hankel1(v, z), special.hankel2(v, z)], itertools.product(low, zs))


if __name__ == "__main__":
    edges()
    accuracy()
