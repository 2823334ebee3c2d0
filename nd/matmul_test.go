package nd_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// matrices returns an array of small whole numbers, whose products are exact in every
// type until they wrap around.
func matrices(t *testing.T, dtype nd.DType, shape ...int) nd.Expr {
	n := 1
	for _, length := range shape {
		n *= length
	}
	r, data := rand.New(rand.NewPCG(7, uint64(n))), make([]complex64, n)
	for i := range data {
		switch dtype.Kind() {
		case 'b':
			data[i] = complex(float32(oneIf(r.IntN(6) == 0)), 0)
		case 'u':
			data[i] = complex(float32(r.IntN(9)), 0)
		default:
			data[i] = complex(float32(r.IntN(9)-4), float32(r.IntN(9)-4))
		}
	}
	dev := ndtest.Device(t)
	if dtype == nd.Float32 { // saves a driver the build of a cast
		reals := make([]float32, n)
		for i, z := range data {
			reals[i] = real(z)
		}
		return ndtest.From(t, dev, reals, shape...).Expr()
	}
	return ndtest.Eval(t, dev, ndtest.From(t, dev, data, shape...).AsType(dtype)).Expr()
}

// checkMatMul compares a product with the plain triple loop. The shape is NumPy's.
func checkMatMul(t *testing.T, a, b nd.Expr, shape ...int) {
	t.Helper()
	dev, product := ndtest.Device(t), nd.MatMul(a, b)
	name := fmt.Sprintf("%v%v @ %v%v", a.DType(), a.Shape(), b.DType(), b.Shape())
	dtype := nd.Mul(nd.Sum(a, a.DType()), nd.Sum(b, b.DType())).DType()
	if !slices.Equal(product.Shape(), shape) || product.DType() != dtype {
		t.Fatalf("%s is %v%v, want %v%v; error %v", name, product.DType(), product.Shape(), dtype, shape, product.Err())
	}
	batch := shape[:len(shape)-oneIf(len(a.Shape()) > 1)-oneIf(len(b.Shape()) > 1)]
	if len(a.Shape()) == 1 {
		a = a.ExpandDims(0)
	}
	if len(b.Shape()) == 1 {
		b = b.ExpandDims(1)
	}
	rows, depth, columns := a.Shape()[len(a.Shape())-2], b.Shape()[len(b.Shape())-2], b.Shape()[len(b.Shape())-1]
	read := func(e nd.Expr) (data []complex64) {
		if e.DType() != nd.Float32 {
			return ndtest.Get[complex64](t, dev, e.AsType(nd.Complex64))
		}
		for _, x := range ndtest.Get[float32](t, dev, e) {
			data = append(data, complex(x, 0))
		}
		return data
	}
	x := read(a.BroadcastTo(slices.Concat(batch, []int{rows, depth})...))
	y := read(b.BroadcastTo(slices.Concat(batch, []int{depth, columns})...))
	for i, got := range read(product) {
		var want complex64
		for k := range depth {
			want += x[i/columns*depth+k] * y[(i/columns/rows*depth+k)*columns+i%columns]
		}
		switch whole := int64(real(want)); product.DType() {
		case nd.Bool:
			want = complex(float32(oneIf(whole != 0)), 0)
		case nd.Int8:
			want = complex(float32(int8(whole)), 0)
		case nd.Uint8:
			want = complex(float32(uint8(whole)), 0)
		}
		if got != want {
			t.Fatalf("%s: element %d is %v, want %v", name, i, got, want)
		}
	}
}

func TestMatMulOfEveryType(t *testing.T) {
	needEveryWay(t)
	for _, dtype := range []nd.DType{nd.Bool, nd.Int8, nd.Uint8, nd.Int16, nd.Uint16, nd.Int32, nd.Uint32, nd.Int64, nd.Uint64,
		nd.Float16, nd.Float32, nd.Float64, nd.Complex64, nd.Complex128} {
		t.Run(dtype.String(), func(t *testing.T) {
			t.Parallel()
			checkMatMul(t, matrices(t, dtype, 19, 37), matrices(t, dtype, 37, 21), 19, 21)
			checkMatMul(t, matrices(t, dtype, 9, 600), matrices(t, dtype, 600, 8), 9, 8)
			checkMatMul(t, matrices(t, dtype, 20, 132).T(), matrices(t, dtype, 136, 20).T(), 132, 136)
			checkMatMul(t, matrices(t, dtype, 130, 20), matrices(t, dtype, 20, 8), 130, 8)
			checkMatMul(t, matrices(t, dtype, 19, 37), matrices(t, dtype, 37), 19)
			checkMatMul(t, matrices(t, dtype, 37), matrices(t, dtype, 37, 21), 21)
		})
	}
}

// The largest tiles serve only products that fill the device.
func TestMatMulInTheLargestTiles(t *testing.T) {
	ndtest.Full(t)
	if ndtest.IsSimulator(ndtest.Device(t)) {
		t.Skip("too large for a simulator")
	}
	for _, dtype := range []nd.DType{nd.Float32, nd.Float64, nd.Complex128} {
		for _, n := range []int{1540, 1027} {
			checkMatMul(t, matrices(t, dtype, n, 20), matrices(t, dtype, 20, n), n, n)
		}
	}
}

func TestMatMulShapesAreNumPys(t *testing.T) {
	cases := [][3][]int{
		{{4, 5}, {5}, {4}},
		{{2, 7, 5}, {2, 5, 6}, {2, 7, 6}},
		{{5}, {5}, {}},
		{{5}, {2, 5, 4}, {2, 4}},
		{{2, 1, 7, 5}, {3, 5, 6}, {2, 3, 7, 6}},
		{{2, 7, 5}, {1, 1, 5, 6}, {1, 2, 7, 6}},
		{{9, 3, 3}, {9, 3, 3}, {9, 3, 3}},
		{{7, 0}, {0, 6}, {7, 6}},
		{{0, 7, 5}, {5, 6}, {0, 7, 6}},
	}
	if !sortsEveryWay(t) {
		cases = cases[:2]
	}
	for _, c := range cases {
		checkMatMul(t, matrices(t, nd.Float32, c[0]...), matrices(t, nd.Float32, c[1]...), c[2]...)
	}
}

func TestMatMulOfManySmallMatrices(t *testing.T) {
	needEveryWay(t)
	batch := scaled(ndtest.Device(t), 2200, 17)
	checkMatMul(t, matrices(t, nd.Float64, batch, 17, 3), matrices(t, nd.Float64, batch, 3, 18), batch, 17, 18)
}

func TestMatMulOfALongDepthAndASmallResult(t *testing.T) {
	needEveryWay(t)
	depth := scaled(ndtest.Device(t), 70_001, 4096)
	for _, dtype := range []nd.DType{nd.Float32, nd.Complex128} {
		checkMatMul(t, matrices(t, dtype, depth, 4).T(), matrices(t, dtype, depth, 5), 4, 5)
	}
}

func TestMatMulOfAnyViews(t *testing.T) {
	needEveryWay(t)
	a, b := matrices(t, nd.Float32, 40, 40), matrices(t, nd.Float32, 41, 40)
	checkMatMul(t, a.Slice("::-2, 1:14").T(), b.Slice("1::2, 3:"), 13, 37)
	checkMatMul(t, nd.Add(a, 1), b.AsType(nd.Int8).T(), 40, 41)
	view := func(r *rapid.T, rows, columns int) nd.Expr {
		switch rapid.IntRange(0, 4).Draw(r, "layout") {
		case 0:
			return matrices(t, nd.Float32, columns, rows).T()
		case 1:
			return matrices(t, nd.Float32, rows, columns+4).Slice(":, 1:-3")
		case 2:
			return matrices(t, nd.Float32, rows, 2*columns).Slice("::-1, ::-2")
		case 3:
			return matrices(t, nd.Float32, columns).BroadcastTo(rows, columns)
		}
		return matrices(t, nd.Float32, rows, columns)
	}
	length := rapid.SampledFrom([]int{1, 2, 7, 8, 9, 16, 63, 64, 65, 96, 97, 127, 128, 129, 256, 257})
	rapid.Check(t, func(r *rapid.T) {
		rows, depth, columns := length.Draw(r, "rows"), length.Draw(r, "depth"), length.Draw(r, "columns")
		checkMatMul(t, view(r, rows, depth), view(r, depth, columns), rows, columns)
	})
}

// Some GPUs have kernels for float16 alone, which copy whole chunks where they can.
func TestMatMulOfFloat16InEveryLayout(t *testing.T) {
	needEveryWay(t)
	if ndtest.IsSimulator(ndtest.Device(t)) {
		t.Skip("too large for a simulator")
	}
	for _, c := range [][3]int{{136, 104, 264}, {136, 328, 264}, {128, 8, 8}, {129, 33, 127}, {40, 1032, 32}, {33, 777, 35}} {
		rows, depth, columns := c[0], c[1], c[2]
		a, b := matrices(t, nd.Float16, 2, rows, depth), matrices(t, nd.Float16, 2, depth, columns)
		at, bt := matrices(t, nd.Float16, depth, rows).T(), matrices(t, nd.Float16, columns, depth).T()
		checkMatMul(t, a, b, 2, rows, columns)
		checkMatMul(t, at, bt, rows, columns)
		checkMatMul(t, at, b, 2, rows, columns)
		checkMatMul(t, a.Slice(":, ::-1"), bt.Slice(":, 1:"), 2, rows, columns-1)
		checkMatMul(t, at.Slice("::-1"), matrices(t, nd.Float16, depth, 2*columns).Slice("::-1, ::2"), rows, columns)
	}
}

func TestMatMulCopiesNoView(t *testing.T) {
	dev := ndtest.Device(t)
	a, b := matrices(t, nd.Float32, 40, 40), matrices(t, nd.Float32, 41, 40)
	before := dev.Stats()
	ndtest.Eval(t, dev, nd.MatMul(a.Slice("::-2, 1:14").T(), b.Slice("1::2, 3:")))
	if launches := dev.Stats().Launches - before.Launches; launches != 1 {
		t.Errorf("the product took %d launches, want 1", launches)
	}
}

func TestMatMulSpreadsNaNOnlyWhereItBelongs(t *testing.T) {
	dev, a := ndtest.Device(t), make([]float32, 19*37)
	a[36] = float32(math.Inf(1))
	for i, got := range ndtest.Get[float32](t, dev, nd.MatMul(ndtest.From(t, dev, a, 19, 37), ndtest.From(t, dev, make([]float32, 37*21), 37, 21))) {
		if math.IsNaN(float64(got)) != (i < 21) {
			t.Fatalf("element %d is %v, but only row 0 has infinity times 0", i, got)
		}
	}
}

func TestDotOfMatricesIsMatMul(t *testing.T) {
	a := matrices(t, nd.Float32, 40, 40)
	if steps, err := nd.Explain(ndtest.Device(t), nd.Dot(a, a)); err != nil || !strings.Contains(steps, "matmul") {
		t.Errorf("Dot does not use the tiled product: %v\n%s", err, steps)
	}
}

func TestMatMulErrorsAreNamed(t *testing.T) {
	x := nd.Full(float32(1), 2, 3, 4)
	for want, e := range map[string]nd.Expr{
		"nd.MatMul: shapes (2, 3, 4) and (2, 3, 4) cannot be multiplied": nd.MatMul(x, x),
		"do not broadcast": nd.MatMul(x, nd.Full(1, 3, 4, 5)),
		"use Mul":          nd.MatMul(x, nd.Sum(x)),
		"too large":        nd.MatMul(nd.Full(1, 1<<40, 1), nd.Full(1, 1, 1<<40)),
		"nil":              nd.MatMul(x, nil),
	} {
		if err := e.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
