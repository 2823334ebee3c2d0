package formula_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// printed evaluates a formula, and returns its results as NumPy prints them.
func printed(t *testing.T, dev *nd.Device, text string, vars formula.Vars) string {
	t.Helper()
	results, err := formula.EvalAll(t.Context(), dev, text, vars)
	if err != nil {
		t.Fatal(err)
	}
	var words []string
	for _, a := range results {
		words = append(words, a.String())
		_ = a.Close()
	}
	return strings.Join(words, " ")
}

func TestALoopsMemoryDoesNotGrowWithItsPasses(t *testing.T) {
	const start = "def step(a, n):\n for _ in range(n): a = a + 1\n return a\nx = zeros(1000); h = []\n"
	for _, loop := range []string{
		"for _ in range(n): x = x + 1",
		"for t in range(n): x[:] = t + 1",
		"while x[0] < n: x += 1",
		"for _ in range(n): x = x[x >= 0] + 1",
		"for _ in range(n // 20): x = step(x, 20)",
		"for _ in range(n): x += 1; h.append(x[0])",
	} {
		var peaks [2]int64
		for i, n := range []int{100, 600} {
			dev := host(t)
			if got, want := printed(t, dev, start+loop+"\nint(x[-1]) + 0 * len(h)", formula.Vars{"n": n}), fmt.Sprint(n); got != want {
				t.Errorf("%s: got %s, want %s", loop, got, want)
			}
			if peaks[i] = dev.Stats().Peak; dev.Stats().InUse != 0 {
				t.Errorf("%s: %d bytes are still held", loop, dev.Stats().InUse)
			}
		}
		if peaks[1] > peaks[0] {
			t.Errorf("%s: the peaks are %v bytes", loop, peaks)
		}
	}
}

func TestALoopStoresOnlyWhatALaterStatementReads(t *testing.T) {
	const n, passes = 1000, 30
	dev := host(t)
	x := ndtest.From(t, dev, make([]int64, n))
	const text = "step = cumsum(x + 1)\nfor _ in range(passes):\n a = x + step\n b = a * 2\n x = b - a\nx"
	got, err := formula.Eval(t.Context(), dev, text, formula.Vars{"x": x, "passes": passes})
	ndtest.Check(t, err)
	if s := dev.Stats(); s.Launches != 1+passes || s.Peak > 5*8*n {
		t.Errorf("%d launches, and a peak of %d bytes", s.Launches, s.Peak)
	}
	if last, first := ndtest.Get[int64](t, dev, got)[n-1], ndtest.Get[int64](t, dev, x)[0]; last != n*passes || first != 0 {
		t.Errorf("got %d, and the caller's array has %d", last, first)
	}
}

func TestASmallWriteInALoopDoesNotCopyTheArray(t *testing.T) {
	const n = 100_000
	if ndtest.IsSimulator(ndtest.Device(t)) {
		t.Skip("the array is too large for a simulator")
	}
	for body, want := range map[string]string{
		"y[t] = t": "2415", "y[t + 1] = y[t] + 1": "2485", "y[t] = 1; s += y[t]": "140", "s = s + 1; y[t] = s": "2555",
	} {
		dev := ndtest.Open(t)
		text := "y = zeros(n, int32); s = zeros((), int32)\nfor t in range(70): " + body + "\ns + sum(y[:99])"
		if got := printed(t, dev, text, formula.Vars{"n": n}); got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
		if all := dev.Stats().Allocated; all > 2*4*n {
			t.Errorf("%s: %d bytes allocated, for an array of %d", body, all, 4*n)
		}
	}
}

func TestAShortLoopFusesAndNeedsNoEval(t *testing.T) {
	dev := host(t)
	e := formula.Expr("s = 0\nfor i in range(3):\n for j in range(2): s = s + x[i:i + 2] * j\ns", formula.Vars{"x": ndtest.From(t, dev, []int64{1, 2, 4, 8})})
	if got := ndtest.Get[int64](t, dev, e); !slices.Equal(got, []int64{7, 14}) || dev.Stats().Launches != 1 {
		t.Errorf("got %v in %d launches", got, dev.Stats().Launches)
	}
}

func TestOnlyALoopThatKeepsElementsInPlaceIsUnrolled(t *testing.T) {
	dev := host(t)
	vars := formula.Vars{"x": ndtest.From(t, dev, []int64{1, 2, 4, 8}), "w": ndtest.From(t, dev, []int64{1, 2, 4, 8})}
	for body, unrolled := range map[string]bool{
		"x = x * x + 1": true, "x += roll(w, i)": true, "x = maximum(x, w[i])": true, "x[i] = sum(w[i:])": true,
		"x = x + roll(x, 1)": false, "x[1:] += x[:-1]": false, "y = x + 1; x = y - sum(y)": false,
	} {
		text, err := formula.Explain(t.Context(), dev, "for i in range(4): "+body+"\nx", vars)
		if err != nil || strings.Contains(text, "each pass") == unrolled {
			t.Errorf("%s: got (error %v)\n%s", body, err, text)
		}
	}
}

func TestALoopHoistsAnAlgorithmWhoseOperandsDoNotChange(t *testing.T) {
	dev := host(t)
	vars := formula.Vars{"w": ndtest.From(t, dev, []int64{1, 2, 4}), "x": ndtest.From(t, dev, []int64{0, 0, 0})}
	if got := printed(t, dev, "for _ in range(100): x = x + cumsum(w)\nx", vars); got != "[100 300 700]" || dev.Stats().Launches > 105 {
		t.Errorf("got %s in %d launches", got, dev.Stats().Launches)
	}
}

func TestAConditionDoesNotComputeItsPassTwice(t *testing.T) {
	dev := host(t)
	text, err := formula.Explain(t.Context(), dev, "x = arange(9)\nwhile True:\n x = cumsum(x) % 7 + x\n if max(x) > 99: break\nx + 1", nil)
	ndtest.Check(t, err)
	_, end, _ := strings.Cut(text, "at the end:\n")
	if strings.Count(text, "scan add") != 1 || !strings.Contains(text, "line 4, at the condition:") || strings.Contains(text, "each pass") ||
		!strings.HasPrefix(end, "step 1 of 1") {
		t.Errorf("got\n%s", text)
	}
}

func TestAContextStopsALoop(t *testing.T) {
	dev := host(t)
	for _, loop := range []string{
		"while True: pass", "for _ in range(10**15): x += 1", "def f(n): return n and f(n - 1) + f(n - 1)\nf(90)",
	} {
		ctx := &endsAfter{Context: t.Context(), looks: 100}
		if _, err := formula.Eval(ctx, dev, "x = zeros(3)\n"+loop+"\nx", nil); !errors.Is(err, context.Canceled) || dev.Stats().InUse != 0 {
			t.Errorf("%s: got %v, with %d bytes held", loop, err, dev.Stats().InUse)
		}
	}
}

// endsAfter is a context that ends once it has been asked so many times.
type endsAfter struct {
	context.Context
	looks int
}

func (c *endsAfter) Err() error {
	if c.looks--; c.looks < 0 {
		return context.Canceled
	}
	return nil
}

func TestAFailureOnDataNamesItsPlaceAndPass(t *testing.T) {
	dev := ndtest.Device(t)
	for _, passes := range []int{12, 1000} {
		const text = "x = arange(10); i = zeros(2, int); s = 0\nfor _ in range(n):\n i += 1\n s = s + x[i]\ns"
		_, err := formula.Eval(t.Context(), dev, text, formula.Vars{"n": passes})
		located, _ := errors.AsType[*formula.Error](err)
		if !errors.Is(err, nd.ErrData) || located == nil || located.Line != 4 || located.Column != 11 ||
			!strings.Contains(err.Error(), "in pass 10: ") || !strings.Contains(err.Error(), "index 10 ") {
			t.Errorf("%d passes: got %v", passes, err)
		}
	}
}

func TestEachPassDrawsAfresh(t *testing.T) {
	const text = `
		rng = np.random.default_rng(seed)
		held, same, fresh = rng.random(), 0, 0
		for _ in range(400):
			same, fresh = same + held, fresh + rng.standard_normal()**2
		abs(same / 400 - held) < 1e-9, abs(fresh / 400 - 1) < 0.3, held`
	dev := host(t)
	for seed := range 3 {
		vars := formula.Vars{"seed": seed}
		if got := printed(t, dev, text, vars); !strings.HasPrefix(got, "True True") || got != printed(t, dev, text, vars) {
			t.Errorf("seed %d: got %s", seed, got)
		}
	}
}
