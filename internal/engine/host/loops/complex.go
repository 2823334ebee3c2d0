package loops

import (
	"math"
	"math/cmplx"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
)

// parts is a complex number whose parts generic code can reach.
type parts[T float] struct{ re, im T }

func complexLoops[C cplx, T float]() table {
	return table{
		graph.OpAdd: add[C], graph.OpSub: subtract[C], graph.OpMul: complexMultiply[T], graph.OpNeg: negative[C],
		graph.OpDiv: widenedComplex2[C](cdivide), graph.OpPow: widenedComplex2[C](cpow),
		graph.OpReciprocal: widenedComplex[C](creciprocal), graph.OpSign: widenedComplex[C](csign),
		graph.OpAbs:  each(func(z parts[T]) T { return T(hypot(float64(z.re), float64(z.im))) }),
		graph.OpReal: realPart[T], graph.OpImag: imagPart[T], graph.OpConj: conjugate[T],

		graph.OpEqual: equal[C], graph.OpNotEqual: notEqual[C],
		graph.OpLess: eachPair(parts[T].less), graph.OpGreater: swapped(eachPair(parts[T].less)),
		graph.OpLessEqual: eachPair(parts[T].lessEqual), graph.OpGreaterEqual: swapped(eachPair(parts[T].lessEqual)),
		graph.OpMinimum: choose(func(x, y parts[T]) bool { return x.isNaN() || x.lessEqual(y) }),
		graph.OpMaximum: choose(func(x, y parts[T]) bool { return x.isNaN() || y.lessEqual(x) }),
		graph.OpFMin:    choose(func(x, y parts[T]) bool { return y.isNaN() || x.lessEqual(y) }),
		graph.OpFMax:    choose(func(x, y parts[T]) bool { return y.isNaN() || y.lessEqual(x) }),

		graph.OpIsNaN:    each(parts[T].isNaN),
		graph.OpIsInf:    each(func(z C) bool { return cmplx.IsInf(complex128(z)) }),
		graph.OpIsFinite: each(func(z parts[T]) bool { return finite(float64(z.re)) && finite(float64(z.im)) }),
		graph.OpRint:     func(n int, out, a, _, _ unsafe.Pointer) { rint[T](2*n, out, a, nil, nil) },

		graph.OpSqrt: widenedComplex[C](csqrt), graph.OpExp: widenedComplex[C](cexp),
		graph.OpExp2:  widenedComplex[C](func(z complex128) complex128 { return cexp(scale(z, math.Ln2)) }),
		graph.OpExpm1: widenedComplex[C](cexpm1), graph.OpLog: widenedComplex[C](clog), graph.OpLog1p: widenedComplex[C](clog1p),
		graph.OpLog2:  widenedComplex[C](func(z complex128) complex128 { return scale(clog(z), math.Log2E) }),
		graph.OpLog10: widenedComplex[C](func(z complex128) complex128 { return scale(clog(z), math.Log10E) }),

		graph.OpSinh: widenedComplex[C](csinh), graph.OpSin: widenedComplex[C](mirrored(csinh)),
		graph.OpCosh: widenedComplex[C](ccosh), graph.OpCos: widenedComplex[C](ccos),
		graph.OpTanh: widenedComplex[C](ctanh), graph.OpTan: widenedComplex[C](mirrored(ctanh)),
		graph.OpArcSin: widenedComplex[C](casin), graph.OpArcSinh: widenedComplex[C](mirrored(casin)),
		graph.OpArcCos: widenedComplex[C](cacos), graph.OpArcCosh: widenedComplex[C](cacosh),
		graph.OpArcTanh: widenedComplex[C](catanh), graph.OpArcTan: widenedComplex[C](mirrored(catanh)),
	}
}

// widenedComplex makes a loop that computes in complex128.
func widenedComplex[C cplx](f func(complex128) complex128) Loop {
	return each(func(z C) C { return C(f(complex128(z))) })
}

func widenedComplex2[C cplx](f func(a, b complex128) complex128) Loop {
	return eachPair(func(a, b C) C { return C(f(complex128(a), complex128(b))) })
}

func choose[T any](first func(x, y T) bool) Loop {
	return eachPair(func(x, y T) T {
		if first(x, y) {
			return x
		}
		return y
	})
}

func (x parts[T]) isNaN() bool { return x.re != x.re || x.im != x.im }

// The order is by real part, then by imaginary part. A NaN in either is unordered.
func (x parts[T]) less(y parts[T]) bool {
	return x.re < y.re && !x.isNaN() && !y.isNaN() || x.re == y.re && x.im < y.im
}

func (x parts[T]) lessEqual(y parts[T]) bool { return x == y || x.less(y) }

// complexMultiply rounds each product, as the devices do. Go's own operator
// widens complex64, and fuses on some processors.
func complexMultiply[T float](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[parts[T]](out, n), block[parts[T]](a, n), block[parts[T]](b, n)
	for i := range z {
		x, y := x[i], y[i]
		z[i] = parts[T]{T(x.re*y.re) - T(x.im*y.im), T(x.re*y.im) + T(x.im*y.re)} //nolint:unconvert // a conversion forbids fusing
	}
}

func realPart[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[parts[T]](a, n) {
		z[i] = x.re
	}
}

func imagPart[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[parts[T]](a, n) {
		z[i] = x.im
	}
}

func conjugate[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[parts[T]](out, n)
	for i, x := range block[parts[T]](a, n) {
		z[i] = parts[T]{x.re, -x.im}
	}
}

func join[T float](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[parts[T]](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = parts[T]{x[i], y[i]}
	}
}
