package loops

import (
	"math"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
)

// The commonest functions have loops of their own for float32. A short Taylor
// series in float64 is enough for a result within 0.6 ULP, and needs no branch
// that depends on ordinary data.
func float32Loops() table {
	loops := floatLoops[float32]()
	loops[graph.OpExp] = exp32
	loops[graph.OpSin] = sinusoid32(0, sin)
	loops[graph.OpCos] = sinusoid32(0.5, cos)
	loops[graph.OpLog] = logarithm32(1)
	loops[graph.OpLog2] = logarithm32(math.Log2E)
	loops[graph.OpLog10] = logarithm32(math.Log10E)
	loops[graph.OpPow] = widened2[float32](func(x, y float64) float64 {
		if positiveFinite(x) && finite(y) {
			return math.Exp(y * math.Log(x))
		}
		return pow(x, y)
	})
	return loops
}

// Adding shifter rounds a float to an integer, which is then in the low bits.
const shifter = 0x1.8p52

func exp32(n int, out, a, _, _ unsafe.Pointer) {
	z := block[float32](out, n)
	for i, v := range block[float32](a, n) {
		x := float64(v)
		if !(x > -110 && x < 110) {
			z[i] = float32(math.Exp(x))
			continue
		}
		k := x*math.Log2E + shifter
		r := x - (k-shifter)*math.Ln2
		s := r * r
		p := (1 + r) + s*(1./2+r*(1./6)) + s*s*((1./24+r*(1./120))+s*(1./720+r*(1./5040)))
		z[i] = float32(math.Float64frombits(math.Float64bits(p) + math.Float64bits(k)<<52))
	}
}

// sinusoid32 returns the loop for sin(x + π·phase), which is general(x).
func sinusoid32(phase float64, general func(float64) float64) Loop {
	const piHigh = 0x1.921fb544p1 // short, so that its multiples are exact
	return func(n int, out, a, _, _ unsafe.Pointer) {
		z := block[float32](out, n)
		for i, v := range block[float32](a, n) {
			x := float64(v)
			if !(x > -1e6 && x < 1e6) {
				z[i] = float32(general(x))
				continue
			}
			k := x*(1/math.Pi) + phase + shifter
			turns := k - shifter - phase
			r := x - turns*piHigh - turns*(math.Pi-piHigh)
			s := r * r
			q := s * s
			p := r * ((1 - s*(1./6)) + q*((1./120-s*(1./5040))+q*((1./362880-s*(1./39916800))+q*(1./6227020800))))
			z[i] = float32(math.Float64frombits(math.Float64bits(p) ^ math.Float64bits(k)<<63))
		}
	}
}

// logarithm32 returns the loop for factor·log x. The series is that of [wideLog].
func logarithm32(factor float64) Loop {
	const rootHalfBits = 0x3fe6a09e667f3bcd
	return func(n int, out, a, _, _ unsafe.Pointer) {
		z := block[float32](out, n)
		for i, v := range block[float32](a, n) {
			x := float64(v)
			if !positiveFinite(x) {
				z[i] = float32(math.Log(x))
				continue
			}
			e := int64(math.Float64bits(x)-rootHalfBits) >> 52
			m := math.Float64frombits(math.Float64bits(x) - uint64(e)<<52)
			r := (m - 1) / (m + 1)
			s := r * r
			p := r * ((2 + s*(2./3)) + s*s*(2./5+s*(2./7+s*(2./9))))
			z[i] = float32((p + float64(e)*math.Ln2) * factor)
		}
	}
}
