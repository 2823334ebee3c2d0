package kernel_test

import (
	"fmt"
	"slices"
	"strings"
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

// The cases have an array each, so that they share a build.
func TestIndicesSeeOnlyTheirOwnWrites(t *testing.T) {
	cases := []struct {
		operation string
		want      []int32 // nil for an error
	}{
		{"int b = zero[i]; int old = x[b]; x[b] = old + 1", nil},
		{"int b = zero[i]; x[b] = x[zero[i]] + 1", nil},
		{"if (i + 5 > x[0]) x[0] = i + 5", nil},
		{"int t = x[i / 2]; x[i / 2] = t + 1", nil},
		{"for (int j = 0; j < 3; j++) x[i * m + j] += 1", nil},
		{"((global char *)x)[zero[i]]++", nil},
		{"x[i] = 0; x[4 + i] = ((global int2 *)x)[0].y", nil},
		{"if (x[0] == 1) x[0] = 7", []int32{7, 2, 3, 4, 5, 6}},
		{"x[2 * i + 2] = x[2 * i]; x[2 * i + 3] = x[2 * i + 1]", []int32{1, 2, 1, 2, 3, 4}},
		{"for (int j = 0; j < m; j++) x[(i + 1) * m + j] = x[i * m + j]", []int32{1, 2, 1, 2, 3, 4}},
		{"for (int j = 0; j < m; j++) x[i * m + j] = x[j * m + i]", []int32{1, 3, 2, 4, 5, 6}},
		{"global int *row = x + 3 * i; for (int j = 1; j < 3; j++) row[j] = row[j] + row[j - 1]", []int32{1, 3, 6, 4, 9, 15}},
		{"x[i + zero[i]] = 9; x[4 + i] = 10 * x[i] + x[1 - i]", []int32{9, 9, 3, 4, 92, 91}},
		{"x[i] = 9; int2 v = vload2(0, x); x[4 + i] = 10 * v.x + v.y", []int32{9, 9, 3, 4, 92, 19}},
		{"x[i] = 9; x[i] += 10 * vload2(0, x).x + vload2(0, x).y", []int32{101, 28, 3, 4, 5, 6}},
		{"((global char *)x)[i + zero[i]] += 1", []int32{258, 2, 3, 4, 5, 6}},
		{"((global pair *)x)[zero[i]].v[i] *= 3", []int32{3, 6, 3, 4, 5, 6}},
	}
	args, operation := "const int *zero, int m, int form", ""
	for n, c := range cases {
		args += fmt.Sprint(", int *x", n)
		operation += fmt.Sprintf("#define x x%d\nif (form == %[1]d) { %s; }\n#undef x\n", n, strings.ReplaceAll(c.operation, ".x", ".s0"))
	}
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: args, Preamble: "typedef struct { int v[2]; } pair;"}, operation))(t)
	for n, c := range cases {
		t.Run(c.operation, func(t *testing.T) {
			values := []any{upload(t, q, []int32{0, 0}), 2, n}
			for range cases {
				values = append(values, upload(t, q, []int32{1, 2, 3, 4, 5, 6}))
			}
			if err := k.Run(values...); c.want == nil {
				ndtest.WantError(t, err, "is updated for more than one i")
			} else {
				ndtest.Check(t, err)
				expect(t, q, values[3+n].(cl.Memory), c.want...)
			}
		})
	}
}

func TestShortRunCopiesTheRightPart(t *testing.T) {
	q := cltest.Queue(t)
	x := upload(t, q, counting(8, func(i int) int { return i }))
	ndtest.Check(t, cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "int *x"}, "x[i] = x[i - 1]"))(t).Run(x, kernel.Range(3, 6, 1)))
	expect[int32](t, q, x, 0, 1, 2, 2, 3, 4, 6, 7)
}
