package host_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

func TestFusedMapEqualsAPlainLoop(t *testing.T) {
	dev := open(t)
	rapid.Check(t, func(t *rapid.T) {
		shape := drawShape(t)
		x, xs := drawOperand(t, dev, shape, func(i int) int64 { return int64(noise(i)) })
		y, ys := drawOperand(t, dev, shape, func(i int) int16 { return int16(noise(i)) })
		v := drawView(t, shape, false)
		index := nd.Arange(nd.Int64, 0, graph.Count(v.stored), 1).Reshape(v.stored...).Transpose(v.order...).Slice(v.index)
		sum := nd.Add(x, y)
		e := nd.Where(nd.Less(y, 0), nd.Mul(sum, sum), nd.Sub(nd.Mul(3, sum), index))
		expectAssigned(t, dev, e, series(len(xs), func(i int) int64 {
			sum := xs[i] + int64(ys[i])
			if ys[i] < 0 {
				return sum * sum
			}
			return 3*sum - int64(v.places[i])
		}))
	})
}

//nolint:unconvert // a conversion keeps Go from fusing a product with a sum
func testProducts[T float32 | float64](t *testing.T) {
	dev := open(t)
	xs, ys := series(2051, func(i int) T { return T(noise(i)) / 7 }), series(2051, func(i int) T { return T(noise(-i)) / -3 })
	x, y := from(t, dev, xs), from(t, dev, ys)
	const s = 0.1
	shared := nd.Mul(x, y)
	for _, c := range []struct {
		e    nd.Expr
		want func(x, y T) T
	}{
		{nd.Add(nd.Mul(s, x), nd.Mul(y, 3)), func(x, y T) T { return T(s*x) + T(y*3) }},
		{nd.Add(y, nd.Mul(x, x)), func(x, y T) T { return y + T(x*x) }},
		{nd.Add(nd.Mul(x, s), s), func(x, _ T) T { return T(x*s) + s }},
		{nd.Add(shared, shared), func(x, y T) T { return 2 * T(x*y) }},
		{nd.Sub(nd.Add(shared, x), shared), func(x, y T) T { return T(x*y) + x - T(x*y) }},
		{nd.Add(nd.Mul(nd.Add(nd.Mul(nd.Sub(x, y), s), y), x), y), func(x, y T) T { return T((T((x-y)*s)+y)*x) + y }},
	} {
		expect(t, dev, c.e, series(len(xs), func(i int) T { return c.want(xs[i], ys[i]) }))
	}
}

func TestProductsAreRoundedBeforeTheyAreAdded(t *testing.T) {
	testProducts[float32](t)
	testProducts[float64](t)
}

func TestTakeAndPutThroughAnyView(t *testing.T) {
	dev := open(t)
	rapid.Check(t, func(t *rapid.T) {
		shape := drawShape(t)
		x, xs := drawOperand(t, dev, shape, func(i int) int32 { return int32(i) })
		width := len(xs) / shape[0]
		picks := series(shape[0]+1, func(i int) int64 { return int64(noise(i) % shape[0]) })
		expect(t, dev, nd.Take(x, from(t, dev, picks), nd.Axis(0)),
			series(len(picks)*width, func(i int) int32 { return xs[int(picks[i/width])*width+i%width] }))

		v := drawView(t, shape, false)
		want := make([]int32, graph.Count(v.stored))
		a := from(t, dev, want, v.stored...)
		defer a.Close()
		places := series(3000, func(i int) int64 { return int64(noise(i) % len(xs)) })
		check(t, nd.Put(t.Context(), v.of(a), from(t, dev, places), nd.Arange(nd.Int32, 1, 3001, 1)))
		for i, place := range places {
			want[v.places[place]] = int32(i + 1)
		}
		expect(t, dev, a, want)
	})
}

func TestAllLoadsComeBeforeAnyStore(t *testing.T) {
	dev := open(t)
	xs, ys := series(300_001, noise), series(300_001, func(i int) int { return -i })
	x, y := from(t, dev, xs), from(t, dev, ys)
	check(t, nd.AssignAll(t.Context(), nd.Set(x, y), nd.Set(y, x)))
	expect(t, dev, x, ys)
	expect(t, dev, y, xs)
	check(t, nd.AssignAll(t.Context(), nd.Set(x, nd.Add(x, y)), nd.Set(y, nd.Sub(x, y))))
	expect(t, dev, x, series(len(xs), func(i int) int { return ys[i] + xs[i] }))
	expect(t, dev, y, series(len(xs), func(i int) int { return ys[i] - xs[i] }))
}

func TestOneValueFeedsSeveralStoresAndLaterLoops(t *testing.T) {
	dev := open(t)
	xs := series(5000, noise)
	next := nd.Add(from(t, dev, xs), 1)
	results, err := nd.EvalAll(t.Context(), dev, next, nd.Mul(next, 2), next, next.View(nd.Uint64))
	check(t, err)
	expect(t, dev, results[0], series(len(xs), func(i int) int { return xs[i] + 1 }))
	expect(t, dev, results[1], series(len(xs), func(i int) int { return 2*xs[i] + 2 }))
	expect(t, dev, results[2], series(len(xs), func(i int) int { return xs[i] + 1 }))
	expect(t, dev, results[3], series(len(xs), func(i int) uint64 { return uint64(xs[i] + 1) }))
}

func TestManyLiveValuesShrinkTheBlock(t *testing.T) {
	dev := open(t)
	xs := series(3000, noise)
	e := from(t, dev, xs).Expr()
	for k := range 200 {
		e = nd.Add(e, k)
	}
	expect(t, dev, e, series(len(xs), func(i int) int { return xs[i] + 199*200/2 }))

	type huge struct{ A [8000]int64 }
	hs := series(5, func(i int) (h huge) { h.A[7999] = int64(i); return h })
	h := from(t, dev, hs)
	expect(t, dev, nd.Where(from(t, dev, []bool{true, false, true, true, false}), h, h.Flip()), []huge{hs[0], hs[3], hs[2], hs[3], hs[0]})
}

func params[T any](names ...string) []nd.Param {
	return series(len(names), func(i int) nd.Param { return nd.ParamOf[T](names[i], "") })
}

// function makes an element function of one int64.
func function(name string, f func(x int64) int64) *nd.Func {
	return nd.Define(nd.FuncSpec{Version: 1, Name: name, Params: params[int64]("x"), Results: params[int64]("y"), Loop: func(b nd.Batch) {
		ys := nd.Result[int64](b, 0)
		for i, x := range nd.Arg[int64](b, 0) {
			ys[i] = f(x)
		}
	}})
}

func TestFunctionWithSeveralResultsAndStructs(t *testing.T) {
	dev := open(t)
	split := nd.Define(nd.FuncSpec{
		Version: 1, Name: "split", Params: params[int32]("x"),
		Results: []nd.Param{nd.ParamOf[int32]("unused", ""), nd.ParamOf[triple]("t", "triple"), nd.ParamOf[int32]("half", "")},
		Loop: func(b nd.Batch) {
			for i, x := range nd.Arg[int32](b, 0) {
				nd.Result[triple](b, 1)[i], nd.Result[int32](b, 2)[i], nd.Result[int32](b, 0)[i] = triple{x, 0, float32(3 * x)}, x/2, -1
			}
		},
	})
	results := split.CallAll(nd.Arange(nd.Int32, 0, 3000, 1))
	expect(t, dev, nd.Add(results[1].Field("C"), results[2]), series(3000, func(i int) float64 { return float64(3*i + i/2) }))
}

func TestUniformValueIsNotComputedAtEveryPoint(t *testing.T) {
	dev := open(t)
	var calls atomic.Int64
	double := function("double", func(x int64) int64 { calls.Add(1); return 2 * x })
	e := nd.Add(nd.Arange(nd.Int64, 0, 5000, 1), double.Call(from(t, dev, []int64{21})))
	expect(t, dev, e, series(5000, func(i int) int { return i + 42 }))
	if calls.Load() != 1 {
		t.Errorf("the function ran %d times", calls.Load())
	}
}

func TestBlockFunctionThroughAnyView(t *testing.T) {
	dev := open(t)
	var blocks atomic.Int64
	counter := func(length int) *nd.Func {
		return nd.Define(nd.FuncSpec{
			Version: 1, Name: fmt.Sprint("count", length), Block: length, Params: params[int64]("start"), Results: params[int64]("y"),
			Loop: func(b nd.Batch) {
				blocks.Add(int64(len(b.Numbers())))
				ys, starts := nd.Result[int64](b, 0), nd.Arg[int64](b, 0)
				for i := range ys {
					ys[i] = starts[i/length] + b.Numbers()[i/length]*int64(length) + int64(i%length)
				}
			},
		})
	}
	counters := []*nd.Func{counter(4), counter(1), counter(7), counter(64)}
	rapid.Check(t, func(t *rapid.T) {
		v := drawView(t, drawShape(t), false)
		e := rapid.SampledFrom(counters).Draw(t, "function").Fill(slices.Clone(v.stored), nd.Const[int64](9))
		expect(t, dev, e.Transpose(v.order...).Slice(v.index), series(len(v.places), func(i int) int { return 9 + v.places[i] }))
	})

	blocks.Store(0)
	expect(t, dev, counters[0].Fill([]int{8000}, nd.Const[int64](0)), series(8000, func(i int) int { return i }))
	if blocks.Load() != 2000 {
		t.Errorf("8000 elements took %d blocks of 4", blocks.Load())
	}
}
