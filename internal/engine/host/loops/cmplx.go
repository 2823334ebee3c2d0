package loops

import (
	"math"
	"math/cmplx"
)

// These functions follow those of package cmath step by step, so that the
// engines agree on every zero, infinity and NaN.

const (
	epsilon = 0x1p-52
	logMax  = 709 // the largest integer whose exponential is finite
)

var nan, inf = math.NaN(), math.Inf(1)

func infinite(x float64) bool { return math.IsInf(x, 0) }

func scale(z complex128, s float64) complex128 { return complex(real(z)*s, imag(z)*s) }

// safeScale is an even power of two that moves z away from overflow and from
// the denormals.
func safeScale(z complex128) float64 {
	switch m := max(math.Abs(real(z)), math.Abs(imag(z))); {
	case m > math.MaxFloat64/4 && finite(m):
		return 0.25
	case m < smallestNormal*0x1p54:
		return 0x1p54
	}
	return 1
}

func cmul(a, b complex128) complex128 {
	return complex(float64(real(a)*real(b))-float64(imag(a)*imag(b)), float64(real(a)*imag(b))+float64(imag(a)*real(b)))
}

// cdivide is Smith's method, on scaled operands.
func cdivide(a, b complex128) complex128 {
	if b == 0 {
		return scale(a, inf)
	}
	sa, sb := safeScale(a), safeScale(b)
	x, y, u, v := real(a)*sa, imag(a)*sa, real(b)*sb, imag(b)*sb
	if math.Abs(u) >= math.Abs(v) {
		r := v / u
		d := u + v*r
		return scale(complex((x+y*r)/d, (y-x*r)/d), sb/sa)
	}
	r := u / v
	d := v + u*r
	return scale(complex((x*r+y)/d, (y*r-x)/d), sb/sa)
}

func creciprocal(z complex128) complex128 {
	s := safeScale(z)
	x, y := real(z)*s, imag(z)*s
	if math.Abs(x) >= math.Abs(y) {
		r := y / x
		d := x + y*r
		return complex(s/d, -r*s/d)
	}
	r := x / y
	d := y + x*r
	return complex(r*s/d, -s/d)
}

func csign(z complex128) complex128 {
	switch x, y := real(z), imag(z); {
	case infinite(x) && infinite(y):
		return cmplx.NaN()
	case infinite(x):
		return complex(math.Copysign(1, x), 0)
	case infinite(y):
		return complex(0, math.Copysign(1, y))
	case z == 0:
		return 0
	}
	z = scale(z, safeScale(z))
	size := hypot(real(z), imag(z))
	return complex(real(z)/size, imag(z)/size)
}

func csqrt(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case infinite(y):
		return complex(inf, y)
	case x == inf:
		return complex(x, 0*y)
	case x == -inf:
		return complex(math.Abs(0*y), math.Copysign(x, y))
	case z == 0:
		return complex(0, y)
	}
	s := safeScale(z)
	t := math.Sqrt((math.Abs(x*s)+hypot(x*s, y*s))/2) / math.Sqrt(s)
	u := math.Abs(y) / (2 * t)
	if x >= 0 {
		return complex(t, math.Copysign(u, y))
	}
	return complex(u, math.Copysign(t, y))
}

// polarExp is k·e^x·(cos y + i sin y), which can be finite where e^x is not.
func polarExp(k, x, y float64) complex128 {
	r, q := reduce(y)
	z := complex(sinQuadrant(r, q+1), sinQuadrant(r, q))
	for i := 0; i < 2 && x > logMax; i++ {
		z, x, k = scale(z, k*exp(logMax)), x-logMax, 1
	}
	return scale(z, k*exp(x))
}

func cexp(z complex128) complex128 {
	switch x, y := real(z), imag(z); {
	case y == 0:
		return complex(exp(x), y)
	case x == inf && !finite(y):
		return complex(x, nan)
	case x == -inf && !finite(y):
		return complex(0, math.Copysign(0, y))
	default:
		return polarExp(1, x, y)
	}
}

func cexpm1(z complex128) complex128 {
	x, y := real(z), imag(z)
	if x > logMax && finite(x) && finite(y) {
		return cexp(z) - 1
	}
	s := sin(y / 2)
	return complex(math.Expm1(x)*cos(y)-2*s*s, exp(x)*sin(y))
}

// logAbs is log |z|, accurate near the unit circle and at both ends of the range.
func logAbs(z complex128) float64 {
	x, y := math.Abs(real(z)), math.Abs(imag(z))
	if big, small := max(x, y), min(x, y); big > 0.5 && big < 2 {
		return math.Log1p((big-1)*(big+1)+small*small) / 2
	}
	s := safeScale(z)
	return math.Log(hypot(x*s, y*s)) - math.Logb(s)*math.Ln2
}

func clog(z complex128) complex128 { return complex(logAbs(z), atan2(imag(z), real(z))) }

func clog1p(z complex128) complex128 {
	x, y := real(z), imag(z)
	if math.Abs(x) < 0.5 && math.Abs(y) < 0.5 {
		return complex(math.Log1p(x*(x+2)+y*y)/2, atan2(y, x+1))
	}
	return clog(complex(x+1, y))
}

// cmulInfinite is the product, but infinite rather than NaN when a factor is infinite.
func cmulInfinite(a, b complex128) complex128 {
	p := cmul(a, b)
	if !math.IsNaN(real(p)) || !math.IsNaN(imag(p)) || !cmplx.IsInf(a) && !cmplx.IsInf(b) {
		return p
	}
	direction := func(z complex128) complex128 {
		part := func(x float64) float64 {
			if cmplx.IsInf(z) || math.IsNaN(x) {
				return math.Copysign(float64(bit(infinite(x))), x)
			}
			return x
		}
		return complex(part(real(z)), part(imag(z)))
	}
	return scale(cmul(direction(a), direction(b)), inf)
}

// Integer exponents below 100 multiply, as NumPy's do, so that small powers are exact.
func cpow(a, b complex128) complex128 {
	n := real(b)
	switch {
	case b == 0:
		return 1
	case a == 0 && n > 0:
		return 0
	case a == 0:
		return cmplx.NaN()
	case imag(b) != 0 || !(math.Abs(n) < 100) || n != math.Trunc(n):
		w := cmulInfinite(b, clog(a))
		// The sign of a NaN from 0·∞ can become that of a zero. It is negative on amd64, and
		// positive on arm64.
		if math.IsNaN(imag(w)) && !math.IsNaN(real(a)) && !math.IsNaN(imag(a)) && !math.IsNaN(n) && !math.IsNaN(imag(b)) {
			w = complex(real(w), math.Copysign(nan, -1))
		}
		return cexp(w)
	case n == 1:
		return a
	case n == 2:
		return cmul(a, a)
	case n == 3:
		return cmul(a, cmul(a, a))
	}
	p := complex128(1)
	for k := int(math.Abs(n)); k > 0; k >>= 1 {
		if k&1 != 0 {
			p = cmul(p, a)
		}
		a = cmul(a, a)
	}
	if n < 0 {
		return cdivide(1, p)
	}
	return p
}

// mirrored turns an odd circular function into its hyperbolic twin, and back.
func mirrored(f func(complex128) complex128) func(complex128) complex128 {
	return func(z complex128) complex128 {
		w := f(complex(imag(z), real(z)))
		return complex(imag(w), real(w))
	}
}

func csinh(z complex128) complex128 {
	switch x, y := real(z), imag(z); {
	case y == 0:
		return complex(sinh(x), y)
	case !finite(y) && (x == 0 || infinite(x)):
		return complex(x, nan)
	case math.Abs(x) > logMax:
		w := polarExp(0.5, math.Abs(x), y)
		return complex(math.Copysign(1, x)*real(w), imag(w))
	default:
		return complex(sinh(x)*cos(y), cosh(x)*sin(y))
	}
}

func ccosh(z complex128) complex128 {
	switch x, y := real(z), imag(z); {
	case y == 0:
		return complex(cosh(x), math.Copysign(0, x)*y)
	case !finite(y) && x == 0:
		return complex(nan, 0)
	case !finite(y) && infinite(x):
		return complex(inf, nan)
	case math.Abs(x) > logMax:
		w := polarExp(0.5, math.Abs(x), y)
		return complex(real(w), math.Copysign(1, x)*imag(w))
	default:
		return complex(cosh(x)*cos(y), sinh(x)*sin(y))
	}
}

func ccos(z complex128) complex128 { return ccosh(complex(-imag(z), real(z))) }

// ctanh is Kahan's formula, which has no cancellation near the poles.
func ctanh(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case y == 0:
		return complex(math.Tanh(x), y)
	case !finite(y) && infinite(x):
		return complex(math.Copysign(1, x), math.Copysign(0, y))
	case !finite(y) && x == 0:
		return complex(x, nan)
	case !finite(y):
		return cmplx.NaN()
	case math.Abs(x) > 27:
		e := exp(-math.Abs(x))
		return complex(math.Copysign(1, x), 4*sin(y)*cos(y)*e*e)
	}
	t, s := tan(y), sinh(x)
	b := 1 + t*t
	d := 1 + b*s*s
	return complex(b*math.Sqrt(1+s*s)*s/d, t/d)
}

// huge reports whether z is so large that 1 vanishes beside it.
func huge(z complex128) bool { return math.Abs(real(z)) > 1/epsilon || math.Abs(imag(z)) > 1/epsilon }

// The inverse sine and cosine are Kahan's, from the roots of 1 - z and 1 + z.
func casin(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case huge(z):
		return complex(atan2(x, math.Abs(y)), math.Copysign(logAbs(z)+math.Ln2, y))
	case x == 0:
		return complex(x, math.Asinh(y))
	}
	m, p := csqrt(complex(1-x, -y)), csqrt(complex(1+x, y))
	return complex(atan2(x, real(m)*real(p)-imag(m)*imag(p)), math.Asinh(real(m)*imag(p)-imag(m)*real(p)))
}

func cacos(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case huge(z):
		return complex(atan2(math.Abs(y), x), -math.Copysign(logAbs(z)+math.Ln2, y))
	case x == 0:
		return complex(math.Pi/2, -math.Asinh(y))
	}
	m, p := csqrt(complex(1-x, -y)), csqrt(complex(1+x, y))
	return complex(2*atan2(real(m), real(p)), math.Asinh(real(p)*imag(m)-imag(p)*real(m)))
}

func cacosh(z complex128) complex128 {
	w := cacos(z)
	if math.IsNaN(imag(z)) {
		return complex(math.Abs(imag(w)), nan)
	}
	return complex(math.Abs(imag(w)), math.Copysign(real(w), imag(z)))
}

func catanh(z complex128) complex128 {
	x, y := math.Abs(real(z)), imag(z)
	var re, im float64
	switch {
	case huge(z):
		if !cmplx.IsInf(z) {
			re = real(creciprocal(z))
		}
		im = math.Pi / 2
		if math.IsNaN(y) || math.IsNaN(x) && !infinite(y) {
			im = nan
		}
	case x == 0:
		im = math.Atan(y)
	default:
		re = math.Log1p(4*x/((1-x)*(1-x)+y*y)) / 4
		if x == 1 && math.Abs(y) < epsilon { // the square of y would underflow
			re = (math.Ln2 - log(math.Abs(y))) / 2
		}
		im = atan2(2*y, (1-x)*(1+x)-y*y) / 2
	}
	return complex(math.Copysign(re, real(z)), math.Copysign(im, y))
}
