package nd_test

import (
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// wantExactly checks the type and the elements of e.
func wantExactly[T comparable](t *testing.T, dev *nd.Device, e nd.Expr, want ...T) {
	t.Helper()
	if dtype, _ := nd.DTypeOf[T](); e.DType() != dtype {
		t.Fatalf("the type is %v, want %v (error: %v)", e.DType(), dtype, e.Err())
	}
	if got := ndtest.Get[T](t, dev, e); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDivisionIsNotByAReciprocal(t *testing.T) {
	dev := ndtest.Device(t)
	x := ndtest.From(t, dev, []uint16{6, 7, 9})
	wantExactly[uint16](t, dev, nd.FloorDiv(x, 3), 2, 2, 3)
	wantExactly(t, dev, nd.Div(x, 3), 2, 7.0/3, 3)
}

func TestIntegerDivisionRoundsDownAndNeverTraps(t *testing.T) {
	dev := ndtest.Device(t)
	quotient, remainder := nd.DivMod(
		ndtest.From(t, dev, []int32{-7, 5, math.MinInt32}), ndtest.From(t, dev, []int32{2, 0, -1}))
	wantExactly[int32](t, dev, quotient, -4, 0, math.MinInt32)
	wantExactly[int32](t, dev, remainder, 1, 0, 0)
}

func TestIntegerPowerIsExact(t *testing.T) {
	dev := ndtest.Device(t)
	wantExactly[int64](t, dev, nd.Pow(ndtest.From(t, dev, []int64{3}), 39), 4052555153018976267)
}

func TestScalarsDoNotDragInDouble(t *testing.T) {
	dev := ndtest.Device(t)
	x := ndtest.From(t, dev, []float32{1, 2})
	wantExactly[float32](t, dev, nd.Mul(x, 0.5), 0.5, 1)
	text, err := nd.Explain(dev, nd.Mul(x, 0.5), nd.Mul(x, nd.Div(math.Pi, 180)), nd.Pow(x, 1.5), nd.Clip(x, 0.1, 0.9),
		nd.Mul(x, nd.Sqrt(2.0).AsType(nd.Float32)), nd.Sinc(x), nd.IsClose(x, 1), nd.Exp(nd.Mul(x, 1i)), nd.Round(x, 2))
	if err != nil || strings.Contains(text, "double") || strings.Contains(text, "float64") {
		t.Errorf("error %v, and the plan\n%s", err, text)
	}
}

func TestComplexArithmeticDoesNotOverflowInside(t *testing.T) {
	dev := ndtest.Device(t)
	z := ndtest.From(t, dev, []complex64{1e30 + 1e30i})
	wantExactly[complex64](t, dev, nd.Div(z, z), 1)
	size := ndtest.Get[float32](t, dev, nd.Abs(ndtest.From(t, dev, []complex64{3e30 + 4e30i})))[0]
	if !(math.Abs(float64(size)/5e30-1) < 3e-7) {
		t.Errorf("|3e30+4e30i| is %g", size)
	}
}

func TestComplexPowerOfMinusOneIsTheReciprocal(t *testing.T) {
	dev, random := ndtest.Device(t), rand.New(rand.NewPCG(1, 1))
	zs := make([]complex128, 2000)
	for i := range zs {
		zs[i] = cmplx.Rect(math.Exp(40*random.NormFloat64()), 7*random.Float64())
	}
	z := ndtest.From(t, dev, zs)
	quotients := ndtest.Get[complex128](t, dev, nd.Div(1, z))
	for _, power := range []nd.Expr{nd.Pow(z, -1), nd.Pow(z, ndtest.From(t, dev, []complex128{-1}))} {
		for i, p := range ndtest.Get[complex128](t, dev, power) {
			if want := 1 / zs[i]; !(max(cmplx.Abs(p-quotients[i]), cmplx.Abs(p-want)) <= 1e-13*cmplx.Abs(want)) {
				t.Fatalf("for %v, z**-1 is %v and 1/z is %v, want %v", zs[i], p, quotients[i], want)
			}
		}
	}
}

func TestPartsOfAComplexArrayAreWritable(t *testing.T) {
	dev := ndtest.Device(t)
	z := ndtest.From(t, dev, []complex64{1 + 2i, 3 + 4i})
	if err := nd.AssignAll(t.Context(), nd.Set(nd.Real(z), nd.Imag(z)), nd.Set(nd.Imag(z), -1)); err != nil {
		t.Fatal(err)
	}
	wantExactly[complex64](t, dev, z.Expr(), 2-1i, 4-1i)
	wantExactly[float32](t, dev, nd.Real(nd.Mul(z, 1i)), 1, 1)
	wantExactly[float32](t, dev, nd.Imag(nd.Mul(z, 1i)), 2, 4)
}

func TestSizedScalarsAreStrong(t *testing.T) {
	dev := ndtest.Device(t)
	x := ndtest.From(t, dev, []int8{100})
	wantExactly[int8](t, dev, nd.Add(x, 100), -56)
	wantExactly[int16](t, dev, nd.Add(x, int16(100)), 200)
	wantExactly[float32](t, dev, nd.Mul(x, float32(0.5)), 50)
}

func TestWeakIntegersReachTheLastBit(t *testing.T) {
	dev := ndtest.Device(t)
	x, top := ndtest.From(t, dev, []uint64{math.MaxUint64, 1}), nd.Pow(2, 63)
	wantExactly[uint64](t, dev, nd.BitwiseAnd(x, top), 1<<63, 0)
	wantExactly(t, dev, nd.Less(ndtest.From(t, dev, []int64{math.MaxInt64, -1}), top), true, true)
	wantExactly[int64](t, dev, nd.Neg(top), math.MinInt64)
}

func TestErrorsInArithmeticNameTheirCause(t *testing.T) {
	dev := ndtest.Device(t)
	small, x := ndtest.From(t, dev, []uint8{1, 2}), ndtest.From(t, dev, []float32{1, 2, 3})
	for want, e := range map[string]nd.Expr{
		"nd.Add: the integer 300 is out of range for uint8":        nd.Add(small, 300),
		"nd.Where: the integer -1 is out of range for uint8":       nd.Where(small, small, -1),
		"nd.LogAddExp: shapes (2) and (3) do not broadcast":        nd.LogAddExp(small, x),
		"nd.BitwiseAnd: not defined for float32":                   nd.BitwiseAnd(x, 1),
		"nd.Neg: not defined for bool; use a logical function":     nd.Neg(nd.Less(x, 2)),
		"nd.Pow: an integer cannot be raised to a negative":        nd.Pow(small, int8(-1)),
		"nd.Pow: the integer result needs more than 64 bits":       nd.Pow(2, math.MaxInt64),
		"nd.LeftShift: the integer result needs more than 64 bits": nd.LeftShift(1, math.MaxInt64),
		"nd.Div: division by zero":                                 nd.Div(1, 0),
	} {
		if err := nd.Sin(e).Err(); err == nil || !strings.HasPrefix(err.Error(), want) || !strings.Contains(err.Error(), "arithmetic_test.go") {
			t.Errorf("got %v, want %s…", err, want)
		}
	}
}

func TestEveryFunctionCarriesErrorsAndRefusesStructs(t *testing.T) {
	type point struct{ X, Y float32 }
	dev, cause := ndtest.Device(t), errors.New("an earlier error")
	number := ndtest.From(t, dev, []float32{1}).Expr()
	for _, bad := range []nd.Expr{nd.Invalid(cause), {}, ndtest.From(t, dev, []point{{1, 2}}).Expr()} {
		check := func(name string, e nd.Expr) {
			if e.Err() == nil || errors.Is(bad.Err(), cause) && !errors.Is(e.Err(), cause) {
				t.Errorf("%s of %v (%v) has the error %v", name, bad.DType(), bad.Err(), e.Err())
			}
		}
		for name, f := range unaryUfuncs {
			check(name, f(bad))
		}
		for name, f := range binaryUfuncs {
			for _, other := range []nd.Expr{bad, number, nd.AsExpr(1)} {
				check(name, f(bad, other))
				check(name, f(other, bad))
			}
		}
		for _, e := range []nd.Expr{
			nd.Where(bad, 1, 2), nd.Where(number, bad, 2), nd.Where(number, number, bad),
			nd.Clip(bad, 1, 2), nd.Clip(bad, bad, bad), nd.Clip(number, bad, 2), nd.Clip(number, 1, bad),
		} {
			check("Where or Clip", e)
		}
	}
}

func TestWhereSelectsStructs(t *testing.T) {
	type point struct{ X, Y float32 }
	dev := ndtest.Device(t)
	a, b := ndtest.From(t, dev, []point{{1, 2}, {3, 4}}), ndtest.From(t, dev, []point{{5, 6}})
	wantExactly(t, dev, nd.Where(ndtest.From(t, dev, []bool{false, true}), a, b), point{5, 6}, point{3, 4})
}

var builtExpr nd.Expr

func TestBuildingASumAllocatesOnce(t *testing.T) {
	x := ndtest.From(t, ndtest.Device(t), []float32{1, 2})
	if n := testing.AllocsPerRun(100, func() { builtExpr = nd.Add(x, x) }); n != 1 {
		t.Errorf("%v allocations, want 1", n)
	}
}

func BenchmarkBuildAdd(b *testing.B) {
	x := ndtest.From(b, ndtest.Device(b), []float32{1, 2})
	b.ReportAllocs()
	for b.Loop() {
		builtExpr = nd.Add(x, x)
	}
}

// BenchmarkElementwise times one operation at a time, on data that is in a CPU's cache.
func BenchmarkElementwise(b *testing.B) {
	const n = 1 << 18
	dev, random := ndtest.Device(b), rand.New(rand.NewPCG(1, 1))
	xs := make([]float32, n)
	for i := range xs {
		xs[i] = 8 * random.Float32()
	}
	x := ndtest.From(b, dev, xs)
	k, h := ndtest.Eval(b, dev, nd.Mul(x, 1000).AsType(nd.Int32)), ndtest.Eval(b, dev, x.AsType(nd.Float16))
	for _, c := range []struct {
		name string
		e    nd.Expr
	}{
		{"add", nd.Add(x, 1)}, {"less", nd.Less(x, 4)}, {"where", nd.Where(nd.Less(x, 4), x, 0)},
		{"clip", nd.Clip(x, 2, 6)}, {"abs", nd.Abs(x)}, {"floor", nd.Floor(x)}, {"mod", nd.Mod(x, 1.5)},
		{"sqrt", nd.Sqrt(x)}, {"exp", nd.Exp(x)}, {"log", nd.Log(x)}, {"sin", nd.Sin(x)}, {"tanh", nd.Tanh(x)},
		{"power", nd.Pow(x, 1.5)}, {"to-int32", x.AsType(nd.Int32)}, {"to-uint8", x.AsType(nd.Uint8)},
		{"int-multiply", nd.Mul(k, 3)}, {"int-maximum", nd.Maximum(k, 9)}, {"int-shift", nd.LeftShift(k, 3)},
		{"int-floor-divide", nd.FloorDiv(k, 7)}, {"int-to-float", k.AsType(nd.Float32)}, {"float16-add", nd.Add(h, 1)},
	} {
		b.Run(c.name, func(b *testing.B) {
			out := ndtest.Eval(b, dev, c.e)
			run := func() {
				if err := errors.Join(nd.Assign(b.Context(), out, c.e), dev.Wait(b.Context())); err != nil {
					b.Fatal(err)
				}
			}
			run()
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/element")
		})
	}
}
