package kernel_test

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/kernel"
)

// apply runs statements on x, and checks the result to a relative tolerance, with the signs of zeros.
func apply[T float32 | float64](t *testing.T, q *cl.Queue, spec kernel.Spec, operation string, x []T, tolerance float64, want ...float64) {
	t.Helper()
	k := cltest.Keep(kernel.NewElementwise(q, spec, operation))(t)
	buffer, got := upload(t, q, x), make([]T, len(x))
	ndtest.Check(t, k.Run(buffer, kernel.Length(1)))
	ndtest.Check(t, buffer.Read(q, 0, got))
	for i, w := range want {
		if g := float64(got[i]); g != w && !(math.Abs(g-w) <= tolerance*math.Abs(w)) || math.Signbit(g) != math.Signbit(w) {
			t.Errorf("%s: element %d is %v, want %v", operation, i, g, w)
		}
	}
}

func TestCircularFunctionsOfVectorsWithAHugeLane(t *testing.T) {
	q := cltest.Queue(t)
	huge, small := float64(float32(1e20)), float64(float32(1e-6))
	apply(t, q, kernel.Spec{Args: "float2 *x"}, "x[i] = sin(x[i])", []float32{1e20, 1e-6}, 1e-6, math.Sin(huge), math.Sin(small))
	type wave struct {
		Tan float32 `cl:"tan"`
	}
	spec := kernel.Spec{
		Args: "float4 *x", Preamble: "float4 tangent(float4 v) { wave w = {1}; return w.tan * tan(v); }",
		Options: []cl.BuildOption{cl.Struct[wave]("wave")},
	}
	var want []float64
	for _, f := range []func(float64) float64{math.Tan, math.Sin, math.Cos} {
		want = append(want, f(small), f(huge), f(0.5), f(-2))
	}
	apply(t, q, spec, "float4 v = x[0]; x[0] = tangent(v); x[1] = sincos(v, x + 2)", append([]float32{1e-6, 1e20, 0.5, -2}, make([]float32, 8)...), 1e-6, want...)
}

func TestZerosOfPiFunctionsHaveTheirSigns(t *testing.T) {
	minus := math.Copysign(0, -1)
	apply(t, cltest.Queue(t), kernel.Spec{Args: "float4 *x"}, "x[0] = sinpi(x[0]); x[1] = cospi(x[1]); x[2] = tanpi(x[2]); x[3] = atanpi(x[3])",
		[]float32{1, -1, 2, 0.5, 0.5, 1.5, -0.5, 1, 1, -1, 2, -2, float32(minus), 0, 1, -1}, 1e-6,
		0, minus, 0, 1, 0, 0, 0, -1, minus, 0, 0, minus, minus, 0, 0.25, -0.25)
}

func TestFunctionsOfDoublesAtTheirEdges(t *testing.T) {
	q := cltest.Queue(t)
	if !q.Device().Traits().Float64 {
		t.Skip("the device has no float64")
	}
	// The values of the first two calls are mpmath's.
	apply(t, q, kernel.Spec{Args: "double *x"}, "x[0] = exp(x[0]); vstore2(exp(vload2(0, x + 1)), 0, x + 1); x[3] = exp(x[3]); x[4] = tgamma(x[4])",
		[]float64{709.7827128933, 709.782712893384, 1, 709.79, -170.5}, 4e-15,
		1.7976931347112408e308, 1.7976931348622732e308, math.E, math.Inf(1), -3.3127395215386074e-308)
	apply(t, q, kernel.Spec{Args: "double *x"}, "x[0] = sinh(x[0]); x[1] = cosh(x[1]); x[2] = tgamma(x[2]); x[3] = lgamma(x[3])",
		[]float64{-710.4758600739, 710.4758600739, 171.624, 2.558e305}, 4e-15,
		-1.797693134783286e308, 1.797693134783286e308, 1.7942117599248104e308, 1.7962984030516992e308)

	x := []float64{0, 5e-324, math.Inf(1), 2, 3, 0.5, 10, 7}
	var want []float64
	for _, power := range []float64{2.5, 2.5, 3, 0.5} {
		for _, v := range x {
			want = append(want, math.Pow(v, power))
		}
	}
	want[25] = math.Sqrt(5e-324)
	for _, f := range []func(a, b float64) float64{math.Mod, math.Remainder} {
		for _, v := range x[1:] {
			want = append(want, f(7.25, v))
		}
		want = append(want, 0.25)
	}
	apply(t, q, kernel.Spec{Args: "double8 *x"}, `double8 v = x[0], d = (double8)(v.s1234, v.s567, 1);
x[0] = pow(v, (double8)(2.5)); x[1] = powr(v, (double8)(2.5)); x[2] = pown(v, (int8)(3)); x[3] = rootn(v, (int8)(2));
x[4] = fmod((double8)(7.25), d); x[5] = remainder((double8)(7.25), d)`, append(x, make([]float64, 40)...), 4e-15, want...)
}

func testMadSat[T int32 | uint32 | int64 | uint64](t *testing.T, name string, least, most T) {
	var a, b, c, want []T
	number := func(v T) *big.Int { n, _ := new(big.Int).SetString(fmt.Sprint(v), 10); return n }
	values := []T{least, least + 1, least / 2, 0, 1, 2, 3, most / 2, most - 1, most, ^T(0), 1 << 16}
	for _, p := range values {
		for _, q := range values {
			for _, r := range values {
				sum, result := new(big.Int).Mul(number(p), number(q)), p*q+r
				if sum.Add(sum, number(r)); sum.Cmp(number(most)) > 0 {
					result = most
				} else if sum.Cmp(number(least)) < 0 {
					result = least
				}
				a, b, c, want = append(a, p), append(b, q), append(c, r), append(want, result)
			}
		}
	}
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: fmt.Sprintf("%s *a, %[1]s *b, %[1]s *c", name)}, "a[i] = mad_sat(a[i], b[i], c[i])"))(t)
	out := upload(t, q, a)
	ndtest.Check(t, k.Run(out, upload(t, q, b), upload(t, q, c)))
	expect(t, q, out, want...)
}

func TestMadSatSaturates(t *testing.T) {
	testMadSat[int32](t, "int", math.MinInt32, math.MaxInt32)
	testMadSat[uint32](t, "uint4", 0, math.MaxUint32)
	testMadSat[int64](t, "long2", math.MinInt64, math.MaxInt64)
	testMadSat[uint64](t, "ulong", 0, math.MaxUint64)
}

func TestNextAfterVisitsEveryFloat(t *testing.T) {
	minus, inf := float32(math.Copysign(0, -1)), float32(math.Inf(1))
	values := []float32{0, minus, 1e-45, -1e-45, 0x1p-126, -0x1p-126, 1, -1, math.MaxFloat32, -math.MaxFloat32, inf, -inf}
	var from, to, want []uint32
	for _, a := range values {
		for _, b := range values {
			next := math.Nextafter32(a, b)
			if a == b {
				next = b
			}
			from, to, want = append(from, math.Float32bits(a)), append(to, math.Float32bits(b)), append(want, math.Float32bits(next))
		}
	}
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "uint4 *a, uint4 *b"}, "a[i] = as_uint4(nextafter(as_float4(a[i]), as_float4(b[i])))"))(t)
	out := upload(t, q, from)
	ndtest.Check(t, k.Run(out, upload(t, q, to)))
	expect(t, q, out, want...)
}

func TestGammaOfFloatsIsPreciseFarFromOne(t *testing.T) {
	x := []float32{34.9, float32(math.Copysign(0, -1)), -30.25, 35.03, 20.5, 1e-20, -0.75, 5}
	var want []float64
	for _, v := range x {
		want = append(want, math.Gamma(float64(v)))
	}
	want[1] = math.Inf(-1)
	apply(t, cltest.Queue(t), kernel.Spec{Args: "float8 *x"}, "x[i] = tgamma(x[i])", x, 16*0x1p-23, want...)
}
