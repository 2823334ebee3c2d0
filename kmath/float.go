package kmath

import "math"

// Float is either floating-point type.
type Float interface{ ~float32 | ~float64 }

// Abs returns the absolute value of x.
func Abs[T Float](x T) T { return T(math.Abs(float64(x))) }

// Sqrt returns the square root of x.
func Sqrt[T Float](x T) T { return T(math.Sqrt(float64(x))) }

// Cbrt returns the cube root of x.
func Cbrt[T Float](x T) T { return T(math.Cbrt(float64(x))) }

// Exp returns e to the power x.
func Exp[T Float](x T) T {
	if x > nearOverflow {
		return T(math.Exp(float64(x)-1) * math.E)
	}
	return T(math.Exp(float64(x)))
}

// Beyond nearOverflow, Exp, Sinh and Cosh of package math overflow before their results do.
const nearOverflow = 709

// halfExp returns half of e to the power |x|.
func halfExp(x float64) float64 {
	root := math.Exp(math.Abs(x) / 2)
	return root / 2 * root
}

// Exp2 returns 2 to the power x.
func Exp2[T Float](x T) T { return T(math.Exp2(float64(x))) }

// Expm1 returns Exp(x) - 1, accurately when x is near 0.
func Expm1[T Float](x T) T { return T(math.Expm1(float64(x))) }

// Log returns the natural logarithm of x.
func Log[T Float](x T) T {
	if wide := float64(x); wide < 0x1p-1022 {
		return T(math.Log(wide*0x1p54) - 54*math.Ln2) // on amd64, math.Log is wrong for denormal numbers
	}
	return T(math.Log(float64(x)))
}

// Log2 returns the base-2 logarithm of x.
func Log2[T Float](x T) T { return T(math.Log2(float64(x))) }

// Log10 returns the base-10 logarithm of x.
func Log10[T Float](x T) T { return T(Log(float64(x)) * (1 / math.Ln10)) }

// Log1p returns Log(1 + x), accurately when x is near 0.
func Log1p[T Float](x T) T { return T(math.Log1p(float64(x))) }

// Sin returns the sine of x radians.
func Sin[T Float](x T) T { return T(math.Sin(float64(x))) }

// Cos returns the cosine of x radians.
func Cos[T Float](x T) T { return T(math.Cos(float64(x))) }

// Tan returns the tangent of x radians.
func Tan[T Float](x T) T { return T(math.Tan(float64(x))) }

// Asin returns the inverse sine of x.
func Asin[T Float](x T) T { return T(math.Asin(float64(x))) }

// Acos returns the inverse cosine of x.
func Acos[T Float](x T) T { return T(math.Acos(float64(x))) }

// Atan returns the inverse tangent of x.
func Atan[T Float](x T) T { return T(math.Atan(float64(x))) }

// Sinh returns the hyperbolic sine of x.
func Sinh[T Float](x T) T {
	if Abs(x) > nearOverflow {
		return Copysign(T(halfExp(float64(x))), x)
	}
	return T(math.Sinh(float64(x)))
}

// Cosh returns the hyperbolic cosine of x.
func Cosh[T Float](x T) T {
	if Abs(x) > nearOverflow {
		return T(halfExp(float64(x)))
	}
	return T(math.Cosh(float64(x)))
}

// Tanh returns the hyperbolic tangent of x.
func Tanh[T Float](x T) T { return T(math.Tanh(float64(x))) }

// Asinh returns the inverse hyperbolic sine of x.
func Asinh[T Float](x T) T { return T(math.Asinh(float64(x))) }

// Acosh returns the inverse hyperbolic cosine of x.
func Acosh[T Float](x T) T { return T(math.Acosh(float64(x))) }

// Atanh returns the inverse hyperbolic tangent of x.
func Atanh[T Float](x T) T { return T(math.Atanh(float64(x))) }

// Erf returns the error function of x.
func Erf[T Float](x T) T { return T(math.Erf(float64(x))) }

// Erfc returns 1 - Erf(x), accurately when x is large.
func Erfc[T Float](x T) T { return T(math.Erfc(float64(x))) }

// Gamma returns the gamma function of x.
func Gamma[T Float](x T) T { return T(math.Gamma(float64(x))) }

// Floor returns x rounded down to a whole number.
func Floor[T Float](x T) T { return T(math.Floor(float64(x))) }

// Ceil returns x rounded up to a whole number.
func Ceil[T Float](x T) T { return T(math.Ceil(float64(x))) }

// Trunc returns x without its fraction.
func Trunc[T Float](x T) T { return T(math.Trunc(float64(x))) }

// Round returns the whole number nearest to x, with halves rounded away from zero.
func Round[T Float](x T) T { return T(math.Round(float64(x))) }

// RoundToEven returns the whole number nearest to x, with halves rounded to even.
func RoundToEven[T Float](x T) T { return T(math.RoundToEven(float64(x))) }

// Pow returns x to the power y.
func Pow[T Float](x, y T) T {
	if wide := float64(x); 0 < wide && wide < 0x1p-1022 {
		return T(math.Pow(wide*0x1p64, float64(y)) * math.Exp2(-64*float64(y))) // math.Pow calls math.Log
	}
	return T(math.Pow(float64(x), float64(y)))
}

// Atan2 returns the angle of the point (x, y).
func Atan2[T Float](y, x T) T { return T(math.Atan2(float64(y), float64(x))) }

// Hypot returns the length of (x, y), without needless overflow.
func Hypot[T Float](x, y T) T { return T(math.Hypot(float64(x), float64(y))) }

// Mod returns the remainder of x/y, with the sign of x.
func Mod[T Float](x, y T) T { return T(math.Mod(float64(x), float64(y))) }

// Copysign returns the magnitude of x with the given sign.
func Copysign[T Float](x, sign T) T { return T(math.Copysign(float64(x), float64(sign))) }

// Sincos returns the sine and the cosine of x radians.
func Sincos[T Float](x T) (sin, cos T) {
	s, c := math.Sincos(float64(x))
	return T(s), T(c)
}

// SincosPi returns the sine and the cosine of πx. On a GPU it is faster than
// [Sincos], because its argument is easy to reduce. As in IEEE 754, a sine of zero
// has the sign of x, and a cosine of zero is positive.
func SincosPi[T Float](x T) (sin, cos T) {
	turn := math.Mod(float64(x), 2)
	quarters := math.Round(2 * turn)
	s, c := math.Sincos(math.Pi * (turn - quarters/2))
	switch int(quarters) & 3 {
	case 1:
		s, c = c, -s
	case 2:
		s, c = -s, -c
	case 3:
		s, c = -c, s
	}
	if s == 0 {
		s = math.Copysign(0, float64(x))
	}
	if c == 0 {
		c = 0 // and not -0
	}
	return T(s), T(c)
}

// Rsqrt returns 1/Sqrt(x). On a GPU it is one instruction.
func Rsqrt[T Float](x T) T { return T(1 / math.Sqrt(float64(x))) }

// FMA returns x*y + z with one rounding. A device fuses the two operations only
// here and in [MulAdd].
func FMA[T Float](x, y, z T) T {
	if tiny := math.SmallestNonzeroFloat64; T(tiny) != 0 {
		return T(math.FMA(float64(x), float64(y), float64(z)))
	}
	// The product is exact in float64. Rounding the sum to an odd last bit
	// keeps the second rounding, to float32, from making a tie of it.
	product := float64(x) * float64(y)
	sum := product + float64(z)
	part := sum - product
	lost := (product - (sum - part)) + (float64(z) - part)
	if (lost < 0 || lost > 0) && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return T(sum)
}

// MulAdd returns x*y + z, fused where that is faster. Unlike [FMA] it is cheap
// everywhere, and its last bit can differ between devices.
func MulAdd[T Float](x, y, z T) T { return x*y + z }

// Ldexp returns frac times 2 to the power exp.
func Ldexp[T Float](frac T, exp int) T { return T(math.Ldexp(float64(frac), exp)) }

// Frexp splits x into a fraction of magnitude in [½, 1) and a power of two.
func Frexp[T Float](x T) (frac T, exp int) {
	f, e := math.Frexp(float64(x))
	return T(f), e
}

// Inf returns positive infinity if sign >= 0, and negative infinity otherwise.
func Inf[T Float](sign int) T { return T(math.Inf(sign)) }

// NaN returns a value that is not a number.
func NaN[T Float]() T { return T(math.NaN()) }

// IsInf reports whether x is positive infinity (sign > 0), negative infinity
// (sign < 0) or either (sign == 0).
func IsInf[T Float](x T, sign int) bool { return math.IsInf(float64(x), sign) }

// IsNaN reports whether x is not a number.
func IsNaN[T Float](x T) bool { return math.IsNaN(float64(x)) }

// Signbit reports whether x is negative or negative zero.
func Signbit[T Float](x T) bool { return math.Signbit(float64(x)) }
