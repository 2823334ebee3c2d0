package outside

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clove/clove/nd"
)

func TestMeaningIsGos(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *nd.Device) {
		a, b := pairs(append(random(6, 1, (*rand.Rand).Int64), 0, 1, -1, 2, 7, 32, 64, -128, 255, 65535, math.MaxInt32, math.MinInt32, math.MaxInt64, math.MinInt64)...)
		got := get[int64](t, dev, meaningsExpr(from(t, dev, a), from(t, dev, b)))
		for i := range a {
			if want := meanings(a[i], b[i]); [8]int64(got[8*i:]) != want {
				t.Fatalf("meanings(%d, %d) = %v, want %v", a[i], b[i], got[8*i:][:8], want)
			}
		}
	})
}

func TestProductIsRoundedBeforeItIsAdded(t *testing.T) {
	dev := open(t, driver(t))
	x := from(t, dev, []float32{1 + 0x1p-13})
	separate, fused := multiplyAddExpr(x, nd.Sub(2, x), -1)
	same(t, get[float32](t, dev, separate), []float32{0})
	same(t, get[float32](t, dev, fused), []float32{-0x1p-26})
}

var awkwardFloats = []float64{0, math.Copysign(0, -1), 0.001, 0.3, -0.5, 0.999, 1, 1.5, 2.5, -1.25, -2, -7.75, 20, math.Inf(1), math.Inf(-1), math.NaN()}

// firstOfEach reports each function that is wrong, once.
func firstOfEach(t *testing.T) func(position int, format string, args ...any) {
	seen := map[int]bool{}
	return func(position int, format string, args ...any) {
		if !seen[position] {
			seen[position] = true
			t.Errorf("function %d: %s", position, fmt.Sprintf(format, args...))
		}
	}
}

func TestPackageMath(t *testing.T) {
	dev, report := quickDriver(t), firstOfEach(t)
	x, y := pairs(awkwardFloats...)
	got := get[float64](t, dev, allOfMathExpr(from(t, dev, x), from(t, dev, y)))
	for i := range x {
		all := allOfMath(x[i], y[i])
		for k, want := range all {
			if g := got[i*len(all)+k]; !near(g, want, 2e-14) {
				report(k, "(%v, %v) gives %v, want %v", x[i], y[i], g, want)
			}
		}
	}
}

func TestPackageKmath(t *testing.T) {
	dev, report := quickDriver(t), firstOfEach(t)
	var narrow []float32
	for _, x := range awkwardFloats {
		narrow = append(narrow, float32(x))
	}
	x, y := pairs(narrow...)
	e := allOfKmathExpr(from(t, dev, x), from(t, dev, y))
	got := get[float32](t, dev, e)
	for i := range x {
		all := allOfKmath(x[i], y[i])
		for k, want := range all {
			// OpenCL allows up to 16 units in the last place.
			if g := got[i*len(all)+k]; !near(float64(g), float64(want), 16*0x1p-23) {
				report(k, "(%v, %v) gives %v, want %v", x[i], y[i], g, want)
			}
		}
	}
	if text, err := nd.Explain(dev, e); err != nil || strings.Contains(text, "double") {
		t.Errorf("float32 code mentions double, or: %v", err)
	}
}

func TestComplexNumbers(t *testing.T) {
	dev, report := quickDriver(t), firstOfEach(t)
	z, w := pairs(0.5+0.25i, -1.5+2i, 0.1-3i, -0.75-0.6i, 4+1i)
	zs, ws := from(t, dev, z), from(t, dev, w)
	got := get[complex128](t, dev, allOfCmplxExpr(zs, ws))
	gotNarrow := get[complex64](t, dev, narrowComplexExpr(zs.AsType(nd.Complex64), ws.AsType(nd.Complex64)))
	for i := range z {
		all := allOfCmplx(z[i], w[i])
		for k, want := range all {
			if g := got[i*len(all)+k]; !(cmplx.Abs(g-want) <= 1e-13*cmplx.Abs(want)) {
				report(k, "(%v, %v) gives %v, want %v", z[i], w[i], g, want)
			}
		}
		for k, want := range narrowComplex(complex64(z[i]), complex64(w[i])) {
			if g := gotNarrow[3*i+k]; !(cmplx.Abs(complex128(g-want)) <= 1e-6*cmplx.Abs(complex128(want))) {
				report(-k-1, "(%v, %v) gives %v, want %v", z[i], w[i], g, want)
			}
		}
	}
}

func TestPackageBits(t *testing.T) {
	dev, report := quickDriver(t), firstOfEach(t)
	a, b := pairs(append(random(5, 1, (*rand.Rand).Uint64), 0, 1, 0x80, 0xff00, 1<<32, 1<<63, math.MaxUint32, math.MaxUint64)...)
	got := get[uint64](t, dev, allOfBitsExpr(from(t, dev, a), from(t, dev, b)))
	for i := range a {
		all := allOfBits(a[i], b[i])
		for k, want := range all {
			if g := got[i*len(all)+k]; g != want {
				report(k, "(%#x, %#x) gives %#x, want %#x", a[i], b[i], g, want)
			}
		}
	}
}

// wantPanic requires an error with the message, at the line of the file that has the marker.
func wantPanic(t *testing.T, err error, message, file, marker string) {
	t.Helper()
	source, readErr := os.ReadFile(file)
	check(t, readErr)
	before, _, _ := strings.Cut(string(source), "// panics: "+marker)
	want := fmt.Sprintf("%s (%s:%d)", message, filepath.Base(file), strings.Count(before, "\n")+1)
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestPanicIsAnErrorWithItsLine(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *nd.Device) {
		// One program has all the functions, and each run makes one of them fail.
		good := []int64{1, 1, 1, 2, 1, 6, -1}
		inputs := from(t, dev, good)
		at := func(i int) nd.Expr { return inputs.Slice("?", i) }
		all := []nd.Value{divideExpr(7, at(0)), lookupExpr(at(1)), shiftedExpr(at(2)), windowExpr(at(3)), positiveExpr(at(4)), wideQuotientExpr(at(5)), chaseExpr(at(6))}
		for _, c := range []struct {
			position              int
			bad                   int64
			message, file, marker string
		}{
			{0, 0, "divide: integer divide by zero", "forms.go", "divide"},
			{1, 6, "lookup: index out of range [6] with length 6", "vec/vec.go", "prime"},
			{1, -1, "lookup: index out of range [-1]", "vec/vec.go", "prime"},
			{2, -1, "shifted: negative shift amount", "forms.go", "shift"},
			{3, 5, "window: slice bounds out of range [:5] with length 4", "forms.go", "slice"},
			{3, 0, "window: slice bounds out of range [1:0]", "forms.go", "slice"},
			{4, 0, "positive: 100% of `n` must be \"positive\"", "forms.go", "explicit"},
			{5, 5, "wideQuotient: integer overflow", "forms.go", "overflow"},
			{6, 2, "chase: index out of range [7] with length 3", "forms.go", "chase"},
		} {
			values := append([]int64(nil), good...)
			values[c.position] = c.bad
			check(t, nd.Write(t.Context(), inputs, values))
			_, err := nd.EvalAll(t.Context(), dev, all...)
			wantPanic(t, err, c.message, c.file, c.marker)
		}
		check(t, nd.Write(t.Context(), inputs, good))
		_, err := nd.EvalAll(t.Context(), dev, all...)
		check(t, err)
	})
}
