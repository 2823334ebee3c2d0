package outside

import (
	"math"
	"math/bits"
	"math/cmplx"

	"github.com/clove/clove/kmath"
)

func truth(b bool) float64 { return float64(count(b)) }

//clove:func
func allOfMath(x, y float64) [64]float64 {
	sin, cos := math.Sincos(x)
	whole, part := math.Modf(x)
	fraction, exponent := math.Frexp(x)
	lgamma, sign := math.Lgamma(x)
	return [...]float64{
		math.Abs(x), math.Sqrt(x), math.Cbrt(x), math.Exp(x), math.Exp2(x),
		math.Expm1(x), math.Log(x), math.Log2(x), math.Log10(x), math.Log1p(x),
		math.Sin(x), math.Cos(x), math.Tan(x), math.Asin(x), math.Acos(x),
		math.Atan(x), math.Sinh(x), math.Cosh(x), math.Tanh(x), math.Asinh(x),
		math.Acosh(x), math.Atanh(x), math.Erf(x), math.Erfc(x), math.Gamma(x),
		math.Floor(x), math.Ceil(x), math.Trunc(x), math.Round(x), math.RoundToEven(x),
		math.Logb(x), math.Erfinv(x), math.Erfcinv(x), math.Pow(x, y), math.Atan2(x, y),
		math.Hypot(x, y), math.Mod(x, y), math.Copysign(x, y), math.Remainder(x, y), math.Min(x, y),
		math.Max(x, y), math.Dim(x, y), min(x, y), max(x, y), math.FMA(x, y, 1),
		sin, cos, whole, part, fraction,
		float64(exponent), lgamma, float64(sign), math.Ldexp(x, 3), math.Pow10(int(math.Float64bits(x)>>48)%60 - 30),
		float64(math.Ilogb(x)), truth(math.IsNaN(x)), truth(math.IsInf(x, -1)), truth(math.Signbit(x) && x == x), math.Inf(-1),
		math.NaN(), math.Float64frombits(math.Float64bits(x) ^ 1<<63), math.Nextafter(1, x), float64(math.Nextafter32(1, float32(x))),
	}
}

//clove:func
func allOfKmath(x, y float32) [53]float32 {
	sin, cos := kmath.Sincos(x)
	sinPi, cosPi := kmath.SincosPi(x)
	fraction, exponent := kmath.Frexp(x)
	return [...]float32{
		kmath.Abs(x), kmath.Sqrt(x), kmath.Cbrt(x), kmath.Exp(x), kmath.Exp2(x),
		kmath.Expm1(x), kmath.Log(x), kmath.Log2(x), kmath.Log10(x), kmath.Log1p(x),
		kmath.Sin(x), kmath.Cos(x), kmath.Tan(x), kmath.Asin(x), kmath.Acos(x),
		kmath.Atan(x), kmath.Sinh(x), kmath.Cosh(x), kmath.Tanh(x), kmath.Asinh(x),
		kmath.Acosh(x), kmath.Atanh(x), kmath.Erf(x), kmath.Erfc(x), kmath.Gamma(x),
		kmath.Floor(x), kmath.Ceil(x), kmath.Trunc(x), kmath.Round(x), kmath.RoundToEven(x),
		kmath.Rsqrt(x), kmath.Pow(x, y), kmath.Atan2(x, y), kmath.Hypot(x, y), kmath.Mod(x, y),
		kmath.Copysign(x, y), min(x, y), max(x, y), sin, cos,
		sinPi, cosPi, fraction, float32(exponent), kmath.Ldexp(x, -2),
		kmath.Inf[float32](1), kmath.NaN[float32](), float32(count(kmath.IsNaN(x))), float32(count(kmath.IsInf(x, 0))), float32(count(kmath.Signbit(x) && x == x)),
		math.Float32frombits(math.Float32bits(x) &^ (1 << 31)), x / y, kmath.MulAdd(x, x, 1),
	}
}

var roots = [2]complex128{1, -0.5 + 0.75i}

//clove:func
func allOfCmplx(z, w complex128) [31]complex128 {
	return [...]complex128{
		cmplx.Conj(z), cmplx.Sqrt(z), cmplx.Exp(z), cmplx.Log(z), cmplx.Log10(z),
		cmplx.Sin(z), cmplx.Cos(z), cmplx.Tan(z), cmplx.Cot(z), cmplx.Asin(z),
		cmplx.Acos(z), cmplx.Atan(z), cmplx.Sinh(z), cmplx.Cosh(z), cmplx.Tanh(z),
		cmplx.Asinh(z), cmplx.Acosh(z), cmplx.Atanh(z), z + w, z - w,
		z * w, z / w, -z, cmplx.Pow(z, w), cmplx.Pow(0, 2),
		complex(cmplx.Abs(z), cmplx.Phase(z)), cmplx.Rect(cmplx.Polar(z)), complex(truth(z == w), truth(cmplx.IsNaN(cmplx.NaN()))), complex(truth(cmplx.IsInf(z/(w-w))), truth(z/cmplx.Inf() == 0)), complex(imag(z), real(w)) + 2i,
		roots[1],
	}
}

//clove:func
func narrowComplex(z, w complex64) [3]complex64 { return [3]complex64{z * w, z / w, z - 1i} }

func join[T uint32 | uint64](a, b T) uint64 { return uint64(a)*31 + uint64(b) }

//clove:func
func allOfBits(a, b uint64) [47]uint64 {
	x, y := uint32(a), uint32(b)
	return [...]uint64{
		uint64(bits.LeadingZeros8(uint8(a))), uint64(bits.TrailingZeros8(uint8(a))), uint64(bits.OnesCount8(uint8(a))), uint64(bits.Len8(uint8(a))), uint64(bits.Reverse8(uint8(a))),
		uint64(bits.RotateLeft8(uint8(a), int(b))), uint64(bits.LeadingZeros16(uint16(a))), uint64(bits.TrailingZeros16(uint16(a))), uint64(bits.OnesCount16(uint16(a))), uint64(bits.Len16(uint16(a))),
		uint64(bits.Reverse16(uint16(a))), uint64(bits.ReverseBytes16(uint16(a))), uint64(bits.RotateLeft16(uint16(a), int(b))), uint64(bits.LeadingZeros32(uint32(a))), uint64(bits.TrailingZeros32(uint32(a))),
		uint64(bits.OnesCount32(uint32(a))), uint64(bits.Len32(uint32(a))), uint64(bits.Reverse32(uint32(a))), uint64(bits.ReverseBytes32(uint32(a))), uint64(bits.RotateLeft32(uint32(a), int(b))),
		uint64(bits.LeadingZeros64(a)), uint64(bits.TrailingZeros64(a)), uint64(bits.OnesCount64(a)), uint64(bits.Len64(a)), uint64(bits.Reverse64(a)),
		uint64(bits.ReverseBytes64(a)), uint64(bits.RotateLeft64(a, int(b))), uint64(bits.LeadingZeros(uint(a))), uint64(bits.TrailingZeros(uint(a))), uint64(bits.OnesCount(uint(a))),
		uint64(bits.Len(uint(a))), uint64(bits.Reverse(uint(a))), uint64(bits.ReverseBytes(uint(a))), uint64(bits.RotateLeft(uint(a), int(b))), join(bits.Add64(a, b, b&1)),
		join(bits.Sub64(a, b, b&1)), join(bits.Mul64(a, b)), join(bits.Div64(a%(b|1), a*b, b|1)), bits.Rem64(a, ^a, b|1), join(bits.Add32(x, y, y&1)),
		join(bits.Sub32(x, y, y&1)), join(bits.Mul32(x, y)), join(bits.Div32(x%(y|1), x*y, y|1)), uint64(bits.Rem32(x, ^x, y|1)), uint64(int16(float32(int16(a)) / 3)),
		uint64(float64(a >> 1)), uint64(math.Float32bits(float32(a))),
	}
}
