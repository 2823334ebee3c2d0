package outside

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/outside/vec"
	"github.com/clove/clove/nd"
)

func grid(side int) (re, im nd.Expr) {
	return nd.Linspace(nd.Float32, -2, 1, side), nd.Linspace(nd.Float32, -1, 1, side).Reshape(-1, 1)
}

func TestMandelbrot(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *nd.Device) {
		re, im := grid(33)
		var want []int32
		var total int64
		columns := get[float32](t, dev, re)
		for _, y := range get[float32](t, dev, im) {
			for _, x := range columns {
				want = append(want, escape(x, y, 256))
				total += int64(escape(x, y, 256))
			}
		}
		same(t, get[int32](t, dev, escapeGrid(re, im)), want)
		same(t, get[int64](t, dev, nd.Sum(escapeGrid(re, im))), []int64{total})
	})
}

func TestSumOverAGeneratedGridIsOneReduction(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *nd.Device) {
		text, err := nd.Explain(dev, nd.Sum(escapeGrid(grid(4096))))
		check(t, err)
		if first, _, _ := strings.Cut(text, "\n"); !strings.HasPrefix(first, "step 1 of 1: reduce") {
			t.Errorf("the plan starts with %q", first)
		}
	})
}

func TestBlackScholes(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *nd.Device) {
		checkBlackScholes[float32](t, dev, 1e-4)
		checkBlackScholes[float64](t, dev, 1e-12)
	})
}

func checkBlackScholes[T float32 | float64](t *testing.T, dev *nd.Device, tolerance float64) {
	spots := random(1100, 1, func(r *rand.Rand) T { return T(50 + 100*r.Float64()) })
	years := random(1100, 2, func(r *rand.Rand) T { return T(0.1 + 2*r.Float64()) })
	call, put := blackScholesExpr(from(t, dev, spots), 100, from(t, dev, years), 0.02, 0.3)
	results, err := nd.EvalAll(t.Context(), dev, call, put)
	check(t, err)
	if want, _ := nd.DTypeOf[T](); call.DType() != want {
		t.Fatalf("the result is %v, want %v", call.DType(), want)
	}
	calls, puts := get[T](t, dev, results[0]), get[T](t, dev, results[1])
	for i := range spots {
		wantCall, wantPut := blackScholes(spots[i], 100, years[i], 0.02, 0.3)
		if !(math.Abs(float64(calls[i]-wantCall)) <= tolerance && math.Abs(float64(puts[i]-wantPut)) <= tolerance) {
			t.Fatalf("option %d: got %v and %v, want %v and %v", i, calls[i], puts[i], wantCall, wantPut)
		}
	}
}

func randomBody(r *rand.Rand) Body {
	return Body{vec.Vec[float32]{X: r.Float32(), Y: r.Float32(), Z: r.Float32()}, r.Float32()}
}

func TestNBodyStep(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *nd.Device) {
		const n = 67
		bodies := random(n, 1, randomBody)
		want := random(n, 2, func(r *rand.Rand) vec.Vec[float32] { return randomBody(r).Position })
		velocities := from(t, dev, want)
		check(t, accelerateRun(t.Context(), n, from(t, dev, bodies), velocities, 0.01))
		for i, got := range get[vec.Vec[float32]](t, dev, velocities) {
			accelerate(i, bodies, want, 0.01)
			if d := got.Sub(want[i]); !(d.Dot(d) < 1e-11) {
				t.Fatalf("body %d: got %v, want %v", i, got, want[i])
			}
		}
	})
}

func TestSHA256(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *nd.Device) {
		var blocks, want []uint32
		for size := range 56 {
			message := random(size, uint64(size), func(r *rand.Rand) byte { return byte(r.Uint32()) })
			padded := binary.BigEndian.AppendUint64(slices.Concat(message, []byte{0x80}, make([]byte, 55-size)), uint64(8*size))
			var block [16]uint32
			var digest [8]uint32
			sum := sha256.Sum256(message)
			_, err := binary.Decode(padded, binary.BigEndian, &block)
			check(t, err)
			_, err = binary.Decode(sum[:], binary.BigEndian, &digest)
			check(t, err)
			if hashBlock(block) != digest {
				t.Fatal("the Go function is not SHA-256")
			}
			blocks, want = append(blocks, block[:]...), append(want, digest[:]...)
		}
		digests := hashBlockExpr(from(t, dev, blocks, 56, 16))
		same(t, digests.Shape(), []int{56, 8})
		same(t, get[uint32](t, dev, digests), want)
	})
}

func TestSparseProduct(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *nd.Device) {
		const rows, width = 2100, 300
		starts := []int32{0}
		for row := range int32(rows) {
			starts = append(starts, starts[row]+row%7)
		}
		columns := random(int(starts[rows]), 1, func(r *rand.Rand) int32 { return r.Int32N(width) })
		// Small integers make every sum exact.
		small := func(r *rand.Rand) float64 { return float64(r.IntN(2000) - 1000) }
		values, x, want := random(len(columns), 2, small), random(width, 3, small), make([]float64, rows)
		y := from(t, dev, want)
		check(t, sparseProductRun(t.Context(), rows, from(t, dev, starts), from(t, dev, columns), from(t, dev, values), from(t, dev, x), y))
		for row := range rows {
			sparseProduct(row, starts, columns, values, x, want)
		}
		same(t, get[float64](t, dev, y), want)

		columns[100] = width
		err := sparseProductRun(t.Context(), rows, from(t, dev, starts), from(t, dev, columns), from(t, dev, values), from(t, dev, x), y)
		wantPanic(t, err, "sparseProduct: index out of range [300] with length 300", "workloads.go", "sparse")
	})
}
