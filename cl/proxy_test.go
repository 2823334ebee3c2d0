package cl_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/testdriver"
)

func TestProxyDriverDisguisesAndMiscompiles(t *testing.T) {
	proxy := testdriver.Proxy{Platform: "Next", Vendor: "Acme", Device: "Rocket", Version: "9.8", NoFloat64: true, Replace: "40 + 2", With: "40 - 2"}
	if !proxy.InChild(t) {
		return
	}
	d := cltest.Device(t)
	got := []string{d.Platform().Info().Name, d.Platform().Info().Vendor, d.Info().Vendor, d.Info().Name, d.Info().DriverVersion}
	if want := []string{"Next", "Acme", "Acme", "Rocket", "9.8"}; !slices.Equal(got, want) || d.Traits().Float64 {
		t.Errorf("the device is %q with float64 %v, want %q without", got, d.Traits().Float64, want)
	}
	q := cltest.Queue(t)
	for _, body := range []string{"double x = o[1]; o[0] = x;", "o[0] = convert_double2((int2)o[1]).x;"} {
		if _, err := q.Context().Build("kernel void k(global int* o) {" + body + "}"); err == nil || !strings.Contains(err.Error(), "requires cl_khr_fp64") {
			t.Errorf("%s: got %v, want a refusal of double", body, err)
		}
	}
	p := cltest.Keep(q.Context().Build(`
		#ifdef cl_khr_fp64
		double unused(double x) { return x; }
		#endif
		kernel void k(global int* o) { o[0] = 40 + 2; o[1] = sizeof(0.1); }`))(t)
	b := cltest.Keep(cl.NewBuffer[int32](q.Context(), 2))(t)
	if err := cltest.Keep(p.Kernel("k"))(t).Launch(q, cl.Global(1), b); err != nil {
		t.Fatal(err)
	}
	values := make([]int32, 2)
	if err := b.Read(q, 0, values); err != nil || !slices.Equal(values, []int32{38, 4}) {
		t.Errorf("got %v, %v, want [38 4]", values, err)
	}
}
