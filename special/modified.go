package special

import (
	"math"
	"math/cmplx"
)

// Every function of a complex argument is a combination of the modified Bessel
// functions I and K in the right half-plane, where neither has a cut and K has
// no zeros. This file computes them.

const (
	// debyeSpan is the least span at which Debye's expansion reaches full precision.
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
//
// With pair set, and nu = 0, it also returns them at the next order.
func modifiedBessel(nu float64, w, low complex128, needI, pair bool) (at, next modified) {
	// Near the end of float64's range, sums with w would overflow. Its modulus matters there only
	// as a factor 1/√|w|, so all but the exponential is computed from a fraction of w.
	shrink := 1.0
	if max(real(w), math.Abs(imag(w))) > 0x1p1000 && nu <= maxOrder {
		shrink = 1.0 / 16
	}
	size := cmplx.Abs(times(shrink, w))
	// Debye's expansion has one call, since a GPU's compiler copies it into each.
	// It gives the result, or else the two orders from which a recurrence starts.
	order, steps := nu, 0.0
	var first, second modified
	for found := 0; found < 2 && (nu >= debyeOrder || size >= debyeSpan); {
		s := root(order, times(shrink, w))
		reach := cmplx.Abs(s)
		p := min(order, size) / reach
		span := reach / (1 + 3*p*p)
		if found == 0 && steps == 0 && !(span >= debyeSpan) {
			if nu < seededOrder || nu > maxOrder {
				break
			}
			steps = math.Ceil(24 * math.Cbrt(nu))
			order -= steps
			continue
		}
		first, second = second, debye(order, w, low, s, size, span, shrink)
		if steps == 0 && !pair {
			return second, second
		}
		if found, order = found+1, order+1; found == 2 && pair {
			return first, second
		}
	}
	if nu > maxOrder || size > 2*maxOrder {
		return modified{i: notANumber(), k: notANumber()}, modified{i: notANumber(), k: notANumber()}
	}
	return recur(nu, w, size, steps, ldexp(first.k, -first.scale), ldexp(second.k, -second.scale), needI)
}

// root returns √(nu² + w²), without overflow, and without cancellation near the
// turning points w = ±i·nu.
func root(nu float64, w complex128) complex128 {
	a, b := math.Abs(real(w)), math.Abs(imag(w))
	return squareRoot(complex(nu-b, a)) * squareRoot(complex(nu+b, -a))
}

// debye sums Debye's expansion, which for a large argument is Hankel's. It takes
// s = [root], size = |w|, and the span, which measures the distance from w to the
// turning points: term k is below (k-1)!/(2·span)^k. Those three are of shrink·w.
func debye(nu float64, w, low, s complex128, size, span, shrink float64) modified {
	below := imag(w) < 0
	if below {
		w, low = cmplx.Conj(w), cmplx.Conj(low)
	}
	inverse := reciprocal(s)
	p := times(nu, inverse)
	squared := p * p
	sumI, sumK, power := complex(1, 0), complex(1, 0), complex(1, 0)
	sign, bound, fall := 1.0, 1.0, 0.5/span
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
		bound *= float64(k) * fall
	}

	large, rest, phase := debyeExponent(nu, w, s, size, shrink)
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
	front := times(math.Sqrt(shrink), squareRoot(inverse))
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
func debyeExponent(nu float64, w, s complex128, size, shrink float64) (large float64, rest, phase complex128) {
	if t := times(1/nu, s); real(t)*real(t)+imag(t)*imag(t) < 0.25 {
		// Near the turning point the exponent is iπ·nu/2 + s - nu·atanh(s/nu).
		for k := 55.0; k > 1; k -= 2 {
			rest = t * t * (rest + complex(1/k, 0))
		}
		return 0, -s * rest, quarterTurns(nu)
	}
	top, shrunk := complex(nu, 0)+s, times(shrink, w)
	turned := top * complex(real(shrunk)/size, -imag(shrunk)/size)
	logarithm := complex(math.Log(cmplx.Abs(top)/size), math.Atan2(imag(turned), real(turned)))
	return real(w), times(nu, times(nu, reciprocal(s+shrunk))-logarithm), unit(imag(w))
}

// recur returns the functions at orders nu and nu+1. It takes K up the orders
// and the ratio of two I down them, the stable way for each, and scales I by
// the Wronskian. Unless steps is 0, k0 and k1 are K that many orders lower.
func recur(nu float64, w complex128, size, steps float64, k0, k1 complex128, needI bool) (at, next modified) {
	// For a small w, each order multiplies K by 2^-shift more than is stored.
	_, shift := math.Frexp(size)
	shift = min(shift-2, 0)
	scaled := ldexp(w, -shift)
	step, damping := times(2, reciprocal(scaled)), math.Ldexp(1, 2*shift)

	if steps == 0 {
		steps = math.Round(nu)
		if size <= 2 {
			k0, k1 = seriesK(nu-steps, scaled, shift, size)
			k1 *= step
		} else {
			k0, k1 = millerK(nu-steps, w, size)
		}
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
		norm := reciprocal(scaled * (i0*k1 + times(damping, i1*k0)))
		at.i, next.i = i0*norm, i1*norm
	}
	return at, next
}

// seriesK returns K(mu, w) and (w/2)·K(mu+1, w) by Temme's series, for |mu| ≤ ½
// and w = scaled·2^shift, whose modulus, size, is at most 2.
func seriesK(mu float64, scaled complex128, shift int, size float64) (k0, k1 complex128) {
	// 1/Γ(1 ± mu) is even ± mu·odd.
	var even, odd float64
	for j := len(reciprocalGamma) - 2; j >= 0; j -= 2 {
		even = even*mu*mu + reciprocalGamma[j]
		odd = odd*mu*mu + reciprocalGamma[j+1]
	}
	x, y := real(scaled), imag(scaled)
	logarithm := complex(-math.Log((x*x+y*y)/4)/2-float64(shift)*math.Ln2, -math.Atan2(y, x)) // of 2/w
	sigma := times(mu, logarithm)
	grown, phase := math.Exp(real(sigma)), unit(imag(sigma))
	up, down := times(grown, phase), times(1/grown, cmplx.Conj(phase))
	sinhOverSigma := complex(1, 0)
	if math.Abs(real(sigma)) > 0.6 {
		sinhOverSigma = times(0.5, up-down) * reciprocal(sigma)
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
	c, quarter := complex(1, 0), ldexp(scaled*scaled, 2*shift-2)
	for k := 1.0; k <= 8+3*size; k++ {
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
func millerK(mu float64, w complex128, size float64) (k0, k1 complex128) {
	u, above, sum := complex(1, 0), complex(0, 0), complex(1, 0)
	for n := math.Ceil(380/(size+real(w))) + 10; n > 1; n-- {
		u, above = times(n/((n-0.5)*(n-0.5)-mu*mu), times(2, (complex(n, 0)+w)*u)-times(n+1, above)), u
		sum += u
	}
	// The last step is apart because its divisor is zero at mu = ±½.
	toFirst := times((0.25-mu*mu)/2, reciprocal((1+w)*u-above))
	inverse := reciprocal(w)
	k0 = times(math.SqrtPi/math.Sqrt2*math.Exp(-real(w)), unit(-imag(w))) * squareRoot(inverse) * reciprocal(1+sum*toFirst)
	return k0, k0 * (1 + (complex(mu+0.5, 0)-u*toFirst)*inverse)
}
