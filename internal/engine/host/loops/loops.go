package loops

import (
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
)

// Loop computes n elements of out from the operands a, b and c, of which it
// ignores those that it does not take. Out may be the same block as an operand
// whose elements have the same size.
type Loop = func(n int, out, a, b, c unsafe.Pointer)

type (
	signed interface {
		int8 | int16 | int32 | int64
	}
	unsigned interface {
		uint8 | uint16 | uint32 | uint64
	}
	integer interface{ signed | unsigned }
	float   interface{ float32 | float64 }
	ordered interface{ integer | float }
	cplx    interface{ complex64 | complex128 }
	number  interface{ ordered | cplx }
)

// table holds the loops for one type.
type table map[graph.Op]Loop

var tables = [...]table{
	graph.Bool: boolLoops(),
	graph.Int8: integerLoops[int8](), graph.Uint8: integerLoops[uint8](),
	graph.Int16: integerLoops[int16](), graph.Uint16: integerLoops[uint16](),
	graph.Int32: integerLoops[int32](), graph.Uint32: integerLoops[uint32](),
	graph.Int64: integerLoops[int64](), graph.Uint64: integerLoops[uint64](),
	graph.Float32: float32Loops(), graph.Float64: floatLoops[float64](),
	graph.Complex64:  complexLoops[complex64, float32](),
	graph.Complex128: complexLoops[complex128, float64](),
}

// block views n elements of memory.
func block[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

// Four views the elements from i to i+4, for a loop that is unrolled by hand.
func Four[T any](xs []T, i int) *[4]T {
	return (*[4]T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(xs)), uintptr(i)*unsafe.Sizeof(xs[0])))
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// each makes a loop of a function that is costly enough to hide the call.
func each[T, R any](f func(T) R) Loop {
	return func(n int, out, a, _, _ unsafe.Pointer) {
		z := block[R](out, n)
		for i, x := range block[T](a, n) {
			z[i] = f(x)
		}
	}
}

// eachPair is [each] for two operands.
func eachPair[T, U, R any](f func(T, U) R) Loop {
	return func(n int, out, a, b, _ unsafe.Pointer) {
		z, y := block[R](out, n), block[U](b, n)
		for i, x := range block[T](a, n) {
			z[i] = f(x, y[i])
		}
	}
}

func swapped(loop Loop) Loop {
	return func(n int, out, a, b, _ unsafe.Pointer) { loop(n, out, b, a, nil) }
}
