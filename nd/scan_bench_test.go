package nd_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// mixedIntegers returns well-mixed integers from 0 up to 2^31: 2^28 of them on a GPU, and
// otherwise 2^24.
func mixedIntegers(b *testing.B, dev *nd.Device) *nd.Array {
	n := 1 << 24
	if strings.Contains(strings.ToLower(dev.String()), "gpu") || strings.Contains(dev.String(), "NVIDIA") {
		n = 1 << 28
	}
	x := nd.Arange(nd.Uint32, 0, n, 1)
	for range 3 {
		x = nd.Mul(nd.BitwiseXor(x, nd.RightShift(x, 15)), uint32(0x85ebca6b))
	}
	return ndtest.Eval(b, dev, nd.RightShift(x, 1).AsType(nd.Int32))
}

// timeArrays times a function that makes an array, after one call that builds its kernels.
func timeArrays(b *testing.B, dev *nd.Device, name string, create func() (*nd.Array, error)) {
	once := func(b *testing.B) {
		a, err := create()
		if err == nil {
			err = dev.Wait(b.Context())
		}
		if err != nil {
			b.Fatal(err)
		}
		_ = a.Close()
	}
	b.Run(name, func(b *testing.B) {
		once(b)
		for b.Loop() {
			once(b)
		}
	})
}

func timeExpr(b *testing.B, dev *nd.Device, name string, e nd.Expr) {
	timeArrays(b, dev, name, func() (*nd.Array, error) { return nd.Eval(b.Context(), dev, e) })
}

func BenchmarkScan(b *testing.B) {
	dev := ndtest.Open(b)
	k := mixedIntegers(b, dev)
	x, starts := ndtest.Eval(b, dev, nd.Div(k.AsType(nd.Float32), 1<<31)), ndtest.Eval(b, dev, nd.Less(k, 1<<24))
	timeExpr(b, dev, "int32", nd.CumSum(k, nd.Int32))
	timeExpr(b, dev, "int32 unaligned", nd.CumSum(k.Slice("1:"), nd.Int32))
	timeExpr(b, dev, "int32 to int64", nd.CumSum(k))
	timeExpr(b, dev, "uint8", nd.CumSum(starts.View(nd.Uint8), nd.Uint8))
	timeExpr(b, dev, "segments", nd.CumSum(k, nd.Int32, nd.Segments(starts)))
	timeExpr(b, dev, "float32", nd.CumSum(x))
	timeExpr(b, dev, "float32 maximum", nd.CumMax(x))
	timeExpr(b, dev, "complex64", nd.CumSum(x.View(nd.Complex64)))
	for _, columns := range []int{3, 100, 16384, x.Size() / 3} {
		table := x.Slice(":?", x.Size()/columns*columns).Reshape(-1, columns)
		for axis := range 2 {
			timeExpr(b, dev, fmt.Sprint(table.Shape(), " axis ", axis), nd.CumSum(table, nd.Axis(axis)))
		}
	}
}

func BenchmarkFilter(b *testing.B) {
	dev := ndtest.Open(b)
	x := ndtest.Eval(b, dev, nd.Div(mixedIntegers(b, dev).AsType(nd.Float32), 1<<31))
	for _, least := range []float64{0.5, 0.99, 0} {
		timeArrays(b, dev, fmt.Sprint("above ", least), func() (*nd.Array, error) {
			return nd.Filter(b.Context(), dev, x, nd.Greater(x, least))
		})
	}
	timeArrays(b, dev, "positions", func() (*nd.Array, error) { return nd.FlatNonzero(b.Context(), dev, nd.Greater(x, 0.5)) })
	timeArrays(b, dev, "adjacent", func() (*nd.Array, error) { return nd.UniqueAdjacent(b.Context(), dev, x) })
	parts, _ := nd.PartitionBy(x, nd.Greater(x, 0.5))
	timeExpr(b, dev, "partition", parts)
}

func BenchmarkByKey(b *testing.B) {
	dev := ndtest.Open(b)
	k := mixedIntegers(b, dev)
	x := ndtest.Eval(b, dev, nd.Div(k.AsType(nd.Float32), 1<<31))
	timeExpr(b, dev, "histogram", nd.Histogram(x, 100, 0, 1))
	for _, bins := range []int{256, 4096, 1 << 20} {
		// The skewed keys follow Zipf's law.
		for _, keys := range []struct {
			name string
			nd.Expr
		}{{"even", nd.Mod(k, bins)}, {"skewed", nd.Minimum(nd.Pow(bins, x), bins-1).AsType(nd.Int32)}, {"equal", nd.Mul(k, 0)}} {
			stored := ndtest.Eval(b, dev, keys.Expr)
			timeExpr(b, dev, fmt.Sprint("count ", bins, " ", keys.name), nd.BinCount(stored, bins))
			timeExpr(b, dev, fmt.Sprint("sum ", bins, " ", keys.name), nd.SumByKey(stored, x, bins))
			_ = stored.Close()
		}
	}
}
