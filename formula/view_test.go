package formula_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/formula"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func TestWritesReachAliasesButNotTheCallersArrays(t *testing.T) {
	dev := ndtest.Device(t)
	x := ndtest.From(t, dev, []int64{0, 1, 2, 3})
	computed := nd.Add(x, 1)
	vars := formula.Vars{"x": x, "same": x, "back": x.Slice("::-1"), "a": computed, "b": computed}
	for text, want := range map[string][]int64{
		"x = arange(4); v = x[1:]; v[0] = 99; x":    {0, 99, 2, 3},
		"v = x.reshape(2, 2).T; v[0] += 10; x":      {10, 1, 12, 3},
		"same[0] = 7; x":                            {7, 1, 2, 3},
		"put(back, [0], 7); x":                      {0, 1, 2, 7},
		"y = x * 2; x[x > 1] = 5; y + back":         {5, 7, 5, 6},
		"a += 1; b":                                 {1, 2, 3, 4},
		"v = x[::2].copy(); v += 1; x":              {0, 1, 2, 3},
		"v = x[::-2]; v *= 5; w = x[:2]; w -= 1; x": {-1, 4, 2, 15},
	} {
		result, err := formula.Eval(t.Context(), dev, text, vars)
		if err != nil {
			t.Fatal(err)
		}
		if got := ndtest.Get[int64](t, dev, result); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
		_ = result.Close()
	}
	e := formula.Expr("v = back[::2]; v *= 5; x", vars)
	if got := ndtest.Get[int64](t, dev, e); !slices.Equal(got, []int64{0, 5, 2, 15}) {
		t.Errorf("Expr gave %v, want [0 5 2 15]", got)
	}
	if got := ndtest.Get[int64](t, dev, x); !slices.Equal(got, []int64{0, 1, 2, 3}) {
		t.Errorf("the caller's array became %v", got)
	}
}

func TestWriteToABufferOfTwoArraysIsRefused(t *testing.T) {
	dev := ndtest.Device(t)
	queue, err := dev.Queue()
	if err != nil {
		t.Skip(err)
	}
	buffer, err := cl.BufferFrom(queue.Context(), []int32{1, 2})
	if err != nil {
		t.Fatal(err)
	}
	defer buffer.Close()
	vars := formula.Vars{}
	for _, name := range []string{"x", "y"} {
		a, err := nd.FromBuffer(dev, buffer)
		if err != nil {
			t.Fatal(err)
		}
		defer a.Close()
		vars[name] = a
	}
	if err := formula.Expr("x += 1; y", vars).Err(); err == nil || !strings.Contains(err.Error(), "shares its buffer") {
		t.Errorf("got %v, want a refusal", err)
	}
	if got := ndtest.Get[int32](t, dev, formula.Expr("x = x.copy(); x += y; x", vars)); !slices.Equal(got, []int32{2, 4}) {
		t.Errorf("got %v, want [2 4]", got)
	}
}

func TestUpdatesOfSeparatePartsFuse(t *testing.T) {
	dev := hostEngine(t)
	m := ndtest.From(t, dev, []int64{1, 2, 30, 40})
	before := dev.Stats().Launches
	e := formula.Expr("m = m.reshape(2, 2); t = m[:, 0]; t += m[:, 1]; t *= m[:, 1]; t", formula.Vars{"m": m})
	if got := ndtest.Get[int64](t, dev, e); !slices.Equal(got, []int64{6, 2800}) || dev.Stats().Launches != before+1 {
		t.Errorf("got %v in %d launches, want [6 2800] in 1", got, dev.Stats().Launches-before)
	}
}

func TestWriteWhoseReachDependsOnTheLayoutIsRefused(t *testing.T) {
	const start = "y = sort(arange(6).reshape(2, 3).T); "
	if err := formula.Expr(start+"v = y.ravel(); v += 1; y", nil).Err(); err == nil || !strings.Contains(err.Error(), ".copy()") {
		t.Errorf("got %v, want a refusal that advises a copy", err)
	}
	for _, text := range []string{"v = y.ravel().copy(); v += 1; y", "y = y.copy(); v = y.ravel(); v += 1; y", "v = y.ravel(); v += 1; v"} {
		if err := formula.Expr(start+text, nil).Err(); err != nil {
			t.Error(err)
		}
	}
}

func TestOnlyAWholeFormulaMayBeIndented(t *testing.T) {
	dev := ndtest.Device(t)
	vars := formula.Vars{"u": 3}
	for _, text := range []string{"u*2\n - u", "y = u\n\t+ 1\ny", "\n\ty = u\n\t\t- 1\n\ty", "\n\ty = u\ny"} {
		if err := formula.Expr(text, vars).Err(); err == nil || !strings.Contains(err.Error(), "indentation") {
			t.Errorf("%q: got %v, want an error about indentation", text, err)
		}
	}
	for _, text := range []string{" u*2 - u", "\n\ty = u*2\n\n\ty - u\n", "y = u*2\n\t\tz = y - u\n\t\t(z)", "(u*2\n - u)", "u*2 \\\n - u"} {
		if got := ndtest.Get[int64](t, dev, formula.Expr(text, vars)); !slices.Equal(got, []int64{3}) {
			t.Errorf("%q: got %v, want 3", text, got)
		}
	}
}

// The values are NumPy's.
func TestProductOfMatricesIsRowMajor(t *testing.T) {
	dev := hostEngine(t)
	for _, product := range []string{"a @ a.T", "matmul(a, a.T)", "dot(a.T.copy().T, a.T)"} {
		text := "a = arange(12).reshape(3, 4); s = " + product + "; d = s.reshape(-1); d[::4] = 0; s"
		s, err := formula.Eval(t.Context(), dev, text, nil)
		ndtest.Check(t, err)
		defer s.Close()
		if got := ndtest.Get[int64](t, dev, s); !slices.Equal(got, []int64{0, 38, 62, 38, 0, 214, 62, 214, 0}) {
			t.Errorf("%s: got %v", product, got)
		}
	}
}
