package special

import (
	"math"
	"math/cmplx"
)

// Every function of a complex argument is a combination of the modified Bessel
// functions I and K in the right half-plane, where neither has a cut and K has
// no zeros. This file computes them.

const (
	// debyeSpan is the least [span] at which Debye's expansion reaches full precision.
	debyeSpan = 30
	// debyeOrder is the order from which that expansion also serves small arguments.
	debyeOrder = 64
	// seededOrder is the order from which a recurrence starts from that
	// expansion, not from an order near zero.
	seededOrder = 500
	// maxOrder bounds the recurrences, at about 330,000 steps.
	maxOrder = 1e12
	// maxGrowth is an exponent that overflows whatever it multiplies.
	maxGrowth = 3000
)

// modified is I = i·2^scale and K = k·2^-scale, at one order and argument. Where
// one is huge the other is tiny, so i and k stay in range.
type modified struct {
	i, k  complex128
	scale int
}

// combine returns a·I + b·K.
func (m modified) combine(a, b complex128) complex128 {
	return ldexp(a*m.i, m.scale) + ldexp(b*m.k, -m.scale)
}

// modifiedBessel returns I and K of order nu ≥ 0 at w + low, where w is finite,
// not zero, and has no negative real part, and low is w's rounding error. I is
// right only if needI is set.
func modifiedBessel(nu float64, w, low complex128, needI bool) modified {
	if (nu >= debyeOrder || cmplx.Abs(w) >= debyeSpan) && span(nu, w) >= debyeSpan {
		return debye(nu, w, low)
	}
	if nu > maxOrder {
		return modified{i: notANumber(), k: notANumber()}
	}
	m, _ := recur(nu, w, needI)
	return m
}

// root returns √(nu² + w²), without overflow, and without cancellation near the
// turning points w = ±i·nu.
func root(nu float64, w complex128) complex128 {
	a, b := math.Abs(real(w)), imag(w)
	return cmplx.Sqrt(complex(nu-b, a)) * cmplx.Sqrt(complex(nu+b, -a))
}

// span measures the distance from w to the turning points: term k of Debye's
// expansion is below (k-1)!/(2·span)^k.
func span(nu float64, w complex128) float64 {
	s := cmplx.Abs(root(nu, w))
	p := min(nu, cmplx.Abs(w)) / s
	return s / (1 + 3*p*p)
}

// debye sums Debye's expansion, which for a large argument is Hankel's.
func debye(nu float64, w, low complex128) modified {
	below := imag(w) < 0
	if below {
		w, low = cmplx.Conj(w), cmplx.Conj(low)
	}
	s := root(nu, w)
	inverse := 1 / s
	p := times(nu, inverse)
	squared := p * p
	sumI, sumK, power := complex(1, 0), complex(1, 0), complex(1, 0)
	sign, bound, reach := 1.0, 1.0, 2*span(nu, w)
	at := 0
	for k := 1; k <= debyeTerms && bound > 1e-17; k++ {
		var u complex128
		for range k + 1 {
			u = u*squared + complex(debyePolynomials[at], 0)
			at++
		}
		power *= inverse
		sign = -sign
		sumI += u * power
		sumK += times(sign, u*power)
		bound *= float64(k) / reach
	}

	large, rest, phase := debyeExponent(nu, w, s)
	rest += low
	growth := large + real(rest)
	if nu > maxOrder && math.Abs(growth) < maxGrowth+1e-13*nu || math.IsNaN(growth) {
		return modified{i: notANumber(), k: notANumber()}
	}
	const ln2High = 0x1.62e42fep-1 // short enough for an exact product
	twos, magnitude := math.Round(max(-maxGrowth, min(growth, maxGrowth))/math.Ln2), 1.0
	if math.Abs(growth) < maxGrowth {
		magnitude = math.Exp(large - twos*ln2High + real(rest) - twos*(math.Ln2-ln2High))
	}
	phase *= unit(imag(rest))
	front := 1 / cmplx.Sqrt(s)
	m := modified{
		i:     times(magnitude/(math.Sqrt2*math.SqrtPi), front*phase*sumI),
		k:     times(math.SqrtPi/math.Sqrt2/magnitude, front*cmplx.Conj(phase)*sumK),
		scale: int(twos),
	}
	// Past the turning point I gains a multiple of K. Between this line and the
	// true Stokes line that term is negligible.
	if imag(w) > nu && m.scale > -64 {
		m.i += ldexp(complex(0, 1/math.Pi)*halfTurns(nu)*m.k, -2*m.scale)
	}
	if below {
		m.i, m.k = cmplx.Conj(m.i), cmplx.Conj(m.k)
	}
	return m
}

// debyeExponent returns exp(s - nu·ln((nu+s)/w)), for w in the first quadrant, as
// phase·exp(large + rest). To add up the parts would round away the phase.
func debyeExponent(nu float64, w, s complex128) (large float64, rest, phase complex128) {
	if cmplx.Abs(s) < nu/2 {
		// Near the turning point the exponent is iπ·nu/2 + s - nu·atanh(s/nu).
		t := times(1/nu, s)
		for k := 55.0; k > 1; k -= 2 {
			rest = t * t * (rest + complex(1/k, 0))
		}
		return 0, -s * rest, quarterTurns(nu)
	}
	size := cmplx.Abs(w)
	top := complex(nu, 0) + s
	turned := top * complex(real(w)/size, -imag(w)/size)
	logarithm := complex(math.Log(cmplx.Abs(top)/size), math.Atan2(imag(turned), real(turned)))
	return real(w), times(nu, complex(nu, 0)/(s+w)-logarithm), unit(imag(w))
}

// recur returns the functions at orders nu and nu+1. It takes K up the orders
// and the ratio of two I down them, the stable way for each, and scales I by
// the Wronskian.
func recur(nu float64, w complex128, needI bool) (at, next modified) {
	// For a small w, each order multiplies K by 2^-shift more than is stored.
	size := cmplx.Abs(w)
	_, shift := math.Frexp(size)
	shift = min(shift-2, 0)
	scaled := ldexp(w, -shift)
	step, damping := 2/scaled, math.Ldexp(1, 2*shift)

	steps := math.Round(nu)
	var k0, k1 complex128
	switch {
	case nu >= seededOrder:
		steps = math.Ceil(24 * math.Cbrt(nu))
		for j := range 2 {
			k0, k1 = k1, debye(nu-steps+float64(j), w, 0).combine(0, 1)
		}
	case size <= 2:
		k0, k1 = seriesK(nu-steps, w)
		k1 *= step
	default:
		k0, k1 = millerK(nu-steps, w)
		k1 = ldexp(k1, shift)
	}
	for j := int(steps) - 1; j >= 0; j-- {
		k0, k1 = k1, times(nu-float64(j), step*k1)+times(damping, k0)
	}
	at = modified{k: k0, scale: shift * int(steps)}
	next = modified{k: k1, scale: at.scale + shift}
	if needI {
		i0, i1 := complex(1, 0), complex(0, 0)
		for j := int(max(size-nu, 0)+8*math.Cbrt(size)) + 10; j > 0; j-- {
			i0, i1 = times(nu+float64(j), step*i0)+times(damping, i1), i0
		}
		norm := 1 / (scaled * (i0*k1 + times(damping, i1*k0)))
		at.i, next.i = i0*norm, i1*norm
	}
	return at, next
}

// seriesK returns K(mu, w) and (w/2)·K(mu+1, w) by Temme's series, for |mu| ≤ ½
// and |w| ≤ 2.
func seriesK(mu float64, w complex128) (k0, k1 complex128) {
	// 1/Γ(1 ± mu) is even ± mu·odd.
	var even, odd float64
	for j := len(reciprocalGamma) - 2; j >= 0; j -= 2 {
		even = even*mu*mu + reciprocalGamma[j]
		odd = odd*mu*mu + reciprocalGamma[j+1]
	}
	// A denormal w would lose bits to its own modulus.
	size := cmplx.Abs(w)
	logarithm := complex(-math.Log(size/2), -math.Atan2(imag(w), real(w)))
	if size < 0x1p-1000 {
		logarithm = complex(101*math.Ln2-math.Log(cmplx.Abs(ldexp(w, 100))), imag(logarithm))
	}
	sigma := times(mu, logarithm)
	up := cmplx.Exp(sigma)
	down := 1 / up
	sinhOverSigma := complex(1, 0)
	if cmplx.Abs(sigma) > 1 {
		sinhOverSigma = times(0.5, up-down) / sigma
	} else {
		for j := 18.0; j > 0; j -= 2 {
			sinhOverSigma = 1 + times(1/(j*(j+1)), sigma*sigma*sinhOverSigma)
		}
	}
	f := times(even, logarithm*sinhOverSigma) - times(odd/2, up+down)
	if math.Abs(mu) > 1e-9 {
		f = times(math.Pi*mu/math.Sin(math.Pi*mu), f)
	}
	p, q := times(0.5/(even+mu*odd), up), times(0.5/(even-mu*odd), down)
	k0, k1 = f, p
	c, quarter := complex(1, 0), times(0.25, w*w)
	for k := 1.0; k <= 13; k++ {
		f = times(1/(k*k-mu*mu), times(k, f)+p+q)
		p, q = times(1/(k-mu), p), times(1/(k+mu), q)
		c = times(1/k, c*quarter)
		k0 += c * f
		k1 += c * (p - times(k, f))
	}
	return k0, k1
}

// millerK returns K(mu, w) and K(mu+1, w), for |mu| ≤ ½ and |w| > 2, by Temme's
// backward recurrence on confluent hypergeometric functions. Their sum has a
// known value, and its term n falls as exp(-2√(n(|w| + Re w))).
func millerK(mu float64, w complex128) (k0, k1 complex128) {
	u, above, sum := complex(1, 0), complex(0, 0), complex(1, 0)
	for n := math.Ceil(380/(cmplx.Abs(w)+real(w))) + 10; n > 1; n-- {
		u, above = times(n/((n-0.5)*(n-0.5)-mu*mu), times(2, (complex(n, 0)+w)*u)-times(n+1, above)), u
		sum += u
	}
	// The last step is apart because its divisor is zero at mu = ±½.
	toFirst := complex((0.25-mu*mu)/2, 0) / ((1+w)*u - above)
	k0 = times(math.SqrtPi/math.Sqrt2, cmplx.Exp(-w)) / (cmplx.Sqrt(w) * (1 + sum*toFirst))
	return k0, k0 * (1 + (complex(mu+0.5, 0)-u*toFirst)/w)
}
