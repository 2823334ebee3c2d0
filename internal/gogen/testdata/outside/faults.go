package outside

import (
	"math"
	"math/bits"

	"github.com/clove/clove/kmath"
)

// Each function here meets a fault of some driver, unless the translation works round it.

//clove:func
func signOfNegative(x int32) int32 { return -x >> 31 }

func minus[T int8 | int16 | int32 | int64](a, b T) T { return a - b }

// The operands are separate so that the compiler cannot share one negation among the results.
func signsOfNegatives[T int8 | int16 | int32 | int64](x [8]int64, top int) (mask int64) {
	for k, sign := range [...]T{
		-T(x[0]) >> top, (0 - T(x[1])) >> 2 >> (top - 2), T(x[2]) * -1 >> top, (^T(x[3]) + 1) >> top,
		^(T(x[4]) - 1) >> top, minus(0, T(x[5])) >> top, T(int64(-T(x[6])) >> 63), -T(uint64(-T(x[7])) >> 63),
	} {
		mask |= int64(sign) & (1 << k)
	}
	return mask
}

//clove:func
func allSignsOfNegatives(a, b, c, d [8]int64) [4]int64 {
	return [...]int64{signsOfNegatives[int8](a, 7), signsOfNegatives[int16](b, 15), signsOfNegatives[int32](c, 31), signsOfNegatives[int64](d, 63)}
}

//clove:func
func negativeShort(x, zero int16) int32 { return int32(int16(bits.OnesCount8(uint8(zero))>>4) - x) }

//clove:func
func unsignedLoops(from, to uint64) (counts [6]int32) {
	for i := uint64(0); i < to; i++ {
		if int(i) < -3 {
			counts[0] += 100
		}
		counts[0]++
	}
	for i := from; i < to; i++ {
		if int(i) < -3 {
			counts[1] += 100
		}
		counts[1]++
	}
	for i := uint32(from); i <= uint32(to); i += 2 {
		if int32(i) > -3 {
			counts[2]++
		}
	}
	for i := uint8(to); i > uint8(from); i-- {
		if int8(i) < -3 {
			counts[3] += 100
		}
		counts[3]++
	}
	for i := uint32(from); ; i++ {
		if i >= uint32(to) {
			break
		}
		if int32(i) >= -3 {
			counts[4]++
		}
	}
	for i := uint32(0); i < uint32(to); i++ {
		i++
		counts[5]++
	}
	return counts
}

type Gapped struct {
	Odd  uint8
	Low  float32
	Even uint8
	High float64
	Last bool
}

var gappedTable = [2]Gapped{{1, 2.5, 3, 4.5, true}, {Low: -1, High: 7}}

func gappedResults(x int32) (bool, float32, uint8, int64) { return x > 0, 1.5, 2, -3 }

//clove:func
func gapped(x int32) Gapped {
	g := Gapped{Odd: uint8(x), Low: 1e9, High: -1e9, Last: true}
	if positive, low, even, high := gappedResults(x); positive {
		g.Low, g.Even, g.High = low, even, float64(high)
	}
	if x > 1 {
		g = gappedTable[x&1]
	}
	return g
}

//clove:combine
func joinGapped(a, b Gapped) Gapped {
	return Gapped{a.Odd | b.Odd, min(a.Low, b.Low), a.Even | b.Even, max(a.High, b.High), a.Last && b.Last}
}

//clove:export
func gappedLow(g Gapped) float32 { return g.Low + gappedTable[0].Low }

//clove:func
func nearOverflow(x float64) [3]float64 {
	return [...]float64{kmath.Exp(x), kmath.Sinh(-x - 0.5 - 0.193147180559), kmath.Cosh(x + 0.5 + 0.193147180559)}
}

//clove:func
func plainExp(x float64) float64 { return math.Exp(x) }

//clove:func
func gamma[T kmath.Float](x T) T { return kmath.Gamma(x) }

//clove:func
func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

//clove:func
func halfTurns[T kmath.Float](x T) (sin, cos T) { return kmath.SincosPi(x) }
