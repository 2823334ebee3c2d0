package special_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/special"
)

func Example() {
	dev, err := nd.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	values, err := nd.Get[float64](context.Background(), dev, special.J0(nd.Arange(nd.Float64, 0, 4, 1)))
	fmt.Printf("%.12f %v\n", values, err)
	// Output: [1.000000000000 0.765197686558 0.223890779141 -0.260051954902] <nil>
}

func TestResultTypesAreSciPys(t *testing.T) {
	of := func(t nd.DType) nd.Expr { return nd.Full(1, 3).AsType(t) }
	first := func(e nd.Expr, _ ...nd.Expr) nd.Expr { return e }
	for i, c := range []struct {
		got  nd.Expr
		want nd.DType
	}{
		{special.J0(2), nd.Float64},
		{special.J0(of(nd.Bool)), nd.Float32},
		{special.J1(of(nd.Int16)), nd.Float32},
		{special.Y0(of(nd.Int32)), nd.Float64},
		{special.Y1(of(nd.Float16)), nd.Float32},
		{special.Jn(1, of(nd.Float32)), nd.Float32},
		{special.Jv(1.5, of(nd.Int8)), nd.Float64},
		{special.Jv(of(nd.Int32), of(nd.Float32)), nd.Float64},
		{special.Jv(1.5, of(nd.Complex64)), nd.Complex64},
		{special.Jv(-1, of(nd.Uint32)), nd.Float64},
		{special.Jv(of(nd.Int32), 1<<40), nd.Float64},
		{special.Jv(-1, of(nd.Uint8)), nd.Float32},
		{special.Hankel1(-1, of(nd.Uint64)), nd.Complex128},
		{special.Jv(1, 2i), nd.Complex128},
		{special.Yn(1, of(nd.Float32)), nd.Float64},
		{special.Yn(1.0, of(nd.Float32)), nd.Float32},
		{special.Hankel1(0, of(nd.Float32)), nd.Complex64},
		{special.Hankel2(0, of(nd.Int32)), nd.Complex128},
		{first(special.Hankel1Pair(of(nd.Complex64))), nd.Complex64},
		{first(special.Airy(of(nd.Float32))), nd.Float32},
		{first(special.Airy(of(nd.Complex128))), nd.Complex128},
	} {
		if c.got.DType() != c.want {
			t.Errorf("case %d is %v, want %v (%v)", i, c.got.DType(), c.want, c.got.Err())
		}
	}
}

func TestErrorsNameTheFunction(t *testing.T) {
	for want, e := range map[string]nd.Expr{
		"special.J0":      special.J0(nd.Full(1i, 3)),
		"special.Yn":      special.Yn(1, 2i),
		"special.Hankel1": special.Hankel1(1i, 2),
		"special.Jv":      special.Jv(nd.Full(1, 3), nd.Full(1, 4)),
		"special.Y1":      special.Y1((*nd.Array)(nil)),
	} {
		if err := e.Err(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want an error from %s", err, want)
		}
	}
}

func TestFunctionsFuseAndBroadcast(t *testing.T) {
	dev := ndtest.Open(t)
	xs := []float32{0.5, 3, 17}
	x := ndtest.From(t, dev, xs, 3, 1)
	before := dev.Stats().Launches
	got := ndtest.Get[float32](t, dev, nd.Mul(nd.Arange(nd.Float32, 1, 3, 1), special.J1(nd.Mul(x, nd.Arange(nd.Float32, 1, 3, 1)))))
	if launches := dev.Stats().Launches - before; launches != 1 {
		t.Errorf("%d launches, want 1", launches)
	}
	for i, g := range got {
		k := float64(i%2 + 1)
		if want := k * math.J1(k*float64(xs[i/2])); math.Abs(float64(g)-want) > 1e-7 {
			t.Errorf("element %d is %v, want %v", i, g, want)
		}
	}
}

func TestAnOrderThatIsAGoIntGivesTheSameValues(t *testing.T) {
	skipSimulator(t)
	dev := ndtest.Device(t)
	xs := []complex128{-7.5, 0, 0.3, 20, 300}
	x := nd.Real(ndtest.From(t, dev, xs))
	for _, n := range []int{-256, -3, 0, 1, 2, 29, 256} {
		orders := slices.Repeat([]float64{float64(n)}, len(xs))
		want := append(realJ.evaluate(t, orders, xs)[0], realY.evaluate(t, orders, xs)[0]...)
		for i, got := range append(ndtest.Get[float64](t, dev, special.Jn(n, x)), ndtest.Get[float64](t, dev, special.Yn(n, x))...) {
			if (expected{want[i], cmplx.Abs(want[i])}).errorOf(complex(got, 0)) > 1e-15 {
				t.Errorf("at order %d, value %d is %v, want %v", n, i, got, real(want[i]))
			}
		}
	}
}

func TestHeaderServesAUsersKernel(t *testing.T) {
	const source = `
#include <clove/special.h>
#include <clove/special.h>
kernel void wave(global double* out, double x) {
    cdouble_t h0, h1;
    special_hankel1Pair(cdouble_new(x, 0), &h0, &h1);
    out[0] = special_j0(x);
    out[1] = h1.imag;
}`
	const x = 2.5
	q := cltest.Queue(t)
	if !q.Device().Traits().Float64 {
		t.Skip("the header's functions take doubles, which the device lacks")
	}
	options := []cl.BuildOption{cl.Include(special.Headers())}
	if cltest.Device(t).Traits().Simulator {
		options = append(options, cl.Flags("-cl-opt-disable")) // Oclgrind cannot run an inlined function that returns a struct
	}
	program := cltest.Keep(q.Context().Build(source, options...))(t)
	out := cltest.Keep(cl.NewBuffer[float64](q.Context(), 2))(t)
	if err := cltest.Keep(program.Kernel("wave"))(t).Launch(q, cl.Global(1), out, x); err != nil {
		t.Fatal(err)
	}
	got := make([]float64, 2)
	if err := out.Read(q, 0, got); err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{math.J0(x), math.Y1(x)} {
		if !(math.Abs(got[i]-want) < 1e-14) {
			t.Errorf("result %d is %v, want %v", i, got[i], want)
		}
	}
}

func BenchmarkFunctions(b *testing.B) {
	const n = 1 << 20
	dev := ndtest.Device(b)
	x := ndtest.Eval(b, dev, nd.Linspace(nd.Float64, 0.01, 100, n))
	z := ndtest.Eval(b, dev, nd.Mul(x, 0.8-0.6i))
	h0, h1 := special.Hankel1Pair(z)
	ai, _, _, _ := special.Airy(nd.Sub(10, x))
	for _, c := range []struct {
		name string
		e    nd.Expr
	}{
		{"J0", special.J0(x)}, {"Jn", special.Jn(10, x)}, {"Yn", special.Yn(10, x)}, {"ComplexJv", special.Jv(10.5, z)},
		{"Hankel1", special.Hankel1(0, z)}, {"Hankel1Pair", nd.Add(h0, h1)}, {"Airy", ai},
	} {
		b.Run(c.name, func(b *testing.B) {
			start := time.Now()
			out := ndtest.Eval(b, dev, c.e)
			ndtest.Check(b, dev.Wait(b.Context()))
			first := time.Since(start)
			for b.Loop() {
				ndtest.Check(b, nd.Assign(b.Context(), out, c.e))
				ndtest.Check(b, dev.Wait(b.Context()))
			}
			b.ReportMetric(first.Seconds(), "s/first-use")
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/n, "ns/element")
		})
	}
}
