package main

import "math"

// wide is the unevaluated sum of two vectors of floats.
type wide struct{ high, low value }

// orderedSum needs an a that is 0, or no smaller than b.
func orderedSum(a, b value) wide {
	sum := a.add(b)
	return wide{sum, a.sub(sum).add(b)}
}

func exactProduct(a, b value) wide {
	product := a.mul(b)
	return wide{product, a.fma(b, product.neg())}
}

func (a wide) mul(b wide) wide {
	p := exactProduct(a.high, b.high)
	return wide{p.high, a.low.fma(b.high, a.high.fma(b.low, p.low))}
}

// wideLog is the logarithm of a positive finite x to about 64 bits, by the series of [logNearOne].
func wideLog(x value) wide {
	const twoThirds = 0x1.5555555555555p-1
	m, e := splitExponent(x)
	f := m.sub(x.num(1))
	d := orderedSum(x.num(2), f)
	inverse := x.num(1).div(d.high)
	s := wide{high: f.mul(inverse)}
	s.low = s.high.fms(d.low, s.high.fms(d.high, f)).mul(inverse)
	square := s.mul(s)
	factor := orderedSum(x.num(twoThirds), square.high.fma(wideLogTail.at(square.high), x.num(2./3-twoThirds)))
	factor.low = square.low.fma(x.num(0.4), factor.low)
	tail := s.mul(square).mul(factor)

	high, low := ln2Parts(f64)
	head := orderedSum(e.mul(x.num(high)), s.high.add(s.high))
	sum := orderedSum(head.high, tail.high)
	return wide{sum.high, e.fma(x.num(low), s.low.fma(x.num(2), tail.low).add(head.low).add(sum.low))}
}

// wideExp errs by little more than its last rounding, so that results that a float can hold come out exact.
func wideExp(x wide) value {
	const limit = 750
	num := x.high.num
	high, low := ln2Parts(f64)
	x.low = x.high.abs().less(num(limit)).choose(x.low, num(0))
	x.high = x.high.clamp(-limit, limit)
	k := nearestExponent(x.high, math.Log2E)
	r := wide{k.float.fms(num(high), x.high), k.float.fms(num(low), x.low)}
	head, rounded := orderedSum(num(1), r.high), r.high.add(r.low)
	return k.scale(head.high.add(rounded.mul(rounded).fma(expTail.at(rounded), head.low.add(r.low))))
}
