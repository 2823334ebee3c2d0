package kernel_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/kernel"
	"github.com/clove/clove/nd"
)

func TestArraysAreMeasuredInTheElementsOfTheirParameter(t *testing.T) {
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "int4 *x"}, "x[i] += 1"))(t)
	dev := cltest.Keep(nd.OpenQueue(q))(t)
	a := ndtest.From(t, dev, make([]int32, 32))
	ndtest.Check(t, k.Run(a.Slice("4:8")))
	want := slices.Concat([]int32{0, 0, 0, 0, 1, 1, 1, 1}, make([]int32, 24))
	if got := ndtest.Get[int32](t, dev, a); !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	ndtest.WantError(t, k.Run(a.Slice(":8"), kernel.Length(3)), "x has 2 elements")
	ndtest.WantError(t, k.Run(a.Slice(":6")), "x", "whole number of int4")
	ndtest.WantError(t, k.Run(a.Slice("1:5")), "x", "multiple of 16")
}

func TestItemsMustHaveTheSizeOfTheirGoType(t *testing.T) {
	q := cltest.Queue(t)
	sum := kernel.ReductionSpec{Type: "float4", Map: "1", Reduce: "a + b", Neutral: "0"}
	ndtest.WantError(t, errorOf(kernel.NewReduction[float32](q, kernel.Spec{}, sum)), "float4 does not have the layout of Go's float32")
	sum.Type = "float"
	ndtest.WantError(t, errorOf(kernel.NewReduction[[2]float32](q, kernel.Spec{}, sum)), "float does not have the layout")
	sum.Type = ""
	ndtest.WantError(t, errorOf(kernel.NewReduction[affine](q, kernel.Spec{}, sum)), "kernel reduction: ", "Type must name")
}

func TestOutputsAreCheckedAsMemory(t *testing.T) {
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewCopyIf(q, kernel.Spec{Args: "int limit, const int *x"}, "x[i] < limit"))(t)
	step := q.Device().Info().MemBaseAddrAlign / 32
	whole := upload(t, q, make([]int32, 2*step))
	first, second := cltest.Keep(whole.Sub(0, step))(t), cltest.Keep(whole.Sub(step, step))(t)
	_, err := k.Run(t.Context(), whole, 1, second)
	ndtest.WantError(t, err, "overlaps")
	if count, err := k.Run(t.Context(), first, 1, second); err != nil || count != step {
		t.Errorf("between two parts of a buffer: %d, %v", count, err)
	}

	x, out := upload(t, q, []int32{5, 1, 2}), cltest.Keep(cl.NewBuffer[int32](q.Context(), 2, cl.WriteOnly))(t)
	if count, err := k.Run(t.Context(), out, 3, x); err != nil || count != 2 {
		t.Errorf("into a WriteOnly buffer: %d, %v", count, err)
	} else {
		expect[int32](t, q, out, 1, 2)
	}
	_, err = k.Run(t.Context(), cltest.Keep(cl.NewBuffer[int32](q.Context(), 2, cl.ReadOnly))(t), 3, x)
	ndtest.WantError(t, err, "ReadOnly")
	for _, none := range []cl.Memory{nil, (*cl.Buffer[int32])(nil), (*nd.Array)(nil), nd.Expr{}} {
		if _, err := k.Run(t.Context(), none, 3, x); err == nil {
			t.Errorf("an output of %#v is accepted", none)
		}
	}
	if _, err := k.Run(nil, upload(t, q, make([]int32, 2)), 3, x); err != nil { //nolint:staticcheck // as in package cl, it means no deadline
		t.Errorf("with a nil context: %v", err)
	}
}

func TestKernelsThatFailedToBuildGiveErrors(t *testing.T) {
	var (
		elementwise *kernel.Elementwise
		reduction   *kernel.Reduction[int32]
		scan        *kernel.Scan[int32]
		selection   *kernel.Selection
		partition   *kernel.Partition
		sort        *kernel.Sort
		lists       *kernel.ListBuilder[int32]
	)
	second := func(_ any, err error) error { return err }
	ctx := t.Context()
	for _, err := range []error{
		elementwise.Run(), second(reduction.Run(ctx)), reduction.RunInto(nil), scan.Run(), second(selection.Run(ctx, nil)),
		second(partition.Run(ctx, nil, nil)), sort.Run(ctx, nil), second(lists.Run(ctx, 0)),
	} {
		ndtest.WantError(t, err, "New functions")
	}
	ndtest.Check(t, errors.Join(elementwise.Close(), reduction.Close(), scan.Close(), selection.Close(), partition.Close(), sort.Close(), lists.Close()))
	ndtest.WantError(t, errorOf(kernel.NewListBuilder[int32](nil, kernel.Spec{}, generate, (*kernel.List[int32])(nil))), "nil")
}

func TestMacrosEndWithTheSnippets(t *testing.T) {
	q := cltest.Queue(t)
	// The skeletons call min, which is a macro in some drivers, and have variables called count.
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "int *x", Preamble: "#undef min\n#define min(a, b) ((a) < (b) ? (a) : (b))"},
		"\uFEFF#define count 2\nif (x[i] == 7) continue;\nx[i] = min(x[i], count)"))(t)
	x := upload(t, q, []int32{1, 7, 5})
	ndtest.Check(t, k.Run(x))
	expect[int32](t, q, x, 1, 7, 2)
}

func TestLastItemIsFoundInAMacro(t *testing.T) {
	q := cltest.Queue(t)
	spec := kernel.Spec{Args: "int *x", Options: []cl.BuildOption{cl.Define("TOTAL", "last_item")}}
	k := cltest.Keep(kernel.NewScan[int32](q, spec, kernel.ScanSpec{Input: "1", Scan: "a + b", Neutral: "0", Output: "x[i] = TOTAL"}))(t)
	x := upload(t, q, make([]int32, 3))
	ndtest.Check(t, k.Run(x))
	expect[int32](t, q, x, 3, 3, 3)
}

func TestNegativeEndsAreNeverTakenForAnEmptySlice(t *testing.T) {
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "int *x"}, "x[i] += 1"))(t)
	x := upload(t, q, make([]int32, 4))
	ndtest.WantError(t, k.Run(x, kernel.Range(0, -1, 1)), "0:-1:1 is empty", "kernel.Range(0, 3, 1)")
	ndtest.WantError(t, k.Run(x, kernel.Range(-1, 0, -2)), "kernel.Range(3, 0, -2)")
	ndtest.WantError(t, k.Run(x, kernel.Length(-2)), "kernel.Range(0, 2, 1)")
	ndtest.WantError(t, k.Run(x, kernel.Range(-3, -1, 1)), "x has 4 elements")
	expect[int32](t, q, x, 0, 0, 0, 0)
	ndtest.Check(t, errors.Join(k.Run(x, kernel.Range(0, 3, 1)), k.Run(x, kernel.Range(3, -1, -1)), k.Run(x, kernel.Range(-1, -1, -1))))
	expect[int32](t, q, x, 2, 2, 2, 1)
	ndtest.Check(t, k.Run(upload(t, q, []int32{}), kernel.Range(0, -1, 1)))

	sum := cltest.Keep(kernel.NewReduction[int32](q, kernel.Spec{Args: "int *x"}, kernel.ReductionSpec{Map: "x[i]", Reduce: "a + b", Neutral: "0"}))(t)
	_, err := sum.Run(t.Context(), x, kernel.Range(1, -1, 1))
	ndtest.WantError(t, err, "kernel.Range(1, 3, 1)")
}

func TestSortRefusesKeysThatItWouldMisplace(t *testing.T) {
	q := cltest.Queue(t)
	ndtest.WantError(t, errorOf(kernel.NewSort(q, kernel.Spec{Args: "float *x"}, kernel.SortSpec{Key: "x[i]", Carry: []string{"x"}})), "sort/key:1:", "float")
	k := cltest.Keep(kernel.NewSort(q, kernel.Spec{Args: "long *x"}, kernel.SortSpec{Key: "x[i]", KeyBits: 64, Carry: []string{"x"}}))(t)
	ndtest.WantError(t, k.Run(t.Context(), []cl.Memory{upload(t, q, make([]int64, 3))}, upload(t, q, []int64{3, 0, -1})), "key at i = 2 is negative")
}

func TestScanSnippetsSeeWhatPyOpenCLsDo(t *testing.T) {
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewScan[int32](q, kernel.Spec{Args: "const int *x, int *out"}, kernel.ScanSpec{
		Input: "x[i] - 1", SegmentStart: "a == 0", Scan: "(a + b) % N", Neutral: "N - N", Output: "out[i] = item",
	}))(t)
	out := upload(t, q, make([]int32, 5))
	ndtest.Check(t, k.Run(upload(t, q, []int32{4, 5, 1, 3, 2}), out))
	expect[int32](t, q, out, 3, 2, 0, 2, 3)
}
