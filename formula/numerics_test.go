package formula_test

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
)

// These tests are of names and arguments. The kernels have tests of their own, so the
// host engine serves.
func hostEngine(t *testing.T) *nd.Device {
	dev, err := nd.Open("host")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dev.Close() })
	return dev
}

func TestSpecialFunctionsHaveSciPysNames(t *testing.T) {
	dev := hostEngine(t)
	for text, want := range map[string]complex128{
		"j0(2)":                       0.22389077914123562,
		"j1(2)":                       0.5767248077568734,
		"y0(2)":                       0.5103756726497451,
		"y1(2)":                       -0.10703243154093756,
		"jn(3, 2)":                    0.12894324947440208,
		"jv(0.5, 2+1j)":               0.6686912967460069 - 0.4259785835635056i,
		"yn(3, 2)":                    -1.127783776840428,
		"hankel1(1, 2-1j)":            1.3900302343202822 + 0.063617256347303405i,
		"scipy.special.hankel2(0, 2)": 0.22389077914123567 - 0.51037567264974526i,
		"airy(-2)[0]":                 0.22740742820168564,
		"airy(-2)[1]":                 0.618259020741691,
		"airy(-2)[2]":                 -0.4123025879563985,
		"airy(-2)[3]":                 0.27879516692116973,
	} {
		if got := ndtest.Scalar[complex128](t, dev, formula.Expr(text, nil)); !(cmplx.Abs(got-want) < 1e-14) {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
}

func TestDrawsTakeNumPysArguments(t *testing.T) {
	dev := hostEngine(t)
	g := func() *random.Generator { return random.New(7) }
	x := ndtest.From(t, dev, []int64{10, 20, 30, 40})
	shared := g()
	for text, want := range map[string]nd.Expr{
		"uniform()":                                   random.Uniform(g(), nd.Float64, 0, 1),
		"uniform(-1, 3, (2, 3))":                      random.Uniform(g(), nd.Float64, -1, 3, 2, 3),
		"uniform(high=x, dtype=float32)":              random.Uniform(g(), nd.Float32, 0, x),
		"normal(size=5) - normal(size=5)":             nd.Sub(random.Normal(shared, nd.Float64, 0, 1, 5), random.Normal(shared, nd.Float64, 0, 1, 5)),
		"z = normal(size=5); z * z":                   nd.Square(random.Normal(g(), nd.Float64, 0, 1, 5)),
		"normal(loc=x, scale=2, size=(3, 4))":         random.Normal(g(), nd.Float64, x, 2, 3, 4),
		"exponential(3, 5)":                           random.Exponential(g(), nd.Float64, 3, 5),
		"exponential([10, 20, 30, 40])":               random.Exponential(g(), nd.Float64, x),
		"integers(1e3, size=9)":                       random.Integers(g(), nd.Int64, 0, 1000, 9),
		"integers(-3, 3, 9, int8, endpoint=True)":     random.Integers(g(), nd.Int8, -3, 4, 9),
		"integers(x, 100)":                            random.Integers(g(), nd.Int64, x, 100),
		"integers(x)":                                 random.Integers(g(), nd.Int64, 0, x),
		"integers(2**64, size=4, dtype=uint64)":       random.Bits(g(), nd.Uint64, 4),
		"integers(2**63, 2**64 - 1, 4, dtype=uint64)": random.Integers(g(), nd.Uint64, uint64(1<<63), uint64(math.MaxUint64), 4),
		"permutation(9)":                              random.Permutation(g(), 9),
		"permutation(x[None], axis=1)":                nd.Take(x, random.Permutation(g(), 4)).Reshape(1, 4),
	} {
		got := formula.Expr(text, formula.Vars{"rng": g(), "x": x})
		if got.DType() != want.DType() || !slices.Equal(got.Shape(), want.Shape()) || !ndtest.Scalar[bool](t, dev, nd.All(nd.Equal(got, want))) {
			t.Errorf("%s is another draw, of %v and shape %v (%v)", text, got.DType(), got.Shape(), got.Err())
		}
	}
	if unseeded := ndtest.Scalar[float64](t, dev, formula.Expr("uniform()", nil)); unseeded == ndtest.Scalar[float64](t, dev, formula.Expr("uniform()", nil)) {
		t.Errorf("two formulas without a generator both gave %v", unseeded)
	}
}

func TestErrorsInDrawsAreFoundAtOnce(t *testing.T) {
	for text, want := range map[string]string{
		"uniform(2, 2)":                "is empty",
		"normal(0, -1)":                "is negative",
		"integers(0)":                  "is empty",
		"integers(0, 300, dtype=int8)": "does not fit int8",
	} {
		if err := formula.Expr(text, nil).Err(); !errors.Is(err, random.ErrParameter) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if err := formula.Expr("integers(2**70)", nil).Err(); err == nil || !strings.Contains(err.Error(), "64 bits") {
		t.Errorf("got %v", err)
	}
}
