package host

import (
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine/host/loops"
)

// productLoops compute a*b and a*b + c, where a scaling loop reads only one a.
// Cheap loops spend their time on loads and stores, and these save a third to a
// half of them. Each rounds the product, so the bits are those of separate loops.
type productLoops struct {
	scale, scaleAdd, multiplyAdd loops.Loop
	// addRows adds up the products in each row of two contiguous tables.
	addRows func(out, a, b unsafe.Pointer, rows, columns int)
}

var productLoopsOf = map[graph.Type]productLoops{
	graph.Float32: {scale[float32], scaleAdd[float32], multiplyAdd[float32], addProductRows[float32]},
	graph.Float64: {scale[float64], scaleAdd[float64], multiplyAdd[float64], addProductRows[float64]},
}

// uses counts the reads of each slot.
func (b *body) uses() []int {
	uses := make([]int, len(b.slots))
	for _, c := range b.code {
		for _, s := range c.in {
			uses[s]++
		}
	}
	for _, s := range b.values {
		uses[s]++
	}
	return uses
}

// leaveProduct takes a product of type t that only value number i reads out of the code. That value
// becomes one factor, and a new last value the other.
func (b *body) leaveProduct(i int, t graph.Type) bool {
	at := slices.IndexFunc(b.code, func(c instruction) bool { return c.op == graph.OpMul && c.out == b.values[i] })
	if at < 0 || b.code[at].result != t || b.code[at].scales || b.uses()[b.values[i]] > 1 {
		return false
	}
	b.values[i] = b.code[at].in[0]
	b.values = append(b.values, b.code[at].in[1])
	b.code = slices.Delete(b.code, at, at+1)
	b.allocate(b.block)
	return true
}

// fuseProducts puts the product loops into a body's code.
func (b *body) fuseProducts() {
	uses := b.uses()
	products := map[int]*instruction{} // by slot, those that are read once
	for i := range b.code {
		c := &b.code[i]
		fused, ok := productLoopsOf[c.result]
		switch {
		case ok && c.op == graph.OpMul:
			if b.slots[c.in[1]].uniform {
				slices.Reverse(c.in)
			}
			if c.scales = b.slots[c.in[0]].uniform; c.scales {
				c.loop = fused.scale
			}
			if uses[c.out] == 1 {
				products[c.out] = c
			}
		case ok && c.op == graph.OpAdd:
			if products[c.in[1]] != nil {
				slices.Reverse(c.in)
			}
			if p := products[c.in[0]]; p != nil {
				c.in, c.scales, c.loop, p.in = append(p.in, c.in[1]), p.scales, fused.multiplyAdd, nil
				if c.scales {
					c.loop = fused.scaleAdd
				}
			}
		}
	}
	b.code = slices.DeleteFunc(b.code, func(c instruction) bool { return c.op == graph.OpMul && c.in == nil })
}

func scale[T float32 | float64](n int, out, a, b, _ unsafe.Pointer) {
	z, s, x := unsafe.Slice((*T)(out), n), *(*T)(a), unsafe.Slice((*T)(b), n)
	i := 0
	for ; i+4 <= n; i += 4 {
		z, x := loops.Four(z, i), loops.Four(x, i)
		z[0], z[1], z[2], z[3] = s*x[0], s*x[1], s*x[2], s*x[3]
	}
	for ; i < n; i++ {
		z[i] = s * x[i]
	}
}

//nolint:unconvert // a conversion keeps Go from fusing a product with a sum
func scaleAdd[T float32 | float64](n int, out, a, b, c unsafe.Pointer) {
	z, s, x, y := unsafe.Slice((*T)(out), n), *(*T)(a), unsafe.Slice((*T)(b), n), unsafe.Slice((*T)(c), n)
	i := 0
	for ; i+4 <= n; i += 4 {
		z, x, y := loops.Four(z, i), loops.Four(x, i), loops.Four(y, i)
		z[0], z[1], z[2], z[3] = T(s*x[0])+y[0], T(s*x[1])+y[1], T(s*x[2])+y[2], T(s*x[3])+y[3]
	}
	for ; i < n; i++ {
		z[i] = T(s*x[i]) + y[i]
	}
}

//nolint:unconvert // a conversion keeps Go from fusing a product with a sum
func multiplyAdd[T float32 | float64](n int, out, a, b, c unsafe.Pointer) {
	z, w, x, y := unsafe.Slice((*T)(out), n), unsafe.Slice((*T)(a), n), unsafe.Slice((*T)(b), n), unsafe.Slice((*T)(c), n)
	i := 0
	for ; i+4 <= n; i += 4 {
		z, w, x, y := loops.Four(z, i), loops.Four(w, i), loops.Four(x, i), loops.Four(y, i)
		z[0], z[1], z[2], z[3] = T(w[0]*x[0])+y[0], T(w[1]*x[1])+y[1], T(w[2]*x[2])+y[2], T(w[3]*x[3])+y[3]
	}
	for ; i < n; i++ {
		z[i] = T(w[i]*x[i]) + y[i]
	}
}

func addProductRows[T float32 | float64](out, a, b unsafe.Pointer, rows, columns int) {
	x, y := unsafe.Slice((*T)(a), rows*columns), unsafe.Slice((*T)(b), rows*columns)
	totals := unsafe.Slice((*T)(out), rows)
	for row := range totals {
		totals[row] = sumProducts(x[row*columns:][:columns], y[row*columns:][:columns])
	}
}

// sumProducts is [sum] of the products, in the same order.
//
//nolint:unconvert // a conversion keeps Go from fusing a product with a sum
func sumProducts[T float32 | float64](xs, ys []T) T {
	if len(xs) > sumLeaf {
		half := len(xs) / 16 * 8
		return sumProducts(xs[:half], ys[:half]) + sumProducts(xs[half:], ys[half:])
	}
	var a, b, c, d, e, f, g, h T
	i := 0
	for ; i+8 <= len(xs); i += 8 {
		x, y := loops.Four(xs, i), loops.Four(ys, i)
		a, b, c, d = a+T(x[0]*y[0]), b+T(x[1]*y[1]), c+T(x[2]*y[2]), d+T(x[3]*y[3])
		x, y = loops.Four(xs, i+4), loops.Four(ys, i+4)
		e, f, g, h = e+T(x[0]*y[0]), f+T(x[1]*y[1]), g+T(x[2]*y[2]), h+T(x[3]*y[3])
	}
	for ; i < len(xs); i++ {
		a += T(xs[i] * ys[i])
	}
	return ((a + b) + (c + d)) + ((e + f) + (g + h))
}
