package special

import (
	"math"
	"math/cmplx"
)

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func finiteComplex(z complex128) bool { return finite(real(z)) && finite(imag(z)) }

func notANumber() complex128 { return complex(math.NaN(), math.NaN()) }

// times returns x·z. A complex product would cost twice as much, and turn an
// infinite part into NaN.
func times(x float64, z complex128) complex128 { return complex(x*real(z), x*imag(z)) }

// reciprocal returns 1/z, for a finite z that is not denormal. Like squareRoot, it
// leaves out the cases for infinities, with which a GPU's compiler takes seconds.
func reciprocal(z complex128) complex128 {
	shrink := 1 / (math.Abs(real(z)) + math.Abs(imag(z)))
	x, y := real(z)*shrink, imag(z)*shrink
	return times(shrink/(x*x+y*y), complex(x, -y))
}

// squareRoot returns √z, for a finite z.
func squareRoot(z complex128) complex128 {
	large := math.Sqrt(math.Abs(real(z))/2 + cmplx.Abs(z)/2)
	small := imag(z) / (2*large + 0x1p-1000)
	if real(z) < 0 {
		return complex(math.Abs(small), math.Copysign(large, imag(z)))
	}
	return complex(large, small)
}

// ldexp returns z·2ⁿ.
func ldexp(z complex128, n int) complex128 {
	return complex(math.Ldexp(real(z), n), math.Ldexp(imag(z), n))
}

// unit returns exp(i·angle).
func unit(angle float64) complex128 {
	sin, cos := math.Sincos(angle)
	return complex(cos, sin)
}

// quarterTurns returns exp(iπt/2), exactly where t is whole.
func quarterTurns(t float64) complex128 {
	t -= 4 * math.Trunc(t/4)
	whole := math.Round(t)
	z := unit((t - whole) * (math.Pi / 2))
	if int(whole)&1 != 0 {
		z = complex(-imag(z), real(z))
	}
	if int(whole)&2 != 0 {
		z = -z
	}
	return z
}

// halfTurns returns exp(iπt).
func halfTurns(t float64) complex128 { return quarterTurns(2 * (t - 2*math.Trunc(t/2))) }

// exactDot returns a·b + c·d and its rounding error. The conversions keep Go
// from fusing the products into the sum.
func exactDot(a, b, c, d float64) (sum, low float64) {
	p, q := float64(a*b), float64(c*d)
	sum = p + q
	part := sum - p
	return sum, (p - (sum - part)) + (q - part) + math.FMA(a, b, -p) + math.FMA(c, d, -q)
}

// exactProduct returns a·b and its rounding error.
func exactProduct(a, b complex128) (product, low complex128) {
	re, reLow := exactDot(real(a), real(b), -imag(a), imag(b))
	im, imLow := exactDot(real(a), imag(b), imag(a), real(b))
	return complex(re, im), complex(reLow, imLow)
}
