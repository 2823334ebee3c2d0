package nd_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// noise returns an array of evenly spread numbers: any integers, or floats from 0 to 1.
func noise(b *testing.B, dtype nd.DType, shape ...int) *nd.Array {
	n := 1
	for _, length := range shape {
		n *= length
	}
	x := nd.Arange(nd.Uint64, 1, n+1, 1)
	for range 3 {
		x = nd.Mul(x, uint64(0x9E3779B97F4A7C15))
		x = nd.BitwiseXor(x, nd.RightShift(x, 29))
	}
	if kind := dtype.Kind(); kind == 'f' || kind == 'c' {
		x = nd.Mul(nd.RightShift(x, 11).AsType(nd.Float64), 0x1p-53)
	}
	return ndtest.Eval(b, ndtest.Device(b), x.AsType(dtype).Reshape(shape...))
}

// timeEval times the evaluation of values into fresh arrays, and the wait for it.
func timeEval(b *testing.B, values ...nd.Value) {
	dev := ndtest.Device(b)
	once := func() {
		arrays, err := nd.EvalAll(b.Context(), dev, values...)
		if err == nil {
			err = dev.Wait(b.Context())
		}
		if err != nil {
			b.Fatal(err)
		}
		for _, a := range arrays {
			_ = a.Close()
		}
	}
	once()
	for b.Loop() {
		once()
	}
}

// sortSize is the number of elements that suits the device.
func sortSize(b *testing.B) int {
	if name := ndtest.Device(b).String(); strings.Contains(name, "NVIDIA") {
		return 1 << 28
	}
	return 1 << 24
}

func BenchmarkSort(b *testing.B) {
	n := sortSize(b)
	for _, dtype := range []nd.DType{nd.Int32, nd.Float32, nd.Uint8, nd.Float16, nd.Int64, nd.Float64, nd.Complex64} {
		b.Run(dtype.String(), func(b *testing.B) { timeEval(b, nd.Sort(noise(b, dtype, n))) })
	}
	for _, length := range []int{1 << 10, 1 << 14, 1 << 18, 1 << 22} {
		b.Run(fmt.Sprint("length=", length), func(b *testing.B) { timeEval(b, nd.Sort(noise(b, nd.Int32, length))) })
	}
	for _, columns := range []int{3, 32, 100, 1000, 16384} {
		b.Run(fmt.Sprint("columns=", columns), func(b *testing.B) { timeEval(b, nd.Sort(noise(b, nd.Float32, n/columns, columns))) })
	}
	b.Run("axis0", func(b *testing.B) { timeEval(b, nd.Sort(noise(b, nd.Float32, 16384, n/16384), nd.Axis(0))) })
	b.Run("equal", func(b *testing.B) {
		timeEval(b, nd.Sort(ndtest.Eval(b, ndtest.Device(b), nd.Full(int32(7), n))))
	})
}

// BenchmarkSlicesSort is what the host engine's int32 sort is held against.
func BenchmarkSlicesSort(b *testing.B) {
	data := ndtest.Get[int32](b, ndtest.Device(b), noise(b, nd.Int32, 1<<24))
	for b.Loop() {
		slices.Sort(slices.Clone(data))
	}
}

func BenchmarkArgSort(b *testing.B) {
	for _, dtype := range []nd.DType{nd.Float32, nd.Float64} {
		b.Run(dtype.String(), func(b *testing.B) { timeEval(b, nd.ArgSort(noise(b, dtype, sortSize(b)))) })
	}
}

func BenchmarkSortByKey(b *testing.B) {
	keys, values := nd.SortByKey(noise(b, nd.Int32, sortSize(b)), noise(b, nd.Float32, sortSize(b)))
	timeEval(b, keys, values)
}

func BenchmarkTopK(b *testing.B) {
	n := sortSize(b)
	for _, columns := range []int{n, 32768, 1024, 128} {
		b.Run(fmt.Sprint("columns=", columns), func(b *testing.B) {
			values, indices := nd.TopK(noise(b, nd.Float32, n/columns, columns), 10)
			timeEval(b, values, indices)
		})
	}
}

func BenchmarkMedian(b *testing.B) { timeEval(b, nd.Median(noise(b, nd.Float32, sortSize(b)))) }

func BenchmarkSearchSorted(b *testing.B) {
	sorted := ndtest.Eval(b, ndtest.Device(b), nd.Sort(noise(b, nd.Float32, 1<<20)))
	timeEval(b, nd.SearchSorted(sorted, noise(b, nd.Float32, sortSize(b)/4)))
}

func BenchmarkMatMul(b *testing.B) {
	side, many := 1024, 100_000
	if sortSize(b) > 1<<24 {
		side, many = 4096, 1_000_000
	}
	for _, dtype := range []nd.DType{nd.Float32, nd.Float64, nd.Complex64, nd.Int32} {
		b.Run(dtype.String(), func(b *testing.B) { timeEval(b, nd.MatMul(noise(b, dtype, side, side), noise(b, dtype, side, side))) })
	}
	b.Run("transposed", func(b *testing.B) {
		a := noise(b, nd.Float32, side, side)
		timeEval(b, nd.MatMul(a, a.T()))
	})
	for _, shapes := range [][2][]int{
		{{side + 1, side + 1}, {side + 1, side + 1}},
		{{side / 4, side / 4}, {side / 4, side / 4}},
		{{4 * side, 4 * side}, {4 * side}},
		{{4 * side}, {4 * side, 4 * side}},
		{{4 * side, 4 * side}, {4 * side, 4}},
		{{many, 16}, {16, 64}},
		{{64, many}, {many, 64}},
		{{3, 10 * many}, {10 * many, 3}},
		{{many, 4, 4}, {many, 4, 4}},
		{{many / 10, 16, 16}, {many / 10, 16, 16}},
	} {
		b.Run(fmt.Sprint(shapes[0], "@", shapes[1]), func(b *testing.B) {
			timeEval(b, nd.MatMul(noise(b, nd.Float32, shapes[0]...), noise(b, nd.Float32, shapes[1]...)))
		})
	}
}
