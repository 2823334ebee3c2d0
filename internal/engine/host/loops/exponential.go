package loops

import "math"

const smallestNormal = 0x1p-1022

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func positiveFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// On amd64, math.Exp overflows from 709.44 rather than 709.78.
func exp(x float64) float64 {
	if x > 709 {
		return wideExp(wide{hi: x})
	}
	return math.Exp(x)
}

// math.Expm1 overflows one step early.
func expm1(x float64) float64 {
	if x > 709 {
		return exp(x)
	}
	return math.Expm1(x)
}

func exp10(x float64) float64 { return wideExp(wideLn10.mul(wide{hi: x})) }

// On amd64, math.Log is wrong for denormal numbers.
func log(x float64) float64 {
	if x > 0 && x < smallestNormal {
		return wideLog(x).round()
	}
	return math.Log(x)
}

func log2(x float64) float64  { return logTimes(x, wideLog2E) }
func log10(x float64) float64 { return logTimes(x, wideLog10E) }

// logTimes is exact for powers of the base, which math.Log10 is not.
func logTimes(x float64, factor wide) float64 {
	if !positiveFinite(x) {
		return math.Log(x)
	}
	return wideLog(x).mul(factor).round()
}

// The error of math.Pow grows with the exponent, so it serves only for zeros,
// infinities and NaN.
func pow(x, y float64) float64 {
	if !positiveFinite(math.Abs(x)) || !finite(y) {
		return math.Pow(x, y)
	}
	p := wideExp(wideLog(math.Abs(x)).mul(wide{hi: y}))
	switch {
	case x > 0 || y == 2*math.Trunc(y/2):
		return p
	case y == math.Trunc(y):
		return -p
	}
	return math.NaN()
}

// hypot is exact for Pythagorean triples, which math.Hypot is not.
func hypot(x, y float64) float64 {
	if sum := math.FMA(x, x, y*y); sum > 0x1p-900 && sum <= math.MaxFloat64 {
		return math.Sqrt(sum)
	}
	return math.Hypot(x, y)
}

// halfExp is e^x/2, which is finite a little beyond where e^x is.
func halfExp(x float64) float64 {
	if x > 709 && x < 711 {
		return wideExp(wide{hi: x}.add(wide{-wideLn2.hi, -wideLn2.lo}))
	}
	return math.Exp(x) / 2
}

func sinh(x float64) float64 {
	if math.Abs(x) > 21 {
		return math.Copysign(halfExp(math.Abs(x)), x)
	}
	t := math.Expm1(math.Abs(x))
	return math.Copysign((t+t/(t+1))/2, x)
}

func cosh(x float64) float64 {
	h := halfExp(math.Abs(x))
	return h + 0.25/h
}

// logGammaLarge is Stirling's series, for x of at least 12.
func logGammaLarge(x float64) wide {
	series := horner(1/(x*x), 1./156, -691./360360, 1./1188, -1./1680, 1./1260, -1./360, 1./12) / x
	return wideLog(x).mul(wide{hi: x - 0.5}).add(exactSum(-x, series)).add(wideHalfLogTwoPi)
}

// math.Gamma is exact for the small factorials, but drifts as |x| grows.
func gamma(x float64) float64 {
	switch whole := x == math.Trunc(x); {
	case !(math.Abs(x) > 12 && math.Abs(x) < 200), whole && x < 24:
		return math.Gamma(x)
	case x > 0:
		return wideExp(logGammaLarge(x))
	}
	// Γ(x) = π / (-x sin(πx) Γ(-x)), in logarithms because Γ(-x) may overflow.
	factor, g := math.Pi/(-x*sinPi(x)), logGammaLarge(-x)
	return math.Copysign(wideExp(wideLog(math.Abs(factor)).add(wide{-g.hi, -g.lo})), factor)
}

func gammaLn(x float64) float64 {
	switch size := math.Abs(x); {
	case size < smallestNormal:
		return -log(size)
	case size > math.MaxFloat64:
		return size
	case size > 0.19 && size < 0.24, size > 1.19 && size < 1.24: // where math.Lgamma picks the wrong polynomial
		return math.Log(math.Abs(math.Gamma(x)))
	}
	y, _ := math.Lgamma(x)
	return y
}
