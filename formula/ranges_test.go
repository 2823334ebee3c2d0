package formula_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/internal/testing/ndtest"
)

func TestRangesMatchNumPy(t *testing.T) { checkTopic(t, "ranges", 6) }

// Every engine runs these, whatever its sample of the fixture. The values are NumPy's.
func TestRangesRoundInTheTypesOfTheirArguments(t *testing.T) {
	dev := ndtest.Device(t)
	for text, want := range map[string][]float64{
		"histogram(float32([.7, .9]), 2, (float64(.5), float64(.9)))[0]": {1, 1},
		"histogram(float32([.7, .9]), 2, (.5, .9))[0]":                   {0, 2},
		"histogram(float32(arange(11) / 10), 10)[0][-2:]":                {2, 1},
		"histogram([.1, .3, .5], 1, (float32(.1), float32(.5)))[0]":      {2},
		"arange(0, float32(0.3), 0.1)":                                   {0, 0.1, 0.2},
		"arange(0, float32(0.6), 0.2)":                                   {0, 0.2, 0.4},
		"arange(0, 1, inf)":                                              {0},
		"arange(2, 1, -inf)":                                             {2},
		"arange(2**62, 2**62 + 3) - 2**62":                               {0, 1, 2},
		"arange(-2**63, -2**63 + 2) + (2**63 - 1)":                       {-1, 0},
		"quantile([inf, 8, 2], 1)":                                       {math.Inf(1)},
		"quantile([-inf, 8, 2], [0, 1])":                                 {math.Inf(-1), 8},
		// NumPy lets these integers wrap around on the way. The values are the true ones.
		"arange(int8(-100), int8(100), 150)": {-100, 50},
		"quantile(int8([-100, 100]), 0.25)":  {-50},
	} {
		result, err := formula.Eval(t.Context(), dev, "float64("+text+")", nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := ndtest.Get[float64](t, dev, result); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
		_ = result.Close()
	}
}

// The fixture has mpmath's values around every threshold of each function. Unless the test is
// full, a driver takes the functions that some driver is known to get wrong.
func TestFunctionsAreRightToTheEndsOfTheirRange(t *testing.T) {
	dev := ndtest.Device(t)
	known := []string{"exp float64", "sinh float64", "cosh float64", "gamma float64", "gammaln float32", "gammaln float64",
		"exp complex128", "sinh complex128", "cosh complex128"}
	for _, g := range readGroups(t, "ends") {
		if !ndtest.IsHost(dev) && !ndtest.IsFull() && !slices.Contains(known, g.Name) {
			continue
		}
		t.Run(strings.ReplaceAll(g.Name, " ", "/"), func(t *testing.T) {
			vars := formula.Vars{}
			for name, input := range g.Inputs {
				vars[name] = input.upload(t, dev)
			}
			checkAlone(t, dev, vars, g.Cases[0])
		})
	}
}
