package special_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/special"
)

// A function gives, from orders and arguments, a result for each column of a fixture.
type function struct {
	complex bool
	apply   func(v, z *nd.Array) []nd.Value
}

var (
	lowOrders = function{false, func(_, x *nd.Array) []nd.Value {
		return []nd.Value{special.J0(x), special.J1(x), special.Y0(x), special.Y1(x)}
	}}
	realJ    = function{false, func(v, x *nd.Array) []nd.Value { return []nd.Value{special.Jn(v, x)} }}
	realY    = function{false, func(n, x *nd.Array) []nd.Value { return []nd.Value{special.Yn(n, x)} }}
	complexJ = function{true, func(v, z *nd.Array) []nd.Value { return []nd.Value{special.Jv(v, z)} }}
	hankels  = function{true, func(v, z *nd.Array) []nd.Value {
		return []nd.Value{special.Hankel1(v, z), special.Hankel2(v, z)}
	}}
	pairs = function{true, func(_, z *nd.Array) []nd.Value {
		first0, first1 := special.Hankel1Pair(z)
		second0, second1 := special.Hankel2Pair(z)
		return []nd.Value{first0, second0, first1, second1}
	}}
	realAiry    = function{false, airy}
	complexAiry = function{true, airy}
)

func airy(_, z *nd.Array) []nd.Value {
	ai, aip, bi, bip := special.Airy(z)
	return []nd.Value{ai, aip, bi, bip}
}

func (f function) evaluate(t *testing.T, orders []float64, arguments []complex128) [][]complex128 {
	t.Helper()
	dev := ndtest.Device(t)
	z := ndtest.From(t, dev, arguments)
	if !f.complex {
		xs := make([]float64, len(arguments))
		for i, z := range arguments {
			xs[i] = real(z)
		}
		z = ndtest.From(t, dev, xs)
	}
	arrays, err := nd.EvalAll(t.Context(), dev, f.apply(ndtest.From(t, dev, orders), z)...)
	if err != nil {
		t.Fatal(err)
	}
	var columns [][]complex128
	for _, a := range arrays {
		columns = append(columns, ndtest.Get[complex128](t, dev, a))
		if err := a.Close(); err != nil {
			t.Fatal(err)
		}
	}
	return columns
}

// compare holds a fixture to f's results from the given one on, and logs the worst error.
func (f function) compare(t *testing.T, name string, first int, tolerance float64) {
	t.Helper()
	want := load(t, name)
	got := f.evaluate(t, want.orders, want.arguments)[first:]
	worst, at, failures := 0.0, 0, 0
	for k, column := range want.results {
		for i, e := range column {
			miss := e.errorOf(got[k][i])
			if !(miss <= tolerance) {
				t.Errorf("result %d at order %v and %v is %v, want %v: error %.2g", k, want.orders[i], want.arguments[i], got[k][i], e.value, miss)
				if failures++; failures == 10 {
					t.FailNow()
				}
			}
			if miss > worst {
				worst, at = miss, i
			}
		}
	}
	t.Logf("%s: %d points, error %.1e (order %v, %.4g)", name, len(want.orders), worst, want.orders[at], want.arguments[at])
}

// An error is relative, or near a zero relative to a tenth of the amplitude. No
// |J| exceeds 1, so its absolute error is no greater.
func TestAccuracyAgainstMpmath(t *testing.T) {
	for _, c := range []struct {
		name, fixture string
		f             function
		first         int
		tolerance     float64
	}{
		{"J0", "j0", lowOrders, 0, 2e-14},
		{"J1", "j1", lowOrders, 1, 2e-14},
		{"Y0", "y0", lowOrders, 2, 2e-14},
		{"Y1", "y1", lowOrders, 3, 2e-14},
		{"Jn", "jn", realJ, 0, 1e-13},
		{"Yn", "yn", realY, 0, 1e-13},
		{"JnOfHighOrder", "jn_high", realJ, 0, 5e-12},
		{"YnOfHighOrder", "yn_high", realY, 0, 5e-12},
		{"Jv", "jv", realJ, 0, 1e-12},
		{"ComplexJv", "jv_complex", complexJ, 0, 1e-12},
		{"ComplexJvFarAfield", "jv_wide", complexJ, 0, 5e-12},
		{"Hankel0", "hankel0", hankels, 0, 4e-13},
		{"Hankel1", "hankel1", hankels, 0, 2e-13},
		{"Hankel0OfPair", "hankel0", pairs, 0, 4e-13},
		{"Hankel1OfPair", "hankel1", pairs, 2, 2e-13},
		{"HankelOfAnyOrder", "hankel_wide", hankels, 0, 1e-12},
		{"Airy", "airy", realAiry, 0, 1e-12},
		{"ComplexAiry", "airy_complex", complexAiry, 0, 1e-12},
	} {
		t.Run(c.name, func(t *testing.T) { c.f.compare(t, c.fixture, c.first, c.tolerance) })
	}
}

func TestEdgesOfTheDomainsAreSciPys(t *testing.T) {
	for name, f := range map[string]function{
		"low": lowOrders, "jv": realJ, "yn": realY, "jv_complex": complexJ, "hankel": hankels, "airy": realAiry, "airy_complex": complexAiry,
	} {
		t.Run(name, func(t *testing.T) { f.compare(t, name+"_edges", 0, 1e-13) })
	}
}

func TestY0OfDenormalNumbers(t *testing.T) {
	dev := ndtest.Device(t)
	got, err := nd.Get[float64](t.Context(), dev, special.Y0(ndtest.From(t, dev, []float64{5e-324, 1e-310})))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{-473.99907342300429, -454.493875600353874} { // mpmath's
		if !(math.Abs(got[i]/want-1) < 1e-14) {
			t.Errorf("got %v, want %v", got[i], want)
		}
	}
}

// J is mpmath's. H is the first term of Hankel's expansion at 400 digits, whose next is 10⁻³⁰⁸ of it.
func TestTheLargestArgumentsKeepTheirPhase(t *testing.T) {
	for _, c := range []struct {
		order   float64
		z, j, h complex128
	}{
		{2.5, complex(1e+308, 0.0), complex(-3.6175805969346883e-155, 0.0), complex(-3.6175805969346883e-155, -7.111616402860872e-155)},
		{0, complex(1.7976931348623157e+308, 0.0), complex(-4.186986849585373e-155, 0.0), complex(-4.186986849585373e-155, 4.228745848829995e-155)},
		{2.5, complex(1.5e+308, 1.0), complex(-7.65066270762356e-155, -4.966405148042538e-155), complex(-1.8239627003087479e-155, 1.5546600534228446e-155)},
		{1, complex(-1.7e+308, 2.0), complex(2.2771685033001386e-154, 3.2687292744815605e-155), complex(-8.191526163883615e-156, 1.2197172001124034e-156)},
		{1, complex(1.7e308, 1.7e308), cmplx.Inf(), 0},
	} {
		j, h := complexJ.evaluate(t, []float64{c.order}, []complex128{c.z})[0][0], hankels.evaluate(t, []float64{c.order}, []complex128{c.z})[0][0]
		for _, pair := range [][2]complex128{{j, c.j}, {h, c.h}} {
			if got, want := pair[0], pair[1]; !(cmplx.IsInf(want) && cmplx.IsInf(got) || !cmplx.IsInf(want) && cmplx.Abs(got-want) <= 1e-13*cmplx.Abs(want)) {
				t.Errorf("order %v at %v: got %v, want %v", c.order, c.z, got, want)
			}
		}
	}
}

func skipSimulator(t *testing.T) {
	if ndtest.IsSimulator(ndtest.Device(t)) {
		t.Skip("takes minutes on a simulator")
	}
}

// mpmath's series do not converge at these orders, but J(n+1)·Y(n) - J(n)·Y(n+1) is 2/πx.
func TestHugeOrdersKeepTheWronskian(t *testing.T) {
	skipSimulator(t)
	var orders []float64
	var xs []complex128
	for _, n := range []float64{1e4, 1e6} {
		for _, d := range []float64{-12, -5, 0, 5, 12, 3000} {
			x := complex(n+d*math.Cbrt(n), 0)
			orders, xs = append(orders, n, n+1), append(xs, x, x)
		}
	}
	j, y := realJ.evaluate(t, orders, xs)[0], realY.evaluate(t, orders, xs)[0]
	for i := 0; i < len(xs); i += 2 {
		if w := real((j[i+1]*y[i] - j[i]*y[i+1]) * xs[i] * math.Pi / 2); !(math.Abs(w-1) < 1e-15*orders[i]) {
			t.Errorf("at order %v and %v the scaled Wronskian is %v", orders[i], real(xs[i]), w)
		}
	}
	// Meissel's expansion of J(n, n), whose next term is 4e-15 of the first.
	const n = 1e6
	want := math.Gamma(1.0/3)/(math.Cbrt(4*math.Sqrt(3)*n)*math.Pi) - math.Pow(3, 1.0/6)*math.Gamma(2.0/3)/(70*math.Cbrt(2)*math.Pi)*math.Pow(n, -5.0/3)
	if got := real(realJ.evaluate(t, []float64{n, n}, []complex128{n, n})[0][0]); !(math.Abs(got/want-1) < 1e-11) {
		t.Errorf("J(n, n) is %v, want %v", got, want)
	}
}

// Every pairing of hostile numbers ends, and a result is NaN only where the manual says.
func TestExtremeInputsEnd(t *testing.T) {
	skipSimulator(t)
	sizes := []float64{0, 5e-324, 1e-300, 0.3, 70, 1e5, 1e13, 1e150, math.MaxFloat64, math.Inf(1), math.NaN()}
	var orders []float64
	var arguments []complex128
	for _, v := range sizes {
		for _, r := range sizes {
			for _, z := range []complex128{complex(r, 0), complex(0, r), complex(-r, -r), complex(r, 1)} {
				orders, arguments = append(orders, v, -v), append(arguments, z, z)
			}
		}
	}
	for name, f := range map[string]function{"J": realJ, "Y": realY, "complex J": complexJ, "Hankel": hankels, "pair": pairs, "Airy": complexAiry} {
		for _, column := range f.evaluate(t, orders, arguments) {
			for i, got := range column {
				v, z := orders[i], arguments[i]
				limit := 1e150
				if name == "Airy" {
					limit = 1e12
				}
				inDomain := math.Abs(v) <= 1e12 && z != 0 && cmplx.Abs(z) <= limit && (f.complex || real(z) > 0)
				if inDomain && hasNaN(got) {
					t.Errorf("%s at order %v and %v is %v", name, v, z, got)
				}
			}
		}
	}
}
