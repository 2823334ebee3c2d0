"""The right answer of each element-wise function, under Clove's name for it.

NumPy gives it wherever NumPy has the function and defines the result; mpmath gives
the rest. docs/accuracy.md lists each departure from NumPy that is made here. A masked
element is one whose value is not checked.
"""

import cmath
import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import mpmath
import numpy as np
from inputs import TYPES, Array, Operand

type Function = Callable[..., Any]

mpmath.mp.prec = 200


def real_function(f: Callable[[float], Any]) -> Function:
    """Makes a ufunc of a function of one float, with the result types of cbrt."""

    def ufunc(x: Array) -> Array:
        dtype = np.cbrt(x).dtype
        return np.array([float(f(float(v))) for v in x.astype(dtype)]).astype(dtype)

    return ufunc


def in_half_turns(f: Function) -> Function:
    return lambda *args: np.divide(f(*(np.asarray(a, f(*args).dtype) for a in args), dtype=float), np.pi).astype(
        f(*args).dtype
    )


def sinpi(x: float) -> float:
    return (float(mpmath.sinpi(x)) or math.copysign(0, x)) if math.isfinite(x) else math.nan


def cospi(x: float) -> float:
    return float(mpmath.cospi(x)) if math.isfinite(x) else math.nan


def tanpi(x: float) -> Any:
    s, c = sinpi(x), cospi(x)
    return mpmath.sinpi(x) / mpmath.cospi(x) if abs(s * c) > 0 else np.divide(s, c)


def gamma(x: float) -> Any:
    if x == 0:
        return math.copysign(math.inf, x)
    if math.isnan(x) or (x < 0 and x == np.floor(x)):
        return math.nan
    return mpmath.gamma(min(x, 200))


def gammaln(x: float) -> Any:
    if not math.isfinite(x):
        return abs(x)
    return math.inf if x <= 0 and x == np.floor(x) else mpmath.loggamma(x).real


def logb(x: float) -> float:
    return -math.inf if x == 0 else math.frexp(x)[1] - 1 if math.isfinite(x) else abs(x)


def round_away(x: float) -> float:
    return math.copysign(mpmath.floor(mpmath.mpf(abs(x)) + 0.5), x) if math.isfinite(x) else x


def saturated(x: Array, dtype: np.dtype[Any]) -> Array:
    """Is astype, with the values that Clove defines where C, and so NumPy, does not."""
    result = x.astype(dtype)
    if x.dtype.kind in "fc" and dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        for i, v in enumerate(x.real.tolist()):
            if not low <= v <= high:
                result[i] = low if v < low else high if v > high else 0
    return result


def elements(result: Array, args: tuple[Operand, ...]) -> list[tuple[complex, ...]]:
    """Returns, for each element of a result, its operands as the loop saw them."""
    columns = [np.broadcast_to(np.asarray(a).astype(result.dtype), result.shape).ravel().tolist() for a in args]
    return list(zip(*columns, strict=True))


def extended(f: Function) -> Function:
    """Computes with the x87's 80-bit floats, in which no intermediate value overflows."""
    return lambda *operands: f(*map(np.clongdouble, operands))


def symmetric(f: Function) -> Function:
    """Computes with mpmath, which has no negative zero, in the upper half-plane."""

    def exact(z: complex) -> complex | None:
        if not cmath.isfinite(z) or z == 0:
            return None
        w = complex(f(mpmath.mpc(z.real, abs(z.imag))))
        return w.conjugate() if math.copysign(1, z.imag) < 0 else w

    return exact


def corrected(f: Function, exact: Function, kind: str = "c") -> Function:
    """Replaces results that NumPy loses to overflow or cancellation on the way."""

    def ufunc(*args: Operand) -> Array:
        result: Array = f(*args)
        if result.dtype.kind != kind:
            return result
        info = np.finfo(result.dtype)
        for i, operands in enumerate(elements(result, args)):
            if (right := exact(*operands)) is not None:
                want, got = result.dtype.type(right), result.flat[i]
                size = max(abs(want.real), abs(want.imag), info.tiny)
                if want != got and not (np.isfinite(want) and abs(want - got) <= 2 * info.eps * size):
                    result.flat[i] = want
        return result

    return ufunc


def circular(name: str) -> Function:
    """Corrects the C library, which is 8 ULP off at the float closest to a multiple of pi/2."""
    return corrected(getattr(np, name), lambda x: float(getattr(mpmath, name)(x)) if math.isfinite(x) else None, "f")


def well_conditioned(f: Function, exponent: Function) -> Function:
    """Masks complex results exp(w) with so large a w that its rounding decides them."""

    def ufunc(*args: Operand) -> Array:
        result: Array = f(*args)
        if result.dtype.kind != "c":
            return result
        tamed = [np.nan_to_num(operands, nan=2, posinf=2, neginf=2) for operands in elements(result, args)]
        mask = [operands[0] != 0 and abs(exponent(*operands)) > 32 for operands in tamed]
        return np.ma.array(result, mask=mask)

    return ufunc


def log_of_power(a: complex, b: complex) -> Any:
    return np.clongdouble(b) * np.log(np.clongdouble(a))


def power(a: Operand, b: Operand) -> Any:
    """Is the operator, which has fast paths, with the function's type for bool ** 2."""
    result = np.power(a, b)
    return (a**b).astype(result.dtype)  # type: ignore[union-attr]


divide = corrected(np.divide, extended(np.divide))


def sinc(x: Array) -> Any:
    angle = np.pi * x
    return np.where(angle == 0, 1, divide(np.sin(angle), angle)) if x.dtype.kind == "c" else np.sinc(x)


def clip(x: Array, low: Operand, high: Operand) -> Any:
    """Follows NumPy's documentation, where its complex loop overlooks an imaginary NaN."""
    result = np.clip(x, low, high)
    return np.minimum(np.maximum(x, low, dtype=result.dtype), high) if result.dtype.kind == "c" else result


def reciprocal(x: Array) -> Array:
    result: Array = np.reciprocal(x)
    if result.dtype.kind in "iu":
        result[x == 0] = 0  # NumPy casts an infinity
    return result


def rounded(decimals: int) -> Function:
    def ufunc(x: Array) -> Array:
        result: Array = np.round(x, decimals)
        return (
            saturated(np.round(x.astype(float), decimals), x.dtype) if x.dtype.kind in "iu" and decimals < 0 else result
        )

    return ufunc


def named(names: str, renamed: dict[str, Function]) -> dict[str, Function]:
    return {name: getattr(np, name.lower()) for name in names.split()} | renamed


UNARY = named(
    """Positive Abs FAbs Square Invert IsNaN IsInf IsFinite Real Imag Conj Angle Sqrt Cbrt Exp Log Log2 Log10
    ArcSin ArcCos ArcTan Sinh Cosh Tanh ArcSinh ArcCosh ArcTanh Deg2Rad Rad2Deg Floor Ceil Trunc
    Rint SignBit Spacing""",
    {
        "Sin": circular("sin"),
        "Cos": circular("cos"),
        "Tan": circular("tan"),
        "Neg": np.negative,
        "BitwiseCount": np.bitwise_count,
        "LogicalNot": np.logical_not,
        "NaNToNum": np.nan_to_num,
        "NaNToNum(1,2,-3)": lambda x: np.nan_to_num(x, nan=1, posinf=2, neginf=-3),
        "Sign": corrected(np.sign, extended(np.sign)),
        "Reciprocal": corrected(reciprocal, extended(np.reciprocal)),
        "Exp2": well_conditioned(np.exp2, lambda z: np.clongdouble(z) * math.log(2)),
        "Expm1": corrected(
            np.expm1, symmetric(lambda z: mpmath.expm1(mpmath.mpc(max(min(z.real, 1e4), -1e4), z.imag)))
        ),
        "Log1p": corrected(np.log1p, symmetric(mpmath.log1p)),
        "Sinc": well_conditioned(sinc, lambda z: np.clongdouble(z) * math.pi),
        "Round(0)": rounded(0),
        "Round(2)": rounded(2),
        "Round(-1)": rounded(-1),
        "Modf.fraction": lambda x: np.modf(x)[0],
        "Modf.whole": lambda x: np.modf(x)[1],
        "Frexp.mantissa": lambda x: np.frexp(x)[0],
        "Frexp.exponent": lambda x: np.frexp(x)[1],
        "RoundAway": real_function(round_away),
        "LogB": real_function(logb),
        "ILogB": lambda x: saturated(np.nan_to_num(real_function(logb)(x).astype(float), nan=1e10), np.dtype("i4")),
        "Exp10": real_function(lambda x: mpmath.power(10, np.clip(x, -400, 400))),
        "Erf": real_function(lambda x: mpmath.erf(x) if abs(x) > 0 else x),
        "Erfc": real_function(lambda x: x if math.isnan(x) else mpmath.erfc(np.clip(x, -30, 30))),
        "Gamma": real_function(gamma),
        "GammaLn": real_function(gammaln),
        "SinPi": real_function(sinpi),
        "CosPi": real_function(cospi),
        "TanPi": real_function(tanpi),
        "ArcSinPi": in_half_turns(np.arcsin),
        "ArcCosPi": in_half_turns(np.arccos),
        "ArcTanPi": in_half_turns(np.arctan),
    },
) | {f"AsType({t})": functools.partial(saturated, dtype=t) for t in TYPES}


def make_complex(re: Operand, im: Operand) -> Array:
    part = np.hypot(re, im)
    z = np.empty(part.shape, np.promote_types(part.dtype, np.complex64))
    z.real, z.imag = np.asarray(re, part.dtype), np.asarray(im, part.dtype)
    return z


def alternate(a: Operand, b: Operand) -> Array:
    shape = np.broadcast_shapes(np.shape(a), np.shape(b))
    return np.array([i % 3 == 0 for i in range(math.prod(shape))]).reshape(shape)


BINARY = named(
    """Add Mod FMod GCD LCM Equal Less Greater Minimum Maximum FMin FMax IsClose Hypot LogAddExp LogAddExp2
    ArcTan2 Ldexp CopySign NextAfter Heaviside""",
    {
        "Sub": np.subtract,
        "Mul": np.multiply,
        "Div": divide,
        "FloorDiv": np.floor_divide,
        "Pow": well_conditioned(power, log_of_power),
        "FloatPower": well_conditioned(np.float_power, log_of_power),
        "BitwiseAnd": np.bitwise_and,
        "BitwiseOr": np.bitwise_or,
        "BitwiseXor": np.bitwise_xor,
        "LeftShift": np.left_shift,
        "RightShift": np.right_shift,
        "LogicalAnd": np.logical_and,
        "LogicalOr": np.logical_or,
        "LogicalXor": np.logical_xor,
        "NotEqual": np.not_equal,
        "LessEqual": np.less_equal,
        "GreaterEqual": np.greater_equal,
        "IsClose(0.3,0.7,true)": lambda a, b: np.isclose(a, b, rtol=0.3, atol=0.7, equal_nan=True),
        "ArcTan2Pi": in_half_turns(np.arctan2),
        "Complex": make_complex,
    },
)

# What Python does with two of its own numbers.
OPERATORS: dict[str, Function] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": operator.pow,
    "BitwiseAnd": operator.and_,
    "BitwiseOr": operator.or_,
    "BitwiseXor": operator.xor,
    "LeftShift": operator.lshift,
    "RightShift": operator.rshift,
    "Equal": operator.eq,
    "NotEqual": operator.ne,
}
