package nd_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func arrayOver[T any](t *testing.T, dev *nd.Device, buffer *cl.Buffer[T]) *nd.Array {
	t.Helper()
	return cltest.Keep(nd.FromBuffer(dev, buffer))(t)
}

func TestBufferAdoptedTwiceIsReadBeforeItIsWritten(t *testing.T) {
	dev := ndtest.Driver(t)
	b := cltest.Keep(cl.BufferFrom(must(dev.Queue()).Context(), []int32{1, 2, 3, 4}))(t)
	x, y := arrayOver(t, dev, b), arrayOver(t, dev, b)
	ndtest.Check(t, nd.Assign(t.Context(), x, y.Slice("::-1")))
	expect[int32](t, dev, x, 4, 3, 2, 1)
	ndtest.Check(t, nd.Assign(t.Context(), y.Slice(":2"), nd.Sum(x)))
	expect[int32](t, dev, x, 10, 10, 2, 1)

	err := nd.AssignAll(t.Context(), nd.Set(x, 0), nd.Set(y, nd.Take(x, ndtest.From(t, dev, []int64{0, 1, 2, 9}))))
	if !errors.Is(err, nd.ErrData) {
		t.Errorf("an index out of range gives %v", err)
	}
	expect[int32](t, dev, x, 10, 10, 2, 1)
}

func TestArraysThatShareMemoryAreKnownToOverlap(t *testing.T) {
	dev, ctx := ndtest.Driver(t), t.Context()
	c := must(dev.Queue()).Context()
	const n = 1024
	// Each way gives two arrays over the same n elements.
	ways := map[string]func(*testing.T) (x *nd.Array, y nd.Expr){
		"a sub-buffer": func(t *testing.T) (*nd.Array, nd.Expr) {
			b := cltest.Keep(cl.NewBuffer[int32](c, 2*n))(t)
			return arrayOver(t, dev, cltest.Keep(b.Sub(n, n))(t)), arrayOver(t, dev, b).Slice("?:", n)
		},
		"a view of another type": func(t *testing.T) (*nd.Array, nd.Expr) {
			b := cltest.Keep(cl.NewBuffer[int32](c, n))(t)
			return arrayOver(t, dev, b), arrayOver(t, dev, cltest.Keep(cl.View[uint8](b))(t)).View(nd.Int32)
		},
		"an array adopted again": func(t *testing.T) (*nd.Array, nd.Expr) {
			a := ndtest.From(t, dev, make([]int32, n))
			return a, arrayOver(t, dev, cltest.Keep(cl.View[int32](a))(t)).Expr()
		},
		"the end of a large array adopted again": func(t *testing.T) (*nd.Array, nd.Expr) {
			end := ndtest.From(t, dev, make([]int32, 64*n)).Slice("?:", -n)
			return arrayOver(t, dev, cltest.Keep(cl.View[int32](end))(t)), end
		},
		"a handle adopted twice": func(t *testing.T) (*nd.Array, nd.Expr) {
			handle := cltest.Keep(cl.NewBuffer[int32](c, n))(t).Handle()
			adopt := func() *nd.Array { return arrayOver(t, dev, cltest.Keep(cl.BufferFromHandle[int32](c, handle))(t)) }
			return adopt(), adopt().Expr()
		},
	}
	counting, reversed := make([]int32, n), make([]int32, n)
	for i := range int32(n) {
		counting[i], reversed[n-1-i] = i, i
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			x, y := way(t)
			ndtest.Check(t, nd.Write(ctx, x, counting))
			ndtest.Check(t, nd.Assign(ctx, x, y.Slice("::-1")))
			expect(t, dev, x, reversed...)
			ndtest.Check(t, nd.Put(ctx, y, ndtest.From(t, dev, reversed), x))
			expect(t, dev, x, counting...)
			ndtest.Check(t, nd.AssignAll(ctx, nd.Set(x.Slice("::-1"), 7), nd.Set(y.Slice("1:"), x.Slice(":-1"))))
			expect(t, dev, x, slices.Concat([]int32{7}, counting[:n-1])...)
		})
	}
}

func TestBuffersOverOneSliceOverlap(t *testing.T) {
	c, data := cltest.Context(t), make([]int32, 3072)
	region := func(part []int32) cl.Region {
		r := must(cltest.Keep(cl.BufferOver(c, part))(t).Borrow())
		t.Cleanup(r.Release)
		return r
	}
	first, middle, last := region(data[:2048]), region(data[1024:]), region(data[2048:])
	if !first.Overlaps(middle) || !last.Overlaps(middle) || first.Overlaps(last) || last.Overlaps(first) {
		t.Error("the middle part should overlap both ends, and they not each other")
	}
}

func TestIndexFunctionKnowsArraysThatShareMemory(t *testing.T) {
	dev, number := ndtest.Driver(t), nd.ParamOf[int32]("", "")
	reverse := func(writesBoth bool) *nd.Func {
		return nd.Define(nd.FuncSpec{
			Version: 1, Name: "reverse", Params: []nd.Param{number.Slice(writesBoth), number.Slice(true)},
			OpenCL: `void reverse(long i, global int* in, long n, global int* out, long m) { out[i] = in[n-1-i]; }`,
		})
	}
	b := cltest.Keep(cl.BufferFrom(must(dev.Queue()).Context(), []int32{1, 2, 3, 4}))(t)
	x, y := arrayOver(t, dev, b), arrayOver(t, dev, b)
	ndtest.Check(t, reverse(false).Run(t.Context(), 4, x, y))
	ndtest.WantError(t, reverse(true).Run(t.Context(), 4, x, y), "shares memory")
	expect[int32](t, dev, x, 4, 3, 2, 1)
}
