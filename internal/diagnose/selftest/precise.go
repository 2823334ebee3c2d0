package selftest

import (
	"math"
	"math/big"
	"sync"
)

// Go's own functions are not accurate enough to judge a double by, so the references are
// computed here, to 100 bits or more. Every function takes finite arguments in its domain.

const precision = 160

func num(f float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(f) }

// A result has the precision of the more precise operand.
func add(a, b *big.Float) *big.Float       { return new(big.Float).Add(a, b) }
func sub(a, b *big.Float) *big.Float       { return new(big.Float).Sub(a, b) }
func mul(a, b *big.Float) *big.Float       { return new(big.Float).Mul(a, b) }
func quo(a, b *big.Float) *big.Float       { return new(big.Float).Quo(a, b) }
func sqrt(a *big.Float) *big.Float         { return new(big.Float).Sqrt(a) }
func scale(a *big.Float, n int) *big.Float { return new(big.Float).SetMantExp(a, n) }

func approximate(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// withSign negates x if sign is negative.
func withSign(x *big.Float, sign float64) *big.Float {
	if math.Signbit(sign) {
		return new(big.Float).Neg(x)
	}
	return x
}

// series sums terms, of which number k is its predecessor times ratio * p / q, with p and q
// from factor(k). The terms must rise and then fall.
func series(first, ratio *big.Float, factor func(k float64) (p, q float64)) *big.Float {
	sum, term := new(big.Float).Set(first), new(big.Float).Set(first)
	var small, product big.Float
	for k := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(sum.Prec())+16; k++ {
		p, q := factor(k)
		product.Mul(term, ratio)
		if p != 1 {
			product.Mul(&product, small.SetFloat64(p))
		}
		term.Quo(&product, small.SetFloat64(q))
		sum.Add(sum, term)
	}
	return sum
}

// oddSeries is atanh(x) for a sign of 1, and atan(x) for -1.
func oddSeries(x *big.Float, sign float64) *big.Float {
	return series(x, withSign(mul(x, x), sign), func(k float64) (p, q float64) { return 2*k - 1, 2*k + 1 })
}

var (
	// longPi is long enough to reduce the greatest double. The formula is Machin's.
	longPi = sync.OnceValue(func() *big.Float {
		one := num(1).SetPrec(1024 + 2*precision)
		return sub(scale(oddSeries(quo(one, num(5)), -1), 4), scale(oddSeries(quo(one, num(239)), -1), 2))
	})
	pi   = sync.OnceValue(func() *big.Float { return num(0).Set(longPi()) })
	ln2  = sync.OnceValue(func() *big.Float { return scale(oddSeries(quo(num(1), num(3)), 1), 1) })
	ln10 = sync.OnceValue(func() *big.Float { return log(num(10)) })
)

// exp is exact in sign and scale only, once the result is far outside a double's range.
func exp(x *big.Float) *big.Float {
	rough := approximate(x)
	if math.Abs(rough) > 2000 {
		return scale(num(1), int(math.Copysign(3000, rough)))
	}
	n := math.Round(rough / math.Ln2)
	return scale(add(num(1), expm1(sub(x, mul(num(n), ln2())))), int(n))
}

func expm1(x *big.Float) *big.Float {
	if x.MantExp(nil) > 0 {
		return sub(exp(x), num(1))
	}
	return series(x, x, func(k float64) (p, q float64) { return 1, k + 1 })
}

func log(x *big.Float) *big.Float {
	if x.Sign() == 0 || x.IsInf() {
		return new(big.Float).SetInf(x.Sign() == 0)
	}
	m := new(big.Float)
	n := x.MantExp(m)
	if approximate(m) < math.Sqrt2/2 {
		m, n = scale(m, 1), n-1
	}
	return add(log1p(sub(m, num(1))), mul(num(float64(n)), ln2()))
}

func log1p(x *big.Float) *big.Float {
	if math.Abs(approximate(x)) > 0.5 {
		return log(add(x, num(1)))
	}
	return scale(oddSeries(quo(x, add(x, num(2))), 1), 1)
}

// sine returns sin(x + quarters * pi/2).
func sine(x *big.Float, quarters int64) *big.Float {
	halfPi := scale(longPi(), -1)
	n := roundToInteger(quo(x, halfPi), big.ToNearestEven)
	r := num(0).Sub(x, mul(new(big.Float).SetInt(n), halfPi))
	n.Add(n, big.NewInt(quarters))
	first, odd := r, 1.0
	if n.Bit(0) == 1 {
		first, odd = num(1), -1
	}
	sum := series(first, withSign(mul(r, r), -1), func(k float64) (p, q float64) { return 1, 2 * k * (2*k + odd) })
	return withSign(sum, 0.5-float64(n.Bit(1)))
}

func sinpi(x float64) *big.Float {
	if x == math.Trunc(x) {
		return num(math.Copysign(0, x))
	}
	return sine(mul(pi(), num(math.Mod(x, 2))), 0)
}

func cospi(x float64) *big.Float {
	if math.Abs(math.Mod(x, 1)) == 0.5 {
		return num(0)
	}
	return sine(mul(pi(), num(math.Mod(x, 2))), 1)
}

// atan takes infinities too.
func atan(x *big.Float) *big.Float {
	if rough := approximate(x); math.Abs(rough) > 2 {
		return sub(withSign(scale(pi(), -1), rough), atan(quo(num(1), x)))
	} else if math.Abs(rough) > 0.25 {
		return scale(atan(quo(x, add(num(1), sqrt(add(num(1), mul(x, x)))))), 1)
	}
	return oddSeries(x, -1)
}

func atan2(y, x float64) *big.Float {
	angle := atan(quo(num(y), num(x)))
	if x < 0 {
		return add(angle, withSign(pi(), y))
	}
	return angle
}

func asin(x *big.Float) *big.Float { return atan(quo(x, sqrt(sub(num(1), mul(x, x))))) }

func acos(x *big.Float) *big.Float {
	return scale(atan(sqrt(quo(sub(num(1), x), add(num(1), x)))), 1)
}

// power takes a negative x only with a whole y.
func power(x, y float64) *big.Float {
	magnitude := exp(mul(num(y), log(num(math.Abs(x)))))
	if math.Mod(y, 2) == 0 {
		return magnitude
	}
	return withSign(magnitude, x)
}

func root(x, n float64) *big.Float { return withSign(exp(quo(log(num(math.Abs(x))), num(n))), x) }

func erf(x float64) *big.Float {
	if math.Abs(x) >= 3 {
		return withSign(sub(num(1), erfc(math.Abs(x))), x)
	}
	square := mul(num(x), num(x))
	sum := series(num(x), square, func(k float64) (p, q float64) { return 1, k + 0.5 })
	return quo(scale(sum, 1), mul(exp(square), sqrt(pi())))
}

func erfc(x float64) *big.Float {
	if x < 3 {
		return sub(num(1), erf(x))
	}
	// Laplace's continued fraction, from the inside out.
	fraction := num(x)
	for k := 150.0; k > 0; k-- {
		fraction = add(num(x), quo(num(k/2), fraction))
	}
	return quo(num(1), mul(mul(exp(mul(num(x), num(x))), sqrt(pi())), fraction))
}

func gamma(x float64) *big.Float {
	switch {
	case x > 200:
		return exp(num(x * 100))
	case x < 0:
		return quo(pi(), mul(mul(sinpi(x), num(-x)), gamma(-x)))
	}
	// Euler's integral up to n is a series. For a fraction, the rest of it is below e^-n.
	const n = 80
	fraction := x - math.Ceil(x) + 1
	if x < 1 {
		fraction = x
	}
	term := quo(num(1), num(fraction))
	sum := term
	for k := 1.0; k < 3*n; k++ {
		term = quo(mul(term, num(n)), add(num(fraction), num(k)))
		sum = add(sum, term)
	}
	result := mul(sum, exp(sub(mul(num(fraction), log(num(n))), num(n))))
	for factor := x - 1; factor > 0; factor-- {
		result = mul(result, num(factor))
	}
	return result
}
