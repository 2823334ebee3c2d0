package selftest

import (
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/formula"
	"github.com/clove/clove/nd"
)

func rulesWith(config cl.FPConfig, embedded bool) rules {
	return rules{embedded: embedded, floats: map[*scalar]cl.FPConfig{halfType: config, floatType: config, doubleType: config, storedHalf: config}}
}

var (
	ieee     = rulesWith(cl.FPDenorm|cl.FPInfNaN|cl.FPRoundToNearest, false)
	flushing = rulesWith(cl.FPInfNaN|cl.FPRoundToNearest, false)
	meagre   = rulesWith(cl.FPRoundToZero, true)

	allOperations = operations()
)

func named(t *testing.T, name string) *operation {
	t.Helper()
	i := slices.IndexFunc(allOperations, func(op *operation) bool { return op.name == name })
	if i < 0 {
		t.Fatalf("there is no operation %s", name)
	}
	return allOperations[i]
}

func (op *operation) on(values ...float64) (x operands) {
	for i, t := range op.operands {
		x[i] = t.encode(values[i])
	}
	return x
}

func TestReferencesRoundAsMpmathDoes(t *testing.T) {
	fixtures, err := os.ReadFile("testdata/functions.txt")
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for line := range strings.Lines(string(fixtures)) {
		words := strings.Fields(line)
		values := tabulate(len(words)-1, func(i int) float64 {
			f, err := strconv.ParseFloat(words[1+i], 64)
			if err != nil {
				t.Fatal(err)
			}
			return f
		})
		op := named(t, words[0]+"(double)")
		seen[op.name] = true
		if a, ok := op.want(ieee, op.on(values...)); !ok || a.bits != math.Float64bits(values[len(values)-1]) {
			t.Errorf("%v: got %s", words, a.text(doubleType))
		}
	}
	if len(seen) != len(functions()) {
		t.Errorf("%d of %d functions have fixtures", len(seen), len(functions()))
	}
}

func TestRoundingAgreesWithGo(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		f := math.Ldexp(float64(random.Int32()-1<<30), random.IntN(300)-190)
		if got := floatType.round(num(f), big.ToNearestEven); math.Float64bits(got) != math.Float64bits(float64(float32(f))) {
			t.Fatalf("%g as a float: got %g", f, got)
		}
		f = math.Ldexp(float64(random.IntN(1<<14)-1<<13), random.IntN(50)-42)
		if got, want := halfType.encode(f), float16.Fromfloat32(float32(f)); got != uint64(want) {
			t.Fatalf("%g as a half: got %#x, want %#x", f, got, want.Bits())
		}
	}
}

func TestResultsAreJudgedAsTheSpecificationSays(t *testing.T) {
	const ulp, tiny = 0x1p-23, 0x1p-149 // of a float near 1, and the least
	inf, nan, minusZero := math.Inf(1), math.NaN(), math.Copysign(0, -1)
	type floats = []float64
	for _, c := range []struct {
		name               string
		rules              rules
		in, accept, refuse floats // with neither, the input has no defined result
	}{
		{"exp2(float)", ieee, floats{0.5}, floats{math.Sqrt2 - 2*ulp, math.Sqrt2 + 3*ulp}, floats{math.Sqrt2 - 3*ulp, math.Sqrt2 + 4*ulp, nan}},
		{"exp2(float)", meagre, floats{0.5}, floats{math.Sqrt2 + 4*ulp}, floats{math.Sqrt2 + 5*ulp}},
		{"exp2(float)", ieee, floats{-140}, floats{515 * tiny}, floats{0, 516 * tiny}},
		{"exp2(float)", flushing, floats{-140}, floats{512 * tiny, 0}, floats{516 * tiny}},
		{"exp2(float)", ieee, floats{129}, floats{inf}, floats{math.MaxFloat32}},
		{"exp2(float)", meagre, floats{129}, nil, nil},
		{"sin(float)", ieee, floats{minusZero}, floats{minusZero}, floats{0, -tiny}},
		{"sin(float)", ieee, floats{inf}, floats{nan}, floats{0, inf}},
		{"sinpi(float)", ieee, floats{-3}, floats{minusZero}, floats{0}},
		{"tanpi(float)", ieee, floats{1.5}, floats{-inf}, floats{inf}},
		{"add(float)", ieee, floats{1, 0.75 * ulp}, floats{1 + ulp}, floats{1}},
		{"add(float)", meagre, floats{1, 0.75 * ulp}, floats{1, 1 + ulp}, floats{1 + 2*ulp}},
		{"divide(float)", ieee, floats{3, 2}, floats{1.5 + 2*ulp}, floats{1.5 + 3*ulp}},
		{"divide(double)", ieee, floats{3, 2}, floats{1.5}, floats{1.5 + 0x1p-52}},
		{"fma(float)", ieee, floats{1 + ulp, 1 - ulp, -1}, floats{-ulp * ulp}, floats{0}},
		{"fmax(float)", ieee, floats{0, minusZero}, nil, nil},
		{"convert_int_sat(float)", ieee, floats{inf}, floats{math.MaxInt32}, floats{math.MinInt32}},
		{"convert_int_sat(float)", ieee, floats{nan}, nil, nil},
		{"convert_int_sat_rte(float)", ieee, floats{2.5}, floats{2}, floats{3}},
		{"convert_int(float)", ieee, floats{3e9}, nil, nil},
		{"convert_float_rtp(int)", ieee, floats{1<<24 + 1}, floats{1<<24 + 2}, floats{1 << 24}},
		{"vstore_half_rtz(float)", ieee, floats{1e6}, floats{65504}, floats{inf}},
		{"add(int)", ieee, floats{math.MaxInt32, 1}, nil, nil},
		{"divide(int)", ieee, floats{-7, 2}, floats{-3}, floats{-4}},
		{"divide(uint)", ieee, floats{1, 0}, nil, nil},
	} {
		op := named(t, c.name)
		a, defined := op.want(c.rules, op.on(c.in...))
		if defined != (c.accept != nil) {
			t.Errorf("%s of %v: defined is %v", c.name, c.in, defined)
		}
		for i, f := range slices.Concat(c.accept, c.refuse) {
			if want := i < len(c.accept); a.accepts(op.result, op.result.encode(f)) != want {
				t.Errorf("%s of %v: accepting %v should be %v; the answer is %+v", c.name, c.in, f, want, a)
			}
		}
	}
}

func TestSpecialValuesAppearAloneAmongOrdinaryOnes(t *testing.T) {
	op := named(t, "pow(double)")
	halves := map[int]bool{}
	for vector := range slices.Chunk(op.lanes(ieee), 8) {
		plain := slices.DeleteFunc(slices.Clone(vector), func(l lane) bool { f := doubleType.float(l.x[0]); return !(f > 1e-30 && f < 20) })
		if at := slices.IndexFunc(vector, func(l lane) bool { return l.x[0] == 0 }); at >= 0 && len(plain) == 7 {
			halves[at/4] = true
		}
	}
	if len(halves) != 2 {
		t.Errorf("a lone zero is among ordinary bases in these halves of a double8: %v", halves)
	}
}

// driverless skips a test that needs no driver in the passes that set one up.
func driverless(t *testing.T) {
	if os.Getenv("CLOVE_TEST_REQUIRE_DRIVER") == "1" {
		t.Skip("needs no driver, and runs in the pass without one")
	}
}

func TestTheLeastCapableDeviceGetsOnlyInputsThatItMustHandle(t *testing.T) {
	driverless(t)
	for _, op := range allOperations {
		if op.area == "math" && op.result != halfType || op.area == "integers" && op.operands[0] != intType {
			continue // the other types take the same way
		}
		lanes := op.lanes(meagre)
		if len(lanes) < tileSize {
			t.Errorf("%s has %d lanes", op.name, len(lanes))
		}
		for _, l := range lanes {
			if f := op.operands[0].float(l.x[0]); op.operands[0].isFloat() && (!finite(f) || op.operands[0].subnormal(f)) {
				t.Fatalf("%s is given %v", op.name, f)
			}
		}
	}
}

func TestEveryFormulaIsOneThatCloveHas(t *testing.T) {
	for _, op := range allOperations {
		vars := formula.Vars{}
		for i, operand := range op.operands {
			vars["abc"[i:i+1]] = nd.Full(1, 4).AsType(operand.dtype)
		}
		if op.formula != "" {
			if err := formula.Expr(op.formula, vars).Err(); err != nil {
				t.Errorf("%s: %v", op.name, err)
			}
		}
	}
}
