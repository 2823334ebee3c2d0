package loops

import (
	"math"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
)

func floatLoops[T float]() table {
	return orderedLoops[T](table{
		graph.OpDiv: divide[T], graph.OpReciprocal: reciprocal[T], graph.OpAbs: floatAbs[T],
		graph.OpFloorDiv: eachPair(floorQuotient[T]), graph.OpMod: eachPair(floorRemainder[T]),
		graph.OpFmod: widened2[T](fmod), graph.OpPow: widened2[T](pow),
		graph.OpMinimum: minimum[T], graph.OpMaximum: maximum[T], graph.OpFMin: fmin[T], graph.OpFMax: fmax[T],

		graph.OpIsNaN: isNaN[T], graph.OpIsInf: isInf[T], graph.OpIsFinite: isFinite[T],
		graph.OpSignBit: signBit[T], graph.OpCopySign: copySign[T], graph.OpNextAfter: eachPair(nextAfter[T]),
		graph.OpLdexp:    eachPair(func(x T, e int32) T { return T(math.Ldexp(float64(x), int(e))) }),
		graph.OpMantissa: each(func(x T) T { m, _ := math.Frexp(float64(x)); return T(m) }),
		graph.OpExponent: each(func(x T) int32 { _, e := math.Frexp(float64(x)); return int32(e) }),
		graph.OpFloor:    floor[T], graph.OpCeil: ceil[T], graph.OpTrunc: trunc[T], graph.OpRint: rint[T],

		graph.OpSqrt: sqrt[T], graph.OpCbrt: widened[T](math.Cbrt), graph.OpHypot: widened2[T](hypot),
		graph.OpExp: widened[T](exp), graph.OpExp2: widened[T](math.Exp2), graph.OpExp10: widened[T](exp10),
		graph.OpExpm1: widened[T](expm1), graph.OpLog1p: widened[T](math.Log1p),
		graph.OpLog: widened[T](log), graph.OpLog2: widened[T](log2), graph.OpLog10: widened[T](log10),

		graph.OpSin: widened[T](sin), graph.OpCos: widened[T](cos), graph.OpTan: widened[T](tan),
		graph.OpArcSin: widened[T](asin), graph.OpArcCos: widened[T](acos), graph.OpArcTan: widened[T](math.Atan),
		graph.OpArcTan2: widened2[T](atan2),
		graph.OpSinh:    widened[T](sinh), graph.OpCosh: widened[T](cosh), graph.OpTanh: widened[T](math.Tanh),
		graph.OpArcSinh: widened[T](math.Asinh), graph.OpArcCosh: widened[T](math.Acosh),
		graph.OpArcTanh: widened[T](math.Atanh),
		graph.OpSinPi:   widened[T](sinPi), graph.OpCosPi: widened[T](cosPi), graph.OpTanPi: widened[T](tanPi),

		graph.OpErf: widened[T](math.Erf), graph.OpErfc: widened[T](math.Erfc),
		graph.OpGamma: widened[T](gamma), graph.OpGammaLn: widened[T](gammaLn),
		graph.OpComplex: join[T],
	})
}

// widened makes a loop that computes in float64.
func widened[T float](f func(float64) float64) Loop {
	return func(n int, out, a, _, _ unsafe.Pointer) {
		z := block[T](out, n)
		for i, x := range block[T](a, n) {
			z[i] = T(f(float64(x)))
		}
	}
}

func widened2[T float](f func(x, y float64) float64) Loop {
	return func(n int, out, a, b, _ unsafe.Pointer) {
		z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
		for i := range z {
			z[i] = T(f(float64(x[i]), float64(y[i])))
		}
	}
}

func divide[T float](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = x[i] / y[i]
	}
}

func reciprocal[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[T](a, n) {
		z[i] = 1 / x
	}
}

func floatAbs[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[T](a, n) {
		z[i] = T(math.Abs(float64(x)))
	}
}

func fmin[T float](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		switch x, y := x[i], y[i]; {
		case x != x:
			z[i] = y
		case y != y:
			z[i] = x
		default:
			z[i] = min(x, y)
		}
	}
}

func fmax[T float](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		switch x, y := x[i], y[i]; {
		case x != x:
			z[i] = y
		case y != y:
			z[i] = x
		default:
			z[i] = max(x, y)
		}
	}
}

func isNaN[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[bool](out, n)
	for i, x := range block[T](a, n) {
		z[i] = x != x
	}
}

func isInf[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[bool](out, n)
	for i, x := range block[T](a, n) {
		z[i] = math.Abs(float64(x)) > math.MaxFloat64
	}
}

func isFinite[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[bool](out, n)
	for i, x := range block[T](a, n) {
		z[i] = math.Abs(float64(x)) <= math.MaxFloat64
	}
}

func signBit[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[bool](out, n)
	for i, x := range block[T](a, n) {
		z[i] = math.Signbit(float64(x))
	}
}

func copySign[T float](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = T(math.Copysign(float64(x[i]), float64(y[i])))
	}
}

func floor[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[T](a, n) {
		z[i] = T(math.Floor(float64(x)))
	}
}

func ceil[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[T](a, n) {
		z[i] = T(math.Ceil(float64(x)))
	}
}

func trunc[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[T](a, n) {
		z[i] = T(math.Trunc(float64(x)))
	}
}

func rint[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[T](a, n) {
		z[i] = T(math.RoundToEven(float64(x)))
	}
}

func sqrt[T float](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[T](a, n) {
		z[i] = T(math.Sqrt(float64(x)))
	}
}

func nextAfter[T float](x, y T) T {
	switch {
	case x == y:
		return y
	case unsafe.Sizeof(x) == 4:
		return T(math.Nextafter32(float32(x), float32(y)))
	}
	return T(math.Nextafter(float64(x), float64(y)))
}

// fmod is math.Mod, which takes a step for each bit of the quotient.
func fmod(x, y float64) float64 {
	a, b := math.Abs(x), math.Abs(y)
	if a < b {
		return x
	}
	q := math.Trunc(a / b)
	if !(q < 1<<52) {
		return math.Mod(x, y)
	}
	r := math.FMA(-q, b, a)
	if r < 0 { // the quotient was rounded up to a whole number
		r += b
	}
	return math.Copysign(r, x)
}

func floorRemainder[T float](x, y T) T {
	r := T(fmod(float64(x), float64(y)))
	switch {
	case r == 0:
		return T(math.Copysign(0, float64(y)))
	case (r < 0) != (y < 0):
		return r + y
	}
	return r
}

// floorQuotient starts from the exact remainder, so that 1 // 0.1 is 9.
func floorQuotient[T float](x, y T) T {
	if y == 0 {
		return x / y
	}
	r := T(fmod(float64(x), float64(y)))
	q := (x - r) / y
	if r != 0 && (r < 0) != (y < 0) {
		q--
	}
	if q == 0 {
		return T(math.Copysign(0, float64(x/y)))
	}
	whole := T(math.Floor(float64(q)))
	if q-whole > 0.5 {
		whole++
	}
	return whole
}
