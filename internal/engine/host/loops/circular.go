package loops

import (
	"math"
	"math/bits"
)

// π/2 as a sum of three floats.
const halfPi1, halfPi2, halfPi3 = 0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110

// The bits of 2/π, after a word of zeros before the point.
var twoOverPi = [...]uint64{
	0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
	0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
	0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
	0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
	0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}

// reduce returns r in about [-π/4, π/4] and the quadrant q such that x = r + qπ/2,
// modulo 2π. The math package's own reduction has a small absolute error, but a
// large relative one near the zeros of the functions.
func reduce(x float64) (r float64, quadrant int64) {
	switch size := math.Abs(x); {
	case size <= math.Pi/4 || !finite(x):
		return x, 0
	case size < 1<<40:
		k := math.RoundToEven(x * (2 / math.Pi))
		return math.FMA(-k, halfPi3, math.FMA(-k, halfPi2, math.FMA(-k, halfPi1, x))), int64(k)
	case x < 0:
		r, quadrant = reduceHuge(-x)
		return -r, -quadrant
	}
	return reduceHuge(x)
}

// reduceHuge is Payne and Hanek's reduction: it multiplies x by only those 192
// bits of 2/π that reach the quadrant and the fraction.
func reduceHuge(x float64) (r float64, quadrant int64) {
	raw := math.Float64bits(x)
	mantissa, first := raw&(1<<52-1)|1<<52, raw>>52-1075+62
	word := func(i uint64) uint64 {
		return twoOverPi[first/64+i]<<(first%64) | twoOverPi[first/64+i+1]>>(64-first%64)
	}
	carried, _ := bits.Mul64(word(2), mantissa)
	high, low := bits.Mul64(word(1), mantissa)
	low, carry := bits.Add64(low, carried, 0)
	high += word(0)*mantissa + carry

	// The top two bits are the quadrant; the rest, read as signed, is the fraction.
	quadrant = int64((high + 1<<61) >> 62)
	top := int64(high<<2 | low>>62)
	fraction := float64(top>>11)*0x1p-53 + (float64(top&(1<<11-1))*0x1p-64 + float64(low<<2)*0x1p-128)
	return math.FMA(fraction, halfPi1, fraction*halfPi2), quadrant
}

// sinQuadrant is sin(r + qπ/2).
func sinQuadrant(r float64, q int64) float64 {
	if q&1 == 0 {
		r = math.Sin(r)
	} else {
		r = math.Cos(r)
	}
	return r * float64(1-q&2)
}

func tanQuadrant(r float64, q int64) float64 {
	t := math.Tan(r)
	if math.Abs(r) < 1e-7 { // where math.Tan drops the cubic term too early
		t = r + r*r*r/3
	}
	if q&1 != 0 {
		return -1 / t
	}
	return t
}

func sin(x float64) float64 { return sinQuadrant(reduce(x)) }
func tan(x float64) float64 { return tanQuadrant(reduce(x)) }

func cos(x float64) float64 {
	r, q := reduce(x)
	return sinQuadrant(r, q+1)
}

// reducePi is [reduce] for πx. It gives exactly 0 for multiples of a half.
func reducePi(x float64) (r float64, quadrant int64) {
	x -= 2 * math.Trunc(x/2)
	k := math.RoundToEven(2 * x)
	x -= k / 2
	return math.FMA(x, 2*halfPi1, x*(2*halfPi2)), int64(k)
}

func sinPi(x float64) float64 {
	if y := sinQuadrant(reducePi(x)); y != 0 {
		return y
	}
	return math.Copysign(0, x)
}

func cosPi(x float64) float64 {
	r, q := reducePi(x)
	if y := sinQuadrant(r, q+1); y != 0 {
		return y
	}
	return 0
}

// The quotient gives the zeros and poles the signs that IEEE 754 asks for.
func tanPi(x float64) float64 { return sinPi(x) / cosPi(x) }

func asin(x float64) float64 { return atan2(x, math.Sqrt((1-x)*(1+x))) }
func acos(x float64) float64 { return atan2(math.Sqrt((1-x)*(1+x)), x) }

// math.Atan2 loses the sign when y/x underflows.
func atan2(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }
