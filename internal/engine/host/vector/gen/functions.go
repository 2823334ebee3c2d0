package main

import (
	"math"
	"slices"
)

// polynomials approximate one function: for float32, for float64, and for a float32 result that
// is computed in float64.
type polynomials [3][]float64

func (p polynomials) at(x value) value { return x.polynomial(p[x.t.size/8]) }

// Each constant is the sum of its parts. The first part of ln 2 is short, so that its multiples are exact.
func ln2Parts(t number) (high, low float64) {
	if t == f32 {
		return 0x1.62e4p-1, math.Ln2 - 0x1.62e4p-1
	}
	return 0x1.62e42fefa38p-1, math.Ln2 - 0x1.62e42fefa38p-1
}

func halfPiParts(t number) [3]float64 {
	if t == f32 {
		return [3]float64{0x1.921fb6p0, -0x1.777a5cp-25, math.Pi/2 - 0x1.921fb6p0 + 0x1.777a5cp-25}
	}
	return [3]float64{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}
}

func functionLoops() []loop {
	single, double := []number{f32}, []number{f64}
	return slices.Concat(
		family("exp", 1, floats, unary(exp)),
		family("exp2", 1, floats, unary(exp2)),
		family("expm1", 1, floats, func(x, _, _ value) value {
			declineOverflow(x)
			return expm1(x.num(-40).higher(x)).or(x.sign())
		}),
		family("tanh", 1, floats, func(x, _, _ value) value {
			size := x.num(20).lower(x.abs())
			t := expm1(size.add(size))
			return t.div(t.add(x.num(2))).or(x.sign())
		}),
		family("sinh", 1, floats, func(x, _, _ value) value {
			size := x.abs()
			declineOverflow(size)
			t := expm1(size)
			return t.add(t.div(t.add(x.num(1)))).mul(x.num(0.5)).or(x.sign())
		}),
		family("cosh", 1, floats, func(x, _, _ value) value {
			size := x.abs()
			declineOverflow(size)
			e := exp(size)
			return e.fma(x.num(0.5), x.num(0.5).div(e))
		}),
		family("log", 1, floats, func(x, _, _ value) value { return logEnds(x, logarithm(x, logTail.at)) }),
		family("log1p", 1, floats, unary(log1p)),
		family("log2", 1, floats, func(x, _, _ value) value {
			m, e := splitExponent(x)
			return logEnds(x, logNearOne(m, logTail.at).fma(x.num(math.Log2E), e))
		}),
		widened("log10", 1, 8, single, func(x, _, _ value) value { return logEnds(x, logarithm(x, logTail.short).mul(x.num(math.Log10E))) }),
		family("log10", 1, double, func(x, _, _ value) value {
			const high = 0x1.bcb7b1526e50ep-2
			y := wideLog(x).mul(wide{x.num(high), x.num(math.Log10E - high)})
			return logEnds(x, y.high.add(y.low))
		}),
		widened("power", 2, 8, single, func(x, y, _ value) value {
			return power(x, y, func(size value) value {
				k, r := reduceByLn2(y.mul(logarithm(size, logTail.short)).clamp(-110, 110))
				return k.scale(r.mul(r).fma(expTail.short(r), r).add(x.num(1)))
			})
		}),
		family("power", 2, double, func(x, y, _ value) value {
			return power(x, y, func(size value) value {
				l := wideLog(size)
				p := exactProduct(l.high, y)
				return wideExp(wide{p.high, l.low.fma(y, p.low)})
			})
		}),
		widened("hypot", 2, 8, floats, binary(hypot)),
		family("sin", 1, floats, func(x, _, _ value) value { return sinusoid(x, 0).xor(x.sign()) }),
		family("cos", 1, floats, func(x, _, _ value) value { return sinusoid(x, 1) }),
		family("tan", 1, floats, func(x, _, _ value) value {
			sin, cos, quadrant := quarterTurns(x, 0, true)
			even := isEven(quadrant)
			return even.choose(sin, cos.neg()).div(even.choose(cos, sin)).xor(x.sign())
		}),
		family("arctan2", 2, floats, binary(arctan2)),
		family("arctan", 1, floats, func(x, _, _ value) value { return acuteAngle(x.abs(), x.num(1)).or(x.sign()) }),
		family("arcsin", 1, floats, func(x, _, _ value) value { return acuteAngle(x.abs(), x.fms(x, x.num(1)).sqrt()).or(x.sign()) }),
		family("arccos", 1, floats, func(x, _, _ value) value { return arctan2(x.fms(x, x.num(1)).sqrt(), x) }),
		family("erf", 1, floats, unary(erf)),
	)
}

func (p polynomials) short(x value) value { return x.polynomial(p[2]) }

// exponent is a whole number, both as a float and in the low bits of shifted, plus twice the bias.
type exponent struct{ float, shifted value }

// nearestExponent rounds x*factor.
func nearestExponent(x value, factor float64) exponent {
	shifter := x.num(x.t.shifter() + 2*float64(x.t.bias()))
	shifted := x.fma(x.num(factor), shifter)
	return exponent{shifted.sub(shifter), shifted.as('u')}
}

// scale is x*2^k. Two factors reach the results that overflow or are subnormal.
func (k exponent) scale(x value) value {
	if x.r.target.has(scaling) {
		return x.op(opScale, k.float)
	}
	half := k.shifted.shr(1)
	return x.mul(half.shl(x.t.mantissa())).mul(k.shifted.sub(half).shl(x.t.mantissa()))
}

// reduceByLn2 returns k and r such that x is k ln 2 + r.
func reduceByLn2(x value) (k exponent, r value) {
	high, low := ln2Parts(x.t)
	k = nearestExponent(x, math.Log2E)
	return k, k.float.fms(x.num(low), k.float.fms(x.num(high), x))
}

func expm1NearZero(r value) value { return r.mul(r).fma(expTail.at(r), r) }

func exp(x value) value {
	limit := pick(x.t == f32, 104.0, 746.0)
	k, r := reduceByLn2(x.clamp(-limit, limit))
	return k.scale(expm1NearZero(r).add(x.num(1)))
}

func exp2(x value) value {
	limit := pick(x.t == f32, 151.0, 1076.0)
	x = x.clamp(-limit, limit)
	k := nearestExponent(x, 1)
	return k.scale(expm1NearZero(x.sub(k.float).mul(x.num(math.Ln2))).add(x.num(1)))
}

func declineOverflow(x value) { x.r.decline(x.num(pick(x.t == f32, 88.0, 709.0)).less(x)) }

// expm1 needs an x for which 2^k is a normal number.
func expm1(x value) value {
	k, r := reduceByLn2(x)
	power := k.shifted.sub(k.shifted.bits(uint64(x.t.bias()))).shl(x.t.mantissa()).as('f')
	return expm1NearZero(r).fma(power, power.sub(x.num(1)))
}

// splitExponent returns m between √½ and √2, and e, such that a positive finite x is m*2^e.
func splitExponent(x value) (m, e value) {
	t := x.t
	subnormal := x.less(x.num(math.Ldexp(1, 1-t.bias())))
	bits := subnormal.choose(x.mul(x.num(t.epsilons())), x).as('u')
	rootHalf, base := x.num(math.Sqrt2/2), t.epsilons()+float64(t.bias())
	bits = bits.add(bits.bits(x.num(1).constant&(1<<t.bits()-1) - rootHalf.constant&(1<<t.bits()-1)))
	e = bits.shr(t.mantissa()).or(x.num(t.epsilons())).as('f').sub(subnormal.choose(x.num(base+float64(t.mantissa())), x.num(base)))
	return bits.and(bits.bits(1<<t.mantissa() - 1)).add(rootHalf).as('f'), e
}

// logNearOne is 2 atanh(s) for s = f/(2 + f) and f = m - 1. Its first term, 2s, is f - s*f.
func logNearOne(m value, tail func(value) value) value {
	f := m.sub(m.num(1))
	s := f.div(m.add(m.num(1)))
	square := s.mul(s)
	return s.fms(square.fms(tail(square), f), f)
}

func logarithm(x value, tail func(value) value) value {
	m, e := splitExponent(x)
	high, low := ln2Parts(x.t)
	return e.fma(x.num(high), e.fma(x.num(low), logNearOne(m, tail)))
}

// logEnds corrects y, a logarithm of x, where x is not positive and finite.
func logEnds(x, y value) value {
	zero := x.num(0)
	y = x.less(x.num(math.Inf(1))).choose(y, x)
	return x.less(zero).choose(x.num(math.NaN()), x.equal(zero).choose(x.num(math.Inf(-1)), y))
}

// log1p adds to log(1 + x) the first-order effect of rounding that sum.
func log1p(x value) value {
	u := x.add(x.num(1))
	lost := x.sub(u.sub(x.num(1))).div(u)
	return logEnds(u, logarithm(u, logTail.at).add(lost).or(x.sign()))
}

// power gives the signs and the zeros to a function that computes |x|^y.
func power(x, y value, ofSize func(size value) value) value {
	size, zero, infinity := x.abs(), x.num(0), x.num(math.Inf(1))
	z := ofSize(size)
	z = size.equal(zero).choose(y.equal(zero).choose(x.num(1), y.less(zero).choose(infinity, zero)), z)
	half := y.mul(x.num(0.5))
	whole := y.round(nearest).equal(y)
	z = whole.without(half.round(nearest).equal(half)).choose(z.or(x.sign()), z)
	x.r.decline(size.less(infinity).and(y.abs().less(infinity)).not())
	return x.less(zero).without(whole).choose(x.num(math.NaN()), z)
}

func hypot(x, y value) value {
	sum := x.fma(x, y.mul(y))
	safe := x.num(0x1p-900).less(sum).and(sum.less(x.num(math.Inf(1))))
	x.r.decline(safe.or(x.or(y).equal(x.num(0))).not())
	return sum.sqrt()
}

// quarterTurns returns the sine and cosine of r, where |x| = r + kπ/2. The low bits of quadrant are
// k + phase. If they are to be precise, they take in what the rounding of r has lost.
func quarterTurns(x value, phase float64, precise bool) (sin, cos, quadrant value) {
	size, parts := x.abs(), halfPiParts(x.t)
	x.r.decline(x.num(pick(x.t == f32, 0x1p19, 0x1p40)).less(size))
	shifter := x.num(x.t.shifter() + phase)
	quadrant = size.fma(x.num(2/math.Pi), shifter)
	k := quadrant.sub(shifter)
	exact := k.fms(x.num(parts[0]), size)
	if !precise {
		r := k.fms(x.num(parts[2]), k.fms(x.num(parts[1]), exact))
		square := r.mul(r)
		return r.mul(square).fma(sinTail.at(square), r), square.fma(cosTail.at(square), x.num(1)), quadrant.as('u')
	}
	second := exactProduct(k, x.num(-parts[1]))
	rest := orderedSum(exact, second.high)
	r, lost := rest.high, rest.low.add(k.fms(x.num(parts[2]), second.low))
	square := r.mul(r)
	return r.mul(square).fma(sinTail.at(square), lost).add(r), lost.fms(r, square.mul(cosTail.at(square))).add(x.num(1)), quadrant.as('u')
}

func isEven(n value) value { return n.and(n.bits(1)).equal(n.bits(0)) }

// sinusoid is sin(|x| + phase*π/2).
func sinusoid(x value, phase float64) value {
	sin, cos, quadrant := quarterTurns(x, phase, false)
	return isEven(quadrant).choose(sin, cos).xor(quadrant.shl(x.t.bits() - 2).sign())
}

// acuteAngle is arctan2 of numbers that are not negative. It turns the point to within atan(½) of
// the x axis, by no, one or two eighths of a turn.
func acuteAngle(y, x value) value {
	sum, zero := y.add(x), x.num(0)
	x.r.decline(sum.less(x.num(math.Inf(1))).not())
	flat, steep := y.add(y).atMost(x), x.add(x).less(y)
	t := flat.choose(y, steep.choose(x.neg(), y.sub(x))).div(flat.choose(x, steep.choose(y, sum)))
	t = y.equal(zero).choose(zero, t)
	quarters, parts := flat.choose(zero, steep.choose(x.num(1), x.num(0.5))), halfPiParts(x.t)
	square := t.mul(t)
	rest := t.mul(square).fma(atanTail.at(square), quarters.mul(x.num(parts[1]))).add(t)
	return quarters.fma(x.num(parts[0]), rest)
}

func arctan2(y, x value) value {
	angle, parts, bits := acuteAngle(y.abs(), x.abs()), halfPiParts(x.t), x.as('i')
	return bits.less(bits.bits(0)).choose(x.num(2*parts[0]).sub(angle.sub(x.num(2*parts[1]))), angle).or(y.sign())
}

func erf(x value) value {
	size, one := x.num(6).lower(x.abs()), x.num(1)
	square := size.mul(size)
	near := size.fma(erfTail.at(square), size)
	factor := erfcFactor.at(one.div(size.add(x.num(2))).sub(x.num(0.25)))
	k, r := reduceByLn2(square.neg())
	return size.less(one).choose(near, k.scale(expm1NearZero(r).add(one)).fms(factor, one)).or(x.sign())
}
