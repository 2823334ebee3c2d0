package random

import (
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/nd"
)

// fillers are the ways to fill a shape from one cipher, with words of one size.
type fillers struct {
	words, normals func(shape []int, k0, k1, c0, c1 nd.Expr) nd.Expr
	integers       func(shape []int, k0, k1, c0, c1 nd.Expr, low, last, threshold uint64) nd.Expr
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

// reserve sets aside the draw's blocks, and returns their stream with the halves of its key and
// counter. A program reserves others each time that it computes the draw.
func (d draw) reserve() (first Stream, halves [graph.DrawWords]*graph.Node) {
	perBlock := 4
	if d.wide() {
		perBlock = 2
	}
	g, blocks := d.generator, uint64((graph.Count(d.shape)+perBlock-1)/perBlock)
	first = g.Reserve(blocks)
	return first, graph.Drawn(first.halves(), func() [graph.DrawWords]uint64 { return g.Reserve(blocks).halves() })
}

func (s Stream) halves() [graph.DrawWords]uint64 {
	k, c := s.key, s.counter
	return [...]uint64{join(k.x, k.y), join(k.z, k.w), join(c.x, c.y), join(c.z, c.w)}
}

func exprOf(n *graph.Node) nd.Expr { return nd.Expr(handle.ExprOf(n)) }

// begin is reserve for the fillers.
func (d draw) begin() (f fillers, k0, k1, c0, c1 nd.Expr) {
	s, h := d.reserve()
	return fillersOf(s.algorithm, d.wide()), exprOf(h[0]), exprOf(h[1]), exprOf(h[2]), exprOf(h[3])
}

// stream is reserve for a function that takes a [Stream], whose memory starts with the halves.
func (d draw) stream() nd.Expr {
	s, halves := d.reserve()
	result := handle.Expr(nd.Const(s)).Node()
	call := result.In[0]
	return exprOf(result.With(nil, call.With(nil, append(halves[:], call.In[len(halves):]...)...)))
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
