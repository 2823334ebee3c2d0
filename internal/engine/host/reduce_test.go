package host_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// rowsOf groups row-major elements by their coordinates on the axes that are kept.
func rowsOf[T any](xs []T, shape, axes []int) [][]T {
	var rows [][]T
	for i, x := range xs {
		row, scale := 0, 1
		for axis := len(shape) - 1; axis >= 0; axis-- {
			if !slices.Contains(axes, axis) {
				row, scale = row+i%shape[axis]*scale, scale*shape[axis]
			}
			i /= shape[axis]
		}
		if rows == nil {
			rows = make([][]T, scale)
		}
		rows[row] = append(rows[row], x)
	}
	return rows
}

func eachRow[T, R any](rows [][]T, f func([]T) R) []R {
	return series(len(rows), func(i int) R { return f(rows[i]) })
}

func TestReductionsEqualPlainLoops(t *testing.T) {
	dev := open(t)
	merge := func(a, b triple) triple { return triple{a.A + b.A, min(a.B, b.B), max(a.C, b.C)} }
	nothing := triple{0, math.MaxFloat32, -math.MaxFloat32}
	both := []nd.Param{nd.ParamOf[triple]("a", "triple"), nd.ParamOf[triple]("b", "triple")}
	summary := nd.Combine(nd.Define(nd.FuncSpec{Version: 1, Name: "merge", Params: both, Results: both[:1], Loop: func(b nd.Batch) {
		out, ys := nd.Result[triple](b, 0), nd.Arg[triple](b, 1)
		clear(out) // shows if the results overlap the arguments
		for i, x := range nd.Arg[triple](b, 0) {
			out[i] = merge(x, ys[i])
		}
	}}), nothing)

	rapid.Check(t, func(t *rapid.T) {
		shape := drawShape(t)
		axes := rapid.SliceOfNDistinct(rapid.IntRange(0, len(shape)-1), 1, len(shape), rapid.ID).Draw(t, "axes")
		over := nd.Axes(axes...)
		x, xs := drawOperand(t, dev, shape, func(i int) int64 { return int64(noise(i)%999 - 500) })
		rows := rowsOf(xs, shape, axes)
		fold := func(total int64, f func(total, x int64) int64) []int64 {
			return eachRow(rows, func(row []int64) int64 {
				total := total
				for _, x := range row {
					total = f(total, x)
				}
				return total
			})
		}
		expect(t, dev, nd.Sum(x, over), fold(0, func(total, x int64) int64 { return total + x }))
		expect(t, dev, nd.Prod(nd.Add(nd.Mul(x, 2), 1), over), fold(1, func(total, x int64) int64 { return total * (2*x + 1) }))
		expect(t, dev, nd.Min(x, over), eachRow(rows, slices.Min))
		expect(t, dev, nd.Max(x, over), eachRow(rows, slices.Max))
		expect(t, dev, nd.Any(nd.Equal(x, 7), over), eachRow(rows, func(row []int64) bool { return slices.Contains(row, 7) }))
		expect(t, dev, nd.All(nd.NotEqual(x, 7), over), eachRow(rows, func(row []int64) bool { return !slices.Contains(row, 7) }))
		expect(t, dev, nd.ArgMin(x, over), eachRow(rows, func(row []int64) int { return slices.Index(row, slices.Min(row)) }))
		expect(t, dev, nd.ArgMax(x, over), eachRow(rows, func(row []int64) int { return slices.Index(row, slices.Max(row)) }))

		s, ss := drawOperand(t, dev, shape, func(i int) triple { return triple{int32(i), float32(noise(i)), float32(noise(i))} })
		expect(t, dev, nd.Reduce(s, summary, over), eachRow(rowsOf(ss, shape, axes), func(row []triple) triple {
			total := nothing
			for _, x := range row {
				total = merge(total, x)
			}
			return total
		}))
	})
}

func TestSeveralFoldsOfOneBody(t *testing.T) {
	dev := open(t)
	shape := []int{70_001, 3}
	xs := series(graph.Count(shape), func(i int) int32 { return int32(noise(i)) })
	x := from(t, dev, xs, shape...)
	for axis := range shape {
		results, err := nd.EvalAll(t.Context(), dev, nd.ArgMax(x, nd.Axis(axis)), nd.Min(x, nd.Axis(axis)), nd.ArgMin(x, nd.Axis(axis)))
		check(t, err)
		rows := rowsOf(xs, shape, []int{axis})
		expect(t, dev, results[0], eachRow(rows, func(row []int32) int { return slices.Index(row, slices.Max(row)) }))
		expect(t, dev, results[1], eachRow(rows, slices.Min))
		expect(t, dev, results[2], eachRow(rows, func(row []int32) int { return slices.Index(row, slices.Min(row)) }))
	}
}

func TestFirstNaNIsTheExtreme(t *testing.T) {
	dev := open(t)
	for _, places := range [][2]int{{0, 1}, {1023, 1024}, {5, 299_999}, {200_000, 250_000}} {
		xs := series(300_000, func(i int) float64 { return float64(noise(i)) })
		xs[places[0]], xs[places[1]] = math.NaN(), math.NaN()
		for _, dtype := range []nd.DType{nd.Float32, nd.Complex128} {
			x := from(t, dev, xs).AsType(dtype)
			expect(t, dev, nd.Stack(0, nd.IsNaN(nd.Min(x)), nd.IsNaN(nd.Max(x))), []bool{true, true})
			expect(t, dev, nd.Stack(0, nd.ArgMin(x), nd.ArgMax(x), nd.ArgMax(x.Flip())), []int{places[0], places[0], len(xs) - 1 - places[1]})
		}
	}
	z := from(t, dev, []complex64{1 + 5i, 2 + 1i, 2 + 3i, 1 - 1i, 2 + 3i})
	expect(t, dev, nd.Stack(0, nd.ArgMin(z), nd.ArgMax(z)), []int{3, 2})
	infinite := from(t, dev, []float64{math.Inf(-1), math.Inf(-1)})
	expect(t, dev, nd.ArgMax(infinite), []int{0})
}

func TestSumOfNegativeZerosIsZero(t *testing.T) {
	dev := open(t)
	for _, n := range []int{1, 3, 40, 3000} {
		x := from(t, dev, slices.Repeat([]float64{math.Copysign(0, -1)}, 5*n), 5, n)
		expect(t, dev, nd.Sum(x, nd.Axis(0)).View(nd.Uint64), make([]uint64, n))
		expect(t, dev, nd.Sum(x, nd.Axis(1)).View(nd.Uint64), make([]uint64, 5))
	}
}

// tables are tall, wide and square, with 2^22 elements or a little fewer.
var tables = [][]int{{1, 1 << 22}, {1 << 22 / 3, 3}, {3, 1 << 22 / 3}, {2048, 2048}, {1 << 16, 64}}

func TestFloatSumsAreAsGoodAsPairwise(t *testing.T) {
	dev := open(t)
	// Equal terms round the same way each time, which is the worst case for a chain.
	const term = float32(0.1)
	for _, shape := range tables {
		x := from(t, dev, slices.Repeat([]float32{term}, graph.Count(shape)), shape...)
		for axis, n := range shape {
			sums, err := nd.Get[float64](t.Context(), dev, nd.Sum(x, nd.Axis(axis)))
			check(t, err)
			want := float64(term) * float64(n)
			if worst := max(slices.Max(sums)/want-1, 1-slices.Min(sums)/want); worst > 8.0/(1<<23) {
				t.Errorf("%v, axis %d: the relative error is %g", shape, axis, worst)
			}
		}
		check(t, x.Close())
	}
}

func TestSumsHaveTheSameBitsOnAnyNumberOfCoresInLittleMemory(t *testing.T) {
	dev := open(t)
	for _, shape := range tables {
		x := from(t, dev, series(graph.Count(shape), func(i int) float32 { return float32(noise(i)) / 7 }), shape...)
		for axis := range shape {
			sum := nd.Sum(nd.Square(x), nd.Axis(axis))
			runtime.GOMAXPROCS(1)
			want, err := nd.Get[float32](t.Context(), dev, sum)
			check(t, err)
			for _, cores := range []int{2, 7} {
				runtime.GOMAXPROCS(cores)
				before := dev.Stats().Allocated
				expect(t, dev, sum, want)
				if extra := dev.Stats().Allocated - before - int64(4*len(want))*17/16; extra >= 1<<20 {
					t.Errorf("%v, axis %d: took %d bytes beyond the result", shape, axis, extra)
				}
			}
		}
		check(t, x.Close())
	}
}

func TestSumsOfProductsEqualPlainLoops(t *testing.T) {
	dev := open(t)
	for _, shape := range [][]int{{1, 31}, {1, 32}, {40, 33}, {3, 1025}, {1, 300_001}} {
		// Whole numbers this small make every sum exact.
		xs := series(graph.Count(shape), func(i int) float32 { return float32(noise(i) % 5) })
		ys := series(len(xs), func(i int) float32 { return float32(noise(i+len(xs))%5 - 2) })
		x, y := from(t, dev, xs, shape...), from(t, dev, ys, shape...)
		sums := func(f func(x, y float32) float32) []float32 {
			return eachRow(rowsOf(series(len(xs), func(i int) float32 { return f(xs[i], ys[i]) }), shape, []int{1}), plainSum)
		}
		product, along := nd.Mul(x, y), nd.Axis(1)
		products := sums(func(x, y float32) float32 { return x * y })
		expect(t, dev, nd.Sum(product, along), products)

		results, err := nd.EvalAll(t.Context(), dev, nd.Sum(nd.Square(nd.Sub(x, y)), along), nd.Sum(product, along), nd.Max(product, along))
		check(t, err)
		expect(t, dev, results[0], sums(func(x, y float32) float32 { return (x - y) * (x - y) }))
		expect(t, dev, results[1], products)

		bits := nd.Mul(x.View(nd.Int32), nd.Greater(y, 0)).View(nd.Float32)
		expect(t, dev, nd.Sum(bits, along), sums(func(x, y float32) float32 { return x * float32(graph.Bit(y > 0)) }))
	}
}
