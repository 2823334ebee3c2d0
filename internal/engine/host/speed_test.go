package host_test

import (
	"math"
	"testing"

	"github.com/clove/clove/nd"
)

// BenchmarkAgainstPlainLoops times each workload on the engine, and as the loop that
// one would write for a single goroutine.
func BenchmarkAgainstPlainLoops(b *testing.B) {
	const side, n, tall = 4096, 1 << 24, 1 << 24 / 3
	dev := open(b)
	xs := series(n, func(i int) float32 { return float32(noise(i)) / (1 << 31) })
	ys := series(n, func(i int) float32 { return float32(noise(n+i)) / (1 << 31) })
	zs := series(n, func(int) float32 { return 1 })
	x, y := from(b, dev, xs), from(b, dev, ys)
	square, points := x.Reshape(side, side), x.Slice(":?", 3*tall).Reshape(tall, 3)
	for _, w := range []struct {
		name  string
		e     nd.Expr
		plain func(xs, ys, zs []float32)
	}{
		{"copy", x.Expr(), func(xs, _, zs []float32) { copy(zs, xs) }},
		{"axpby", nd.Add(nd.Mul(2, x), nd.Mul(3, y)), func(xs, ys, zs []float32) {
			for i, x := range xs {
				zs[i] = 2*x + 3*ys[i]
			}
		}},
		{"chain", nd.Add(nd.Mul(nd.Exp(nd.Neg(nd.Add(nd.Mul(x, x), nd.Mul(y, y)))), nd.Sin(x)), nd.Sqrt(y)), func(xs, ys, zs []float32) {
			for i := range xs {
				x, y := float64(xs[i]), float64(ys[i])
				zs[i] = float32(math.Exp(-(x*x+y*y))*math.Sin(x) + math.Sqrt(y))
			}
		}},
		{"sum", nd.Sum(x), func(xs, _, zs []float32) { zs[0] = plainSum(xs) }},
		{"dot", nd.Dot(x, y), func(xs, ys, zs []float32) {
			var total float32
			for i, x := range xs {
				total += x * ys[i]
			}
			zs[0] = total
		}},
		{"distance", nd.Sum(nd.Mul(nd.Sub(x, y), nd.Sub(x, y))), func(xs, ys, zs []float32) {
			var total float32
			for i, x := range xs {
				total += (x - ys[i]) * (x - ys[i])
			}
			zs[0] = total
		}},
		{"sum-axis0", nd.Sum(square, nd.Axis(0)), func(xs, _, zs []float32) { plainSumDown(zs[:side], xs) }},
		{"sum-axis1", nd.Sum(square, nd.Axis(1)), func(xs, _, zs []float32) { plainSumAlong(zs[:side], xs) }},
		{"tall-sum-axis0", nd.Sum(points, nd.Axis(0)), func(xs, _, zs []float32) { plainSumDown(zs[:3], xs[:3*tall]) }},
		{"tall-sum-axis1", nd.Sum(points, nd.Axis(1)), func(xs, _, zs []float32) { plainSumAlong(zs[:tall], xs[:3*tall]) }},
		{"tall-shift", nd.Sub(points, y.Slice(":3")), func(xs, ys, zs []float32) {
			for i := range tall {
				for j, y := range ys[:3] {
					zs[3*i+j] = xs[3*i+j] - y
				}
			}
		}},
		{"tall-scale", nd.Mul(points, y.Slice(":?, None", tall)), func(xs, ys, zs []float32) {
			for i, y := range ys[:tall] {
				for j := range 3 {
					zs[3*i+j] = xs[3*i+j] * y
				}
			}
		}},
		{"transpose", square.T(), func(xs, _, zs []float32) {
			for i := range side {
				for j := range side {
					zs[i*side+j] = xs[j*side+i]
				}
			}
		}},
		{"max", nd.Max(x), func(xs, _, zs []float32) { zs[0] = xs[plainArgMax(xs)] }},
		{"argmax", nd.ArgMax(x), func(xs, _, zs []float32) { zs[0] = float32(plainArgMax(xs)) }},
		{"any", nd.Any(nd.Greater(x, 2)), func(xs, _, zs []float32) {
			for _, x := range xs {
				if x > 2 {
					zs[0] = 1
				}
			}
		}},
	} {
		b.Run(w.name+"/host", func(b *testing.B) {
			for b.Loop() {
				result, err := nd.Eval(b.Context(), dev, w.e)
				check(b, err)
				check(b, result.Close())
			}
		})
		b.Run(w.name+"/plain", func(b *testing.B) {
			for b.Loop() {
				w.plain(xs, ys, zs)
			}
		})
	}
}

func plainSum(xs []float32) (total float32) {
	for _, x := range xs {
		total += x
	}
	return total
}

func plainSumAlong(totals, xs []float32) {
	width := len(xs) / len(totals)
	for row := range totals {
		totals[row] = plainSum(xs[row*width:][:width])
	}
}

func plainSumDown(totals, xs []float32) {
	clear(totals)
	for ; len(xs) > 0; xs = xs[len(totals):] {
		for i, x := range xs[:len(totals)] {
			totals[i] += x
		}
	}
}

func plainArgMax(xs []float32) (place int) {
	best := xs[0]
	for i, x := range xs {
		if x > best {
			best, place = x, i
		}
	}
	return place
}

func BenchmarkSmall(b *testing.B) {
	dev := open(b)
	x := from(b, dev, make([]float32, 1024))
	e, ctx := nd.Add(x, x), b.Context()
	b.ReportAllocs()
	for b.Loop() {
		if err := nd.Assign(ctx, x, e); err != nil {
			b.Fatal(err)
		}
	}
}
