package host

import (
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/graph"
	"github.com/clove/clove/internal/host/loops"
)

// productLoops compute a*b and a*b + c, where a scaling loop reads only one a.
// Cheap loops spend their time on loads and stores, and these save a third to a
// half of them. Each rounds the product, so the bits are those of separate loops.
type productLoops struct{ scale, scaleAdd, multiplyAdd loops.Loop }

var productLoopsOf = map[graph.Type]productLoops{
	graph.Float32: {scale[float32], scaleAdd[float32], multiplyAdd[float32]},
	graph.Float64: {scale[float64], scaleAdd[float64], multiplyAdd[float64]},
}

// fuseProducts puts the product loops into a body's code.
func (b *body) fuseProducts() {
	uses := make([]int, len(b.slots))
	for _, c := range b.code {
		for _, s := range c.in {
			uses[s]++
		}
	}
	for _, s := range b.values {
		uses[s]++
	}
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

// four views the elements from i to i+4, for a loop that is unrolled by hand.
func four[T any](xs []T, i int) *[4]T {
	return (*[4]T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(xs)), uintptr(i)*unsafe.Sizeof(xs[0])))
}

func scale[T float32 | float64](n int, out, a, b, _ unsafe.Pointer) {
	z, s, x := unsafe.Slice((*T)(out), n), *(*T)(a), unsafe.Slice((*T)(b), n)
	i := 0
	for ; i+4 <= n; i += 4 {
		z, x := four(z, i), four(x, i)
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
		z, x, y := four(z, i), four(x, i), four(y, i)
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
		z, w, x, y := four(z, i), four(w, i), four(x, i), four(y, i)
		z[0], z[1], z[2], z[3] = T(w[0]*x[0])+y[0], T(w[1]*x[1])+y[1], T(w[2]*x[2])+y[2], T(w[3]*x[3])+y[3]
	}
	for ; i < n; i++ {
		z[i] = T(w[i]*x[i]) + y[i]
	}
}
