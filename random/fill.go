package random

import (
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// fillers are the ways to fill a shape from one cipher, with words of one size.
type fillers struct {
	words, normals func(shape []int, k0, k1, c0, c1 uint64) nd.Expr
	integers       func(shape []int, k0, k1, c0, c1, low, last, threshold uint64) nd.Expr
}

func fillersOf(algorithm uint32, wide bool) (f fillers) {
	switch {
	case algorithm == philoxAlgorithm && wide:
		f.words, f.normals, f.integers = philoxBits64Expr, philoxNormals64Expr, philoxIntegers64Expr
	case algorithm == philoxAlgorithm:
		f.words, f.normals, f.integers = philoxBits32Expr, philoxNormals32Expr, philoxIntegers32Expr
	case wide:
		f.words, f.normals, f.integers = threefryBits64Expr, threefryNormals64Expr, threefryIntegers64Expr
	default:
		f.words, f.normals, f.integers = threefryBits32Expr, threefryNormals32Expr, threefryIntegers32Expr
	}
	return f
}

func (d draw) wide() bool { return d.t.Size() == 8 }

func (d draw) reserve() Stream {
	perBlock := 4
	if d.wide() {
		perBlock = 2
	}
	return d.generator.Reserve(uint64((graph.Count(d.shape) + perBlock - 1) / perBlock))
}

// begin reserves the draw's blocks, and returns the halves of their key and counter.
func (d draw) begin() (f fillers, k0, k1, c0, c1 uint64) {
	s := d.reserve()
	k, c := s.key, s.counter
	return fillersOf(s.algorithm, d.wide()), join(k.x, k.y), join(k.z, k.w), join(c.x, c.y), join(c.z, c.w)
}

// words returns a word for each element, of 64 bits if the element has them.
func (d draw) words() nd.Expr {
	f, k0, k1, c0, c1 := d.begin()
	return f.words(d.shape, k0, k1, c0, c1)
}

func (d draw) normals() nd.Expr {
	f, k0, k1, c0, c1 := d.begin()
	return f.normals(d.shape, k0, k1, c0, c1)
}

func (d draw) integers(v interval) nd.Expr {
	f, k0, k1, c0, c1 := d.begin()
	return f.integers(d.shape, k0, k1, c0, c1, v.low, v.last, v.threshold)
}
