package loops

import (
	"maps"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
)

// orderedLoops adds to more the loops that integers and floats share.
func orderedLoops[T ordered](more table) table {
	maps.Copy(more, table{
		graph.OpAdd: add[T], graph.OpSub: subtract[T], graph.OpMul: multiply[T], graph.OpNeg: negative[T],
		graph.OpSign: sign[T],
		graph.OpLess: less[T], graph.OpGreater: swapped(less[T]),
		graph.OpLessEqual: lessEqual[T], graph.OpGreaterEqual: swapped(lessEqual[T]),
		graph.OpEqual: equal[T], graph.OpNotEqual: notEqual[T],
	})
	return more
}

func add[T number](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	i := 0
	for ; i+4 <= n; i += 4 {
		z, x, y := Four(z, i), Four(x, i), Four(y, i)
		z[0], z[1], z[2], z[3] = x[0]+y[0], x[1]+y[1], x[2]+y[2], x[3]+y[3]
	}
	for ; i < n; i++ {
		z[i] = x[i] + y[i]
	}
}

func subtract[T number](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	i := 0
	for ; i+4 <= n; i += 4 {
		z, x, y := Four(z, i), Four(x, i), Four(y, i)
		z[0], z[1], z[2], z[3] = x[0]-y[0], x[1]-y[1], x[2]-y[2], x[3]-y[3]
	}
	for ; i < n; i++ {
		z[i] = x[i] - y[i]
	}
}

func multiply[T ordered](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	i := 0
	for ; i+4 <= n; i += 4 {
		z, x, y := Four(z, i), Four(x, i), Four(y, i)
		z[0], z[1], z[2], z[3] = x[0]*y[0], x[1]*y[1], x[2]*y[2], x[3]*y[3]
	}
	for ; i < n; i++ {
		z[i] = x[i] * y[i]
	}
}

func negative[T number](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[T](a, n) {
		z[i] = -x
	}
}

func sign[T ordered](n int, out, a, _, _ unsafe.Pointer) {
	z := block[T](out, n)
	for i, x := range block[T](a, n) {
		if x == x {
			x = T(bit(x > 0)) - T(bit(x < 0))
		}
		z[i] = x
	}
}

func less[T ordered](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[bool](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = x[i] < y[i]
	}
}

func lessEqual[T ordered](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[bool](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = x[i] <= y[i]
	}
}

func equal[T number](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[bool](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = x[i] == y[i]
	}
}

func notEqual[T number](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[bool](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = x[i] != y[i]
	}
}

func minimum[T ordered](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = min(x[i], y[i])
	}
}

func maximum[T ordered](n int, out, a, b, _ unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](a, n), block[T](b, n)
	for i := range z {
		z[i] = max(x[i], y[i])
	}
}

func whereLoop(t graph.Type) Loop {
	size := t.Size()
	switch {
	case size == 1:
		return where[uint8]
	case size == 2 && t.Align() == 2:
		return where[uint16]
	case size == 4 && t.Align() == 4:
		return where[uint32]
	case size == 8 && t.Align() == 8:
		return where[uint64]
	case t == graph.Complex64:
		return whereComplex[complex64]
	case t == graph.Complex128:
		return whereComplex[complex128]
	}
	return func(n int, out, a, b, c unsafe.Pointer) {
		z := block[byte](out, n*size)
		from := [2][]byte{block[byte](c, n*size), block[byte](b, n*size)}
		for i, pick := range block[uint8](a, n) {
			copy(z[i*size:][:size], from[pick&1][i*size:])
		}
	}
}

// where selects with a mask, since conditions on data defeat branch prediction.
func where[T unsigned](n int, out, a, b, c unsafe.Pointer) {
	z, x, y := block[T](out, n), block[T](b, n), block[T](c, n)
	for i, pick := range block[uint8](a, n) {
		z[i] = y[i] ^ (x[i]^y[i])&-T(pick)
	}
}

func whereComplex[T cplx](n int, out, a, b, c unsafe.Pointer) {
	z, from := block[T](out, n), [2][]T{block[T](c, n), block[T](b, n)}
	for i, pick := range block[uint8](a, n) {
		z[i] = from[pick&1][i]
	}
}
