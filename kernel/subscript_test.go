package kernel_test

import (
	"testing"
	"testing/fstest"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/kernel"
	"github.com/clove/clove/nd"
)

func TestSubscriptPastASliceIsAnError(t *testing.T) {
	q := cltest.Queue(t)
	dev := cltest.Keep(nd.OpenQueue(q))(t)
	x, y := ndtest.From(t, dev, []int32{1, 2, 3, 777}), upload(t, q, make([]int32, 3))
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "int *y, const int *x"}, "y[i] = x[i+1]"))(t)
	ndtest.WantError(t, k.Run(y, x.Slice(":3")), "index 3 is out of range for x, which has 3 elements")
	expect[int32](t, q, y, 2, 3, 0)
	ndtest.Check(t, k.Run(y, x))
	expect[int32](t, q, y, 2, 3, 777)

	scatter := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "const long *at, int *x"}, "x[at[i]] = 9"))(t)
	for at, message := range map[int64]string{-1: "index -1 ", 2: "index 2 ", 1 << 62: "index 4611686018427387904 "} {
		ndtest.WantError(t, scatter.Run(upload(t, q, []int64{at}), x.Slice("1:3")), message, "for x, which has 2 elements")
	}
	ndtest.WantError(t, scatter.Run(upload(t, q, []int64{0}), nil), "index 0 ", "0 elements")
	expect[int32](t, q, x, 1, 2, 3, 777)
}

// Each form reads x[k]. They share a kernel, since a build takes far longer than a run.
func TestEveryFormOfAccessIsChecked(t *testing.T) {
	forms := []string{
		"y[i] = (x)[k]",
		"y[i] = *(x + k)",
		"y[i] = (x + 1)[k - 1]",
		"y[i] = *&x[k]",
		"y[i] = 2 * *(k + x) / 2",
		"y[i] = ((global const uint *)x)[k]",
		"y[i] = ((global const cell *)x + k)->value",
		"y[i] = (k > 99 ? y : x)[k]",
		"y[i] = x<:k:>",
		"y[i] = k[x]",
		"y[i] = AT(x, k)",
		"y[i] = DEFINED",
		"y[i] = FLAG",
		"y[i] = HEADER(k)",
		"y[i] = CHOSEN",
		"y[i] = get(x, k)",
		"y[i] = twice_removed(x, k)",
		"y[i] = *address(x, k)",
		"y[i] = pair(x, k).s1",
		"y[i] = vload2(0, x + k - 1).s1",
		"for (int i = k; i <= k; i++) y[0] = x[i]",
		"int other = 0, i = k; y[other] = x[i]",
		"global const int *unused = y, *row = x + k; y[i] = row[0]",
		"pointer p; p = &x[k + 1]; y[i] = p[-1]",
		"pointer p = x; for (int j = 0; j <= k; j++) y[i] = *p++",
		"view v = {x}; y[i] = v.data[k]",
		"pointer both[2] = {x, x}; y[i] = both[1][k]",
		"int j = 0; while (x[j] != 10 + k) j++; y[i] = 10 + j",
		"\n#define INNER x[k]\ny[i] = INNER",
		"x += k; y[i] = x[0]",
	}
	operation := "int form = forms;"
	for _, form := range forms {
		operation += "\nif (form-- == 0) { " + form + "; }"
	}
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{
		Args: "int *y, const int *x, int forms, int k",
		Preamble: `#include "header.h"
#define AT(array, index) array[index]
#if defined(cl_no_such_extension) || __OPENCL_VERSION__ < 100
#define CHOSEN 0
#elif CHAR_BIT == 8
#define CHOSEN x[k]
#else
#define CHOSEN 1
#endif
typedef global const int *pointer;
typedef struct { int value; } cell;
typedef struct { global const int *data; } view;
int get(global const int *p, int at);
static inline int twice_removed(pointer p, long at) { return get(p, at); }
int get(global const int *p, int at) { return p[at]; }
global const int *address(global const int *p, int at) { return p + at; }
int2 pair(global const int p[], int at) { return (int2)(0, p[at]); }`,
		Options: []cl.BuildOption{
			cl.Define("DEFINED", "x[k]"), cl.Flags("-DFLAG=x[k]"),
			cl.Include(fstest.MapFS{"header.h": {Data: []byte("#pragma once\n#define HEADER(n) x[n]\n")}}),
		},
	}, operation))(t)
	dev := cltest.Keep(nd.OpenQueue(q))(t)
	x := ndtest.From(t, dev, []int32{9, 10, 11, 12, 13}).Slice("1:4")
	for n, form := range forms {
		t.Run(form, func(t *testing.T) {
			y := upload(t, q, []int32{0})
			ndtest.Check(t, k.Run(y, x, n, 2))
			expect[int32](t, q, y, 12)
			ndtest.WantError(t, k.Run(y, x, n, 3), "index 3 is out of range for x, which has 3 elements")
		})
	}
}

func TestBuiltInFunctionsAndCArraysAreChecked(t *testing.T) {
	type record struct{ Lanes [3]int32 }
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{
		Args: "const record *r, int *y, float *c, int form, int k", Preamble: "constant int table[] = {5, 6, 7};",
		Options: []cl.BuildOption{cl.Struct[record]("record")},
	}, `int own[2][3] = {{0}, {1, 2, 3}};
switch (form) {
case 0: atomic_add(&y[k], 10); break;
case 1: atomic_inc(y + k); break;
case 2: vstore3((int3)(100), k - 2, y); break;
case 3: fract(1.5f, &c[k]); break;
case 4: y[0] += own[1][k]; break;
case 5: y[0] += table[k]; break;
case 6: y[0] += r[i].Lanes[k] * (sizeof(y[99]) / sizeof(*y));
}`))(t)
	r, y, c := upload(t, q, []record{{[3]int32{0, 0, 20}}}), upload(t, q, make([]int32, 3)), upload(t, q, make([]float32, 3))
	for _, form := range []int{2, 0, 1, 3, 4, 5, 6} {
		ndtest.Check(t, k.Run(r, y, c, form, 2))
	}
	for form, array := range []string{"y", "y", "y", "c", "own[1]", "table", "r[i].Lanes"} {
		ndtest.WantError(t, k.Run(r, y, c, form, 3), "index 3 is out of range for "+array+", which has 3 elements")
	}
	expect[int32](t, q, y, 130, 100, 111)
	expect[float32](t, q, c, 0, 0, 1)
}

func TestEveryConstructorChecksItsSubscripts(t *testing.T) {
	q := cltest.Queue(t)
	spec := kernel.Spec{Args: "const int *at, const int *x, int *y", Options: []cl.BuildOption{cl.Define("VALUE", "x[at[i]]")}}
	sum := cltest.Keep(kernel.NewReduction[int32](q, spec, kernel.ReductionSpec{Map: "VALUE", Reduce: "a + b", Neutral: "0"}))(t)
	scan := cltest.Keep(kernel.NewScan[int32](q, spec, kernel.ScanSpec{Input: "VALUE", Scan: "a + b", Neutral: "0", Output: "y[i] = item"}))(t)
	copyIf := cltest.Keep(kernel.NewCopyIf(q, spec, "VALUE > 5"))(t)
	sort := cltest.Keep(kernel.NewSort(q, spec, kernel.SortSpec{Key: "VALUE", KeyBits: 4, Carry: []string{"at"}}))(t)
	lists := cltest.Keep(kernel.NewListBuilder[int32](q, spec, `
void add(LIST_ARG_DECL USER_ARG_DECL index_type i) { APPEND_values(VALUE); }
void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) { add(LIST_ARGS USER_ARGS 2 - i); }`, kernel.List[int32]{Name: "values"}))(t)
	good, bad := upload(t, q, []int32{1, 0, 1}), upload(t, q, []int32{1, 2, 1})
	x, y, out, one := upload(t, q, []int32{4, 7}), upload(t, q, make([]int32, 3)), upload(t, q, make([]int32, 3)), upload(t, q, []int32{0})
	ctx := t.Context()

	if total, err := sum.Run(ctx, good, x, y); err != nil || total != 18 {
		t.Errorf("the sum is %d, %v", total, err)
	}
	ndtest.Check(t, sum.RunInto(one, good, x, y))
	ndtest.Check(t, scan.Run(good, x, y))
	expect[int32](t, q, y, 7, 11, 18)
	if count, err := copyIf.Run(ctx, out, good, x, y); err != nil || count != 2 {
		t.Errorf("selected %d, %v", count, err)
	}
	ndtest.Check(t, sort.Run(ctx, []cl.Memory{out}, good, x, y))
	expect[int32](t, q, out, 0, 1, 1)
	expect[int32](t, q, cltest.Keep(lists.Run(ctx, 3, good, x, y))(t)["values"].Items, 7, 4, 7)

	second := func(_ any, err error) error { return err }
	for _, err := range []error{
		second(sum.Run(ctx, bad, x, y)), sum.RunInto(one, bad, x, y), scan.Run(bad, x, y), second(copyIf.Run(ctx, out, bad, x, y)),
		sort.Run(ctx, []cl.Memory{out}, bad, x, y), errorOf(lists.Run(ctx, 3, bad, x, y)),
	} {
		ndtest.WantError(t, err, "index 2 is out of range for x, which has 2 elements")
	}
	expect[int32](t, q, one, 18)
}

func TestGuardedSubscriptsOfShorterArraysRun(t *testing.T) {
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{
		Args: "int *y, const int *x, const cfloat_t *z, int m", Preamble: "#define X x[i]\nint half_of(int v) { return v / 2; }\n#define half_of(v) half_of(v - 4)",
	}, `m = half_of(m);
global const int *end = &x[m];
y[i] = (i < m ? X + (x)[i] : end[-1]) + (i ? x[(i - 1) % m] : 0) + cfloat_mul(z[0], z[0]).real;
{ int x[5] = {0}; y[i] += x[4]; }`))(t)
	y := upload(t, q, make([]int32, 4))
	ndtest.Check(t, k.Run(y, upload(t, q, []int32{10, 20}), upload(t, q, []complex64{1i}), 8))
	expect[int32](t, q, y, 19, 49, 39, 29)
}

func TestOverloadsTakeArgumentsAndPrivateArrays(t *testing.T) {
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "int *y, const int *x, int k", Preamble: `
__attribute__((overloadable)) int get(global const int *p, int k) { return p[k]; }
__attribute__((overloadable)) int get(private const int *p, int k) { return p[k]; }`,
	}, "int own[3] = {1, 2, 3};\n#pragma unroll 2\nfor (int j = 0; j < 2; j++) y[i] += get(own, k) + get(x, k)"))(t)
	x, y := upload(t, q, []int32{10, 20}), upload(t, q, []int32{0})
	ndtest.Check(t, k.Run(y, x, 1))
	expect[int32](t, q, y, 44)
	ndtest.WantError(t, k.Run(y, x, 2), "index 2 is out of range for x")
}

func TestCheckedSnippetsGiveStructsAndVectors(t *testing.T) {
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewScan[affine](q, kernel.Spec{
		Args: "const int *at, const float4 *x, affine *out", Options: []cl.BuildOption{cl.Struct[affine]("affine"), cl.Flags("-Werror")},
	}, kernel.ScanSpec{
		Type: "affine", Input: "(affine){1, (uint)x[at[i]].y}", Neutral: "(affine){1, 0}", SegmentStart: "a.Shift == 7",
		Scan: "(affine){1, a.Shift + b.Shift}", Output: "out[at[i]] = item",
	}))(t)
	x, out := upload(t, q, []float32{0, 7, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0}), upload(t, q, make([]affine, 3))
	ndtest.Check(t, k.Run(upload(t, q, []int32{2, 0, 1}), x, out))
	expect(t, q, out, affine{1, 7}, affine{1, 9}, affine{1, 3})
	ndtest.WantError(t, k.Run(upload(t, q, []int32{2, 3}), x, upload(t, q, make([]affine, 4))), "index 3 is out of range for x, which has 3 elements")
}

func TestArraysInThePreambleAreChecked(t *testing.T) {
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "int *y, const int *x", Preamble: `constant int T[2] = {5, 6};
int f(int k) { return T[k]; }
int g(int k) { int own[1] = {10}; return own[k]; }`}, "y[i] = f(x[i]) + g(i)"))(t)
	y := upload(t, q, []int32{0, 0})
	ndtest.Check(t, k.Run(y, upload(t, q, []int32{1}), kernel.Length(1)))
	expect[int32](t, q, y, 16, 0)
	ndtest.WantError(t, k.Run(y, upload(t, q, []int32{9}), kernel.Length(1)), "index 9 is out of range for T, which has 2 elements")
	ndtest.WantError(t, k.Run(y, upload(t, q, []int32{0, 0})), "index 1 is out of range for own")
}
