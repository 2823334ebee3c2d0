"""Python's grammar and numbers, and the names of the element-wise functions."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from answers import Array, Case, Group, cases

EXACT = """
0   00   1_000   0xFF   0Xf_e   0o17   0b101   1.   .5   1.5e3   1E-3   1_0.0_1e1_0   01.5   1e999
2j   1.5e1J   00j   -0.0   -2j   True   pi   e   -inf   nan
euler_gamma   np.pi   9223372036854775807   9223372036854775808   -9223372036854775808
2**64 - 1   10**30 // 10**20   (1 << 70) >> 68   10**30 / 3   10**30 * 1.0   10**-5   2**0.5
1.1**10   (-2.0)**3   (-2)**-3   0**0   0.0**0   1j**2   (1 + 2j)**-2   inf**-1   0 / -5
1 + 2 * 3   (1 + 2) * 3   2**3**2   -2**2   2**-1   2**-2**2   (-2)**2   - - 1   -~5   ~-5
+True   7 - 2 - 1   8 / 4 / 2   7 // 2 * 2   7 % 4 % 2   2 * 3 % 4   2**3 * 2   2 * 3**2
1 << 2 + 1   1 | 2 ^ 3 & 4   6 & 3 << 1   1 | 2 == 3   1 < 2 < 3   3 > 2 > 2   1 == 1.0 != 2
not 1 == 2   not 0 and 0   1 or 0 and 0   0 or 2.5   3 and 4   0 and 1 / 0   not not [1]
1 if 0 else 2 if 1 else 3   1 + 1 if 2 > 1 else 1 / 0   nan == nan   nan != nan   nan < 1
(1 + 2j).real   (1 + 2j).imag   (3).real   (2.5).imag   real(1j)   imag(3)
[1, 2] * 2   2 * (1,)   [1] * -1   [1] + [2.5]   (1, 2)[-1]   [1, 2, 3, 4][::-2]   ()   [[1], [2],]
(1, 2, 3)[1:]   (1, 2, 3)[-9:2]   (1, 2, 3)[9::-1]   (1, 2, 3)[5:]   (1, 2, 3)[-9::-1]   1, 2
x * 0.5   0.5 * i   x * 1j   i + True   i * pi   x * pi   x * sqrt(2)   x * 2**0.5   x * float32(2)
x + float64(1)   i + int64(1)   i + add(1, 2)   i + abs(-1)   x * float(sum(i))   i + int(2.9)
i + len(x)   x * 10**30   i < 10**30   i / 10**30   i == 300   i + [1, 2, 3]   (1, 2, 3) * x
i.astype(uint64) + (2**64 - 1)   -i**2   ~i   +x   i // 2   i % -2   i << 1   i >> 1   i & 6 | 1
i ^ 1   (x > 0) & (x < 2)   ~(x > 0)   x >= 0.5   x <= 0.5   x != 0.5   0 < x[0] < 1
x[0] > 0 and 5   not any(x > 9)   x if max(x) > 1 else -x   x.size   x.ndim   x.shape   x.nbytes
x.itemsize   len((1, 2))   shape([[1, 2]])   ndim(1)   size(x, 0)   x[1].item()   bool(x[0])
complex(1, 2)   complex(i[0])   int(-2.9)   int(x[2])   float(3)   bool_(2)   complex64(1 + 1j)
float16(0.1)   float32(10**30)   uint8(x[2])   int8(-2.9)   uint64(2**64 - 1)   float32([1, 2])
x.astype(int)   x.astype('f8')   x.astype('<i2')   x.astype(i.dtype)   x.astype(dtype=half)
i.sum()   i.max(axis=0)   x.argmin()   x.clip(0, 1)   x.round()   x.conj()   x.dot(i)   x.copy()
np.sum(i)   np.linalg.norm([3, 4])   linalg.norm([3, 4], 1)   sum(a=i, keepdims=True,)
divide(1, 0)   add(1, 2.5)   add(i, i, dtype=int64)   sqrt([4, 9])   power(2, 3)   negative(1)
where(x > 0, 1, 0)   where(x > 0, x, 0)   where(i, 1.5, i)   where(True, 1, 2)
clip(i, 0, 2)   clip(i, None, 2)   clip(i, 0, None)   clip(i, min=-999)   clip(i, max=999)
clip(x, min=0)   clip(i, min=0.5)   clip(i, max=0.5)   x.clip(max=1)   clip(i, [0, 1, 2], 2)
clip(array([nan, 1]), max=0)   clip(array([nan, 1]), min=2)   clip(x)   around(i * 11, -1)
nan_to_num([nan, inf, -inf])   nan_to_num([nan, inf, -inf], nan=1, posinf=2, neginf=3)
isclose(x, x + 0.01)   isclose(x, x + 0.01, atol=0.1)   isclose(nan, nan, equal_nan=True)
isclose(x, x * 1.01, 0.1)   allclose(x, x)   divmod(i, 2)   modf(x)   frexp(x)   ldexp(x, i)
a = 2; b = a * 3; a + b   pi = 3; pi   x = x + 1; x = x * 2; x   a, b = 1, 2; a, b = b, a; a - b
(a, b), c = i[:2], 5; a + b + c   m, p = frexp(x); ldexp(m, p)   n = 1; n += 1; n **= 3; n
x *= 2; x   x += i; x   i //= 2; i   s = sum(i); s /= 2; s   f = sqrt; f(4);   min(x), max(i)
σ = 2; σ * x   x # a comment
"""

LAYOUT = ["a = 1\nb = 2\n\na + b\n", "(1 +\n 2)", "1 + \\\n 2", "a = 1 # one\r\na\r\n"]

CLOSE = "(-8)**(1 / 3)   2**1j   1.5**2.5   angle(1j, deg=True)   angle(x)   round(x / 3, 2)"

REFUSED = """
1 +   * 2   (1   1)   [1   x[]   x[1:2:3:4]   1 2   01   1__0   1_   0x   0b2   1e   2x   1..2
x.   x.1   'a   sum(axis=0, x)   1 if 2   a = ; 1   1 = 2; 1   1 + not 2   $x   x && x   !x   (,)
1 / 0   1 // 0   1 % 0   1.0 / 0   1j / 0   0**-1   0.0**-1   1 << -1   1.5 & 1   ~1.5   1j < 2
1j // 2   1 @ 2   2.0**9999   10**400 * 1.0   2**64   int(nan)   float(1j)   int(x)   len(1)
i + 300   i + 10**30   i**-1   x ^ 2   x > 0 & x < 2   0 < x < 1   x and 1   not x   1 if x else 2
[1] - [1]   [1] / 2   [1] * 1.5   -[1]   [1] + (2,)   [1][1]   (1, 2)[0.0]   None + 1   x + None
x + [1, 2]   y   x.tee   x.sqrt()   np.nothing   x(1)   2(3)   sin[0]   pi[0]   sin   float32
sin()   sin(x, y=1)   sum(x, 0, axis=0)   where(x, 1)   a, b = x; a   a, b = 1; a   pi[0] = 1; pi
"""

UNARY = """
negative positive abs absolute fabs sign square reciprocal sqrt cbrt exp exp2 expm1 log log2
log10 log1p sin cos tan arcsin asin arccos acos arctan atan sinh cosh tanh arcsinh asinh
arccosh acosh arctanh atanh sinc deg2rad radians rad2deg degrees floor ceil trunc fix rint
signbit spacing conj conjugate isnan isinf isfinite isposinf isneginf logical_not
"""
BINARY = """
add subtract multiply divide true_divide floor_divide remainder mod power pow fmod float_power
equal not_equal less less_equal greater greater_equal minimum maximum fmin fmax hypot logaddexp
logaddexp2 arctan2 atan2 copysign nextafter heaviside logical_and logical_or logical_xor
"""
INTEGER_UNARY = "invert bitwise_not bitwise_invert bitwise_count"
INTEGER_BINARY = """
gcd lcm bitwise_and bitwise_or bitwise_xor left_shift bitwise_left_shift right_shift
bitwise_right_shift
"""


def names() -> Iterator[Case]:
    """Each name reaches the right function, with its operands in order."""
    for listed, operands in [
        (UNARY, "u"),
        (BINARY, "u, v"),
        (INTEGER_UNARY, "i"),
        (INTEGER_BINARY, "i, array([6, 2, 3])"),
    ]:
        for name in listed.split():
            yield Case(f"{name}({operands})", "abs(result)")


def numbers() -> Iterator[Case]:
    """Python's own arithmetic, which differs from NumPy's."""
    values = ["True", "0", "-7", "2", "0.0", "-7.5", "2.0", "inf", "(1 - 2j)"]
    for a, op, b in product(
        values, ["+", "-", "*", "/", "//", "%", "&", "|", "^", "<<", ">>", "<", ">=", "=="], values
    ):
        yield Case(f"({a}) {op} ({b})", outcome="either")


def groups() -> Iterator[Group]:
    inputs: dict[str, Array] = {
        "x": np.array([0.5, -1.25, 3], np.float32),
        "i": np.array([3, -4, 0], np.int8),
        "u": np.array([0.3, -0.7, 2.5, 0, np.nan, -np.inf, 4]),
        "v": np.array([1.5, 2, -0.75, 0.25, 1, 3, 4]),
    }
    grammar = [
        *cases(EXACT),
        *map(Case, LAYOUT),
        *cases(CLOSE, "abs(result)"),
        *cases(REFUSED, outcome="refusal"),
    ]
    yield Group("grammar", inputs, grammar)
    yield Group("numbers", {}, list(numbers()))
    yield Group("names", inputs, list(names()))
