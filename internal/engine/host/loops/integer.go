package loops

import (
	"math/bits"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
)

// A bool is the byte 0 or 1.
func boolLoops() table {
	loops := orderedLoops[uint8](table{
		graph.OpAnd: and[uint8], graph.OpMinimum: and[uint8], graph.OpFMin: and[uint8],
		graph.OpOr: or[uint8], graph.OpMaximum: or[uint8], graph.OpFMax: or[uint8],
		graph.OpXor: xor[uint8], graph.OpInvert: not[uint8],
	})
	loops[graph.OpAdd] = or[uint8]
	return loops
}

func integerLoops[T integer]() table {
	return orderedLoops[T](table{
		graph.OpFloorDiv: floorDivide[T], graph.OpMod: modulo[T], graph.OpFmod: truncatedModulo[T],
		graph.OpPow: eachPair(integerPower[T]), graph.OpAbs: integerAbs[T],
		graph.OpGCD: eachPair(gcd[T]), graph.OpLCM: eachPair(lcm[T]),
		graph.OpMinimum: minimum[T], graph.OpFMin: minimum[T], graph.OpMaximum: maximum[T], graph.OpFMax: maximum[T],
		graph.OpAnd: and[T], graph.OpOr: or[T], graph.OpXor: xor[T], graph.OpInvert: invert[T],
		graph.OpLeftShift: leftShift[T], graph.OpRightShift: rightShift[T], graph.OpBitCount: bitCount[T],
	})
}

func and[T integer](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = x[i] & y[i]
	}
}

func or[T integer](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = x[i] | y[i]
	}
}

func xor[T integer](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = x[i] ^ y[i]
	}
}

func invert[T integer](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[T](a, n) {
		z[i] = ^x
	}
}

func not[T uint8](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[T](a, n) {
		z[i] = x ^ 1
	}
}

// A negative count shifts every bit out, as a huge one does.
func leftShift[T integer](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = x[i] << uint64(y[i])
	}
}

func rightShift[T integer](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = x[i] >> uint64(y[i])
	}
}

func bitCount[T integer](n int, out, a, _, _ unsafe.Pointer) {
	z := block[uint8](out, n)
	for i, x := range block[T](a, n) {
		z[i] = uint8(bits.OnesCount64(magnitude(x)))
	}
}

func integerAbs[T integer](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[T](a, n) {
		z[i] = T(magnitude(x))
	}
}

func floorDivide[T integer](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		var q T
		if x, y := x[i], y[i]; y != 0 {
			q = x/y - T(bit(x%y != 0)&bit(x^y < 0))
		}
		z[i] = q
	}
}

func modulo[T integer](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		var r T
		if y := y[i]; y != 0 {
			r = x[i] % y
			r += y & -T(bit(r != 0)&bit(r^y < 0))
		}
		z[i] = r
	}
}

func truncatedModulo[T integer](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		var r T
		if y[i] != 0 {
			r = x[i] % y[i]
		}
		z[i] = r
	}
}

func magnitude[T integer](x T) uint64 {
	m := uint64(x)
	if x < 0 {
		m = -m
	}
	return m
}

func integerPower[T integer](x, y T) T {
	p := T(1)
	for ; y > 0; y >>= 1 {
		if y&1 != 0 {
			p *= x
		}
		x *= x
	}
	return p
}

func euclid(x, y uint64) uint64 {
	for y != 0 {
		x, y = y, x%y
	}
	return x
}

func gcd[T integer](x, y T) T { return T(euclid(magnitude(x), magnitude(y))) }

func lcm[T integer](x, y T) T {
	a, b := magnitude(x), magnitude(y)
	return T(a / max(euclid(a, b), 1) * b)
}
