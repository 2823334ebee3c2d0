package kernel_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/kernel"
	"github.com/clove/clove/nd"
)

func counting(n int, f func(i int) int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(f(i))
	}
	return values
}

func TestNoMacroHidesThatAScanIsInPlace(t *testing.T) {
	q := cltest.Queue(t)
	header := fstest.MapFS{"prev.h": {Data: []byte("#define PASTE(a, b) a##b\n#define PREV (i ? PASTE(x, )[i-1] : 0)")}}
	for name, spec := range map[string]kernel.Spec{
		"define":   {Options: []cl.BuildOption{cl.Define("PREV", "(i ? x[i-1] : 0)")}},
		"flag":     {Options: []cl.BuildOption{cl.Flags("-DPREV=(i?x[i-1]:0)")}},
		"header":   {Preamble: `#include "prev.h"`, Options: []cl.BuildOption{cl.Include(header)}},
		"function": {Preamble: "int before(global int *p, long k) { return k ? p[k - 1] : 0; }\n#define PREV before(x, i)"},
	} {
		t.Run(name, func(t *testing.T) {
			spec.Args = "int *x"
			k := cltest.Keep(kernel.NewScan[int32](q, spec, kernel.ScanSpec{Input: "PREV", Scan: "a+b", Neutral: "0", Output: "x[i] = item;"}))(t)
			x := upload(t, q, []int32{1, 1, 1, 1})
			ndtest.Check(t, k.Run(x))
			expect[int32](t, q, x, 0, 1, 2, 3)
		})
	}
}

func TestScanOutputReadsNeighboursAsTheyWere(t *testing.T) {
	q := cltest.Queue(t)
	spec := kernel.Spec{Args: "int *x", Options: []cl.BuildOption{cl.Define("STORE(v)", "(x[i]) = (v)")}}
	k := cltest.Keep(kernel.NewScan[int32](q, spec, kernel.ScanSpec{Input: "x[N - 1 - i]", Scan: "a + b", Neutral: "0", Output: "STORE(item + 100 * x[0])"}))(t)
	x := upload(t, q, []int32{1, 2, 3})
	ndtest.Check(t, k.Run(x))
	expect[int32](t, q, x, 103, 105, 106)
}

func TestElementwiseReadsNeighboursAsTheyWere(t *testing.T) {
	const n = 1500
	q := cltest.Queue(t)
	for operation, want := range map[string]func(i int) int{
		"x[i] = PREV":                     func(i int) int { return max(i-1, 0) },
		"x[i + 1 < n ? i + 1 : 0] = x[i]": func(i int) int { return (i + n - 1) % n },
		"if (i < n / 2) { int t = x[i], u = x[n - 1 - i]; x[i] = u; x[n - 1 - i] = t; }": func(i int) int { return n - 1 - i },
		"for (int j = 0; j < 2; j++) x[i + 0 * j] = x[i] + 1":                            func(i int) int { return i + 2 },
		"x[n - 1 - i] = x[i]":                         func(i int) int { return n - 1 - i },
		"x[i] *= 2; x[i] += x[i / 2 * 2]":             func(i int) int { return 2*i + 2*i*(1-i%2) + (i-1)*(i%2) },
		"if (i % 2) { x[i] += x[i - 1]; x[i] *= 2; }": func(i int) int { return i + (3*i-2)*(i%2) },
	} {
		t.Run(operation, func(t *testing.T) {
			k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "int *x", Options: []cl.BuildOption{cl.Define("PREV", "x[i ? i - 1 : 0]")}}, operation))(t)
			x := upload(t, q, counting(n, func(i int) int { return i }))
			ndtest.Check(t, k.Run(x))
			expect(t, q, x, counting(n, want)...)
		})
	}
}

func TestArgumentsThatOverlap(t *testing.T) {
	q := cltest.Queue(t)
	dev := cltest.Keep(nd.OpenQueue(q))(t)
	shift := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "int *y, int *x"}, "y[i] = x[i]"))(t)
	a := ndtest.From(t, dev, []int32{1, 2, 3, 4})
	ndtest.Check(t, shift.Run(a.Slice("1:"), a.Slice(":3")))
	expect[int32](t, q, a, 1, 1, 2, 3)

	reverse := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "int *y, const int *x", Preamble: "#define MIRROR x[n - 1 - i]"}, "y[i] = MIRROR"))(t)
	ndtest.Check(t, reverse.Run(a, a))
	expect[int32](t, q, a, 3, 2, 1, 1)

	widen := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "int *y, const uchar *x"}, "y[i] = x[i]"))(t)
	b := upload(t, q, []int32{0x04030201, 0, 0, 0})
	ndtest.Check(t, widen.Run(b, b.Bytes()))
	expect[int32](t, q, b, 1, 2, 3, 4)

	both := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "int *y, int *z"}, "y[i] += 1; z[i] *= 2"))(t)
	ndtest.WantError(t, both.Run(a.Slice("1:"), a.Slice(":3")), "y and z overlap and are both written")
	ndtest.Check(t, both.Run(a, a))
	ndtest.Check(t, both.Run(a, a.Slice("2:"), kernel.Length(2)))
	if got := ndtest.Get[int32](t, dev, a); !slices.Equal(got, []int32{9, 7, 8, 8}) {
		t.Errorf("got %v", got)
	}
}

func TestUpdatesThatIndicesShareAreRefused(t *testing.T) {
	q := cltest.Queue(t)
	spec := kernel.Spec{Args: "const int *at, int *x", Preamble: "#define COUNT(k) x[k]++\nvoid add(global int *p, int v) { *p = *p + v; }"}
	for _, operation := range []string{"x[at[i]] += 1", "COUNT(at[i])", "add(&x[at[i]], 1)"} {
		k := cltest.Keep(kernel.NewElementwise(q, spec, operation))(t)
		x := upload(t, q, make([]int32, 3))
		ndtest.Check(t, k.Run(upload(t, q, []int32{2, 0}), x))
		expect[int32](t, q, x, 1, 0, 1)
		ndtest.WantError(t, k.Run(upload(t, q, []int32{1, 0, 1}), x), "element 1 of x is updated for more than one i", "atomic_add")
	}
	at, x := upload(t, q, []int32{1, 1}), upload(t, q, make([]int32, 4))
	ndtest.WantError(t, cltest.Keep(kernel.NewElementwise(q, spec, "x[3] += at[i]"))(t).Run(at, x), "element 3 of x")
	x = upload(t, q, make([]int32, 4))
	for _, operation := range []string{"atomic_add(&x[at[i]], 10)", "for (int j = 0; j < 3; j++) x[2 * i + j % 2] += at[i]"} {
		ndtest.Check(t, cltest.Keep(kernel.NewElementwise(q, spec, operation))(t).Run(at, x))
	}
	expect[int32](t, q, x, 2, 21, 2, 1)
}
