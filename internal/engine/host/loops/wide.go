package loops

import "math"

// wide is the unevaluated sum of two floats, which has about 100 bits. The
// conversions to float64 below keep the compiler from fusing a product.
type wide struct{ hi, lo float64 }

var (
	wideLn2          = wide{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}
	wideLog2E        = wide{0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56}
	wideLog10E       = wide{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57}
	wideThird        = wide{0x1.5555555555555p-2, 0x1.5555555555555p-56}
	wideLn10         = wide{0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53}
	wideHalfLogTwoPi = wide{0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55}
)

func exactSum(a, b float64) wide {
	s := a + b
	t := s - a
	return wide{s, (a - (s - t)) + (b - t)}
}

func (a wide) add(b wide) wide {
	s := exactSum(a.hi, b.hi)
	return exactSum(s.hi, s.lo+(a.lo+b.lo))
}

func (a wide) mul(b wide) wide {
	p := float64(a.hi * b.hi)
	return wide{p, math.FMA(a.hi, b.hi, -p) + (a.hi*b.lo + a.lo*b.hi)}
}

func (a wide) round() float64 { return a.hi + a.lo }

func horner(x float64, coefficients ...float64) (sum float64) {
	for _, c := range coefficients {
		sum = sum*x + c
	}
	return sum
}

// wideLog is the logarithm of a positive finite x, to about 64 bits. With
// x = m·2^e and s = (m-1)/(m+1), log m is 2(s + s³/3 + s⁵/5 + …).
func wideLog(x float64) wide {
	m, e := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, e = 2*m, e-1
	}
	d := exactSum(m, 1)
	s := wide{hi: (m - 1) / d.hi}
	s.lo = (math.FMA(-s.hi, d.hi, m-1) - s.hi*d.lo) / d.hi
	square := s.mul(s)
	tail := square.hi * horner(square.hi, 1./27, 1./25, 1./23, 1./21, 1./19, 1./17, 1./15, 1./13, 1./11, 1./9, 1./7, 1./5)
	half := s.add(s.mul(square).mul(wideThird.add(wide{hi: tail})))
	return wideLn2.mul(wide{hi: float64(e)}).add(wide{2 * half.hi, 2 * half.lo})
}

// wideExp is e^x, with an error of little more than the last rounding, so that
// results that a float can hold come out exact.
func wideExp(x wide) float64 {
	if !(math.Abs(x.hi) < 800) {
		return math.Exp(x.hi)
	}
	k := math.RoundToEven(x.hi * math.Log2E)
	r := x.add(wideLn2.mul(wide{hi: -k}))
	tail := r.hi * horner(r.hi, 1./87178291200, 1./6227020800, 1./479001600, 1./39916800, 1./3628800,
		1./362880, 1./40320, 1./5040, 1./720, 1./120, 1./24, 1./6)
	sum := wide{hi: 1}.add(r).add(r.mul(r).mul(exactSum(0.5, tail)))
	return math.Ldexp(sum.round(), int(k))
}
