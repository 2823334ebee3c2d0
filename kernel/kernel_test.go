package kernel_test

import (
	"cmp"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/kernel"
	"github.com/clove/clove/nd"
)

func upload[T any](t *testing.T, q *cl.Queue, data []T) *cl.Buffer[T] {
	t.Helper()
	return cltest.Keep(cl.BufferFrom(q.Context(), data))(t)
}

func expect[T comparable](t *testing.T, q *cl.Queue, m cl.Memory, want ...T) {
	t.Helper()
	view := cltest.Keep(cl.View[T](m))(t)
	got := make([]T, view.Len())
	ndtest.Check(t, view.Read(q, 0, got))
	if !slices.Equal(got, want) {
		t.Errorf("got %d elements, %v…; want %d, %v…", len(got), got[:min(len(got), 12)], len(want), want[:min(len(want), 12)])
	}
}

func errorOf[K io.Closer](k K, err error) error {
	if err == nil {
		return k.Close()
	}
	return err
}

// inputs are seeded random, sorted, reversed and all-equal keys below 1000, with lengths around the
// edges of the tiles.
func inputs(q *cl.Queue) (all [][]int32) {
	lengths := []int{0, 1, 255, 256, 257, 1023, 1025, 4095, 4096, 4097, 8191, 8193, 65537, 200003}
	if q.Device().Traits().Simulator {
		lengths = []int{0, 1, 257, 4097}
	}
	random := rand.New(rand.NewPCG(5, 6))
	for i, n := range lengths {
		keys := make([]int32, n)
		for j := range keys {
			keys[j] = random.Int32N(1000)
		}
		sorted := slices.Sorted(slices.Values(keys))
		reversed := slices.Clone(sorted)
		slices.Reverse(reversed)
		if kinds := [][]int32{sorted, keys, reversed, slices.Repeat([]int32{7}, n)}; q.Device().Traits().Simulator {
			all = append(all, kinds[i%2])
		} else {
			all = append(all, kinds...)
		}
	}
	return all
}

func TestElementwiseOverBuffersArraysSlicesAndRanges(t *testing.T) {
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{
		Name: "axpy", Args: "int count, __global const int *x, // the source\n int y[],", MaxGroupSize: 32,
		Preamble: "#define tile 1\r\nint twice(int v) { return 2 * v * tile; }", Options: []cl.BuildOption{cl.Define("BIAS", "100")},
	}, "if (x[i] < 0) PYOPENCL_ELWISE_CONTINUE;\ny[i] += count * twice(x[i]) + BIAS * n // the end"))(t)
	x, y := upload(t, q, []int32{1, 2, -3, 4, 5}), upload(t, q, make([]int32, 5))
	ndtest.Check(t, k.Run(3, x, y))
	expect[int32](t, q, y, 506, 512, 0, 524, 530)
	ndtest.Check(t, k.Run(0, x, y, kernel.Range(4, 0, -3)))
	expect[int32](t, q, y, 506, 712, 0, 524, 730)

	dev := cltest.Keep(nd.OpenQueue(cltest.Keep(q.Context().NewQueue(nil))(t)))(t)
	a := ndtest.From(t, dev, []int32{1, 2, 3, 4, 5})
	ndtest.Check(t, k.Run(1, a.Slice("3:"), a.Slice("1:3")))
	if got := ndtest.Get[int32](t, dev, a); !slices.Equal(got, []int32{1, 210, 213, 4, 5}) {
		t.Errorf("through slices: %v", got)
	}

	ndtest.WantError(t, k.Run(1, x, a.Slice("1:")), "kernel axpy", "y has 4 elements", "from 0 to 4")
	ndtest.WantError(t, k.Run(1, x, y, kernel.Range(-1, 3, 1)), "x has 5 elements", "from -1 to 2")
	ndtest.WantError(t, k.Run(1, x, y, kernel.Range(0, 3, 0)), "step")
	ndtest.WantError(t, k.Run(2.5, x, y), "int count", "2.5")
	ndtest.WantError(t, k.Run(1, x, upload(t, q, make([]float32, 5))), "int* y", "float32")
	ndtest.WantError(t, k.Run(1, x), "2 arguments for 3")
	ndtest.Check(t, errors.Join(k.Close(), k.Close()))
	if err := k.Run(1, x, y); !errors.Is(err, cl.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestReductionOverRangesAndWithNoArray(t *testing.T) {
	q := cltest.Queue(t)
	sum := cltest.Keep(kernel.NewReduction[int64](q, kernel.Spec{Args: "const int *x"},
		kernel.ReductionSpec{Map: "x ? (x)[i] : i", Reduce: "a + b", Neutral: "0"}))(t)
	check := func(want int64, args ...any) {
		t.Helper()
		if got, err := sum.Run(t.Context(), args...); err != nil || got != want {
			t.Errorf("got %d, %v; want %d", got, err, want)
		}
	}
	ones := upload(t, q, slices.Repeat([]int32{1}, 9))
	check(1, ones, kernel.Range(0, 1, 2))
	check(9, ones, kernel.Range(8, -1, -1))
	check(0, ones, kernel.Range(5, 2, 1))
	check(-5+95+195, nil, kernel.Range(-5, 200, 100))
	for _, keys := range inputs(q) {
		var want int64
		for _, key := range keys {
			want += int64(key)
		}
		check(want, upload(t, q, keys))
	}
	out := upload(t, q, []int64{-1})
	ndtest.Check(t, sum.RunInto(out, ones))
	expect[int64](t, q, out, 9)
	ndtest.WantError(t, sum.RunInto(ones, ones), "int32", "needs long")
	ndtest.WantError(t, sum.RunInto(upload(t, q, make([]int64, 2)), ones), "one element of long")

	var group sync.WaitGroup
	for n := range 8 {
		group.Go(func() { check(int64(n*(n-1)/2), nil, kernel.Length(n)) })
	}
	group.Wait()
}

// affine is x ↦ Scale*x + Shift. Composing such maps is associative, and does not commute.
type affine struct{ Scale, Shift uint32 }

func TestScanOfStructsThatDoNotCommuteInSegments(t *testing.T) {
	q := cltest.Queue(t)
	spec := kernel.Spec{
		Args: "const int *x, affine *totals, uint *before, uint *last", Options: []cl.BuildOption{cl.Struct[affine]("affine")},
		Preamble: "affine make(uint scale, uint shift) { affine f = {scale, shift}; return f; }",
	}
	k := cltest.Keep(kernel.NewScan[affine](q, spec, kernel.ScanSpec{
		Type: "affine", Input: "make(2 * x[i] + 1, i)", Neutral: "make(1, 0)", SegmentStart: "x[i] == 500",
		Scan:   "across_seg_boundary ? b : make(a.Scale * b.Scale, a.Shift * b.Scale + b.Shift)",
		Output: "totals[i] = item; before[i] = prev_item.Shift; last[i] = last_item.Shift + N;",
	}))(t)
	for _, keys := range inputs(q) {
		n, running := len(keys), affine{1, 0}
		totals, before := make([]affine, n), make([]uint32, n)
		outs := []any{upload(t, q, keys), upload(t, q, totals), upload(t, q, before), upload(t, q, before)}
		for i, key := range keys {
			if key == 500 {
				running = affine{1, 0}
			}
			before[i] = running.Shift
			running = affine{running.Scale * uint32(2*key+1), running.Shift*uint32(2*key+1) + uint32(i)}
			totals[i] = running
		}
		ndtest.Check(t, k.Run(outs...))
		expect(t, q, outs[1].(cl.Memory), totals...)
		expect(t, q, outs[2].(cl.Memory), before...)
		expect(t, q, outs[3].(cl.Memory), slices.Repeat([]uint32{running.Shift + uint32(n)}, n)...)
	}
	_, err := kernel.NewScan[[3]float32](q, spec, kernel.ScanSpec{Type: "affine", Input: "0", Scan: "a", Neutral: "0", Output: ";"})
	ndtest.WantError(t, err, "affine does not have the layout of Go's [3]float32")
}

func TestExclusiveScanOfOnesAlsoInPlace(t *testing.T) {
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewScan[int32](q, kernel.Spec{Args: "int *x, int *out"},
		kernel.ScanSpec{Input: "x[N - 1 - i]", Scan: "a + b", Neutral: "0", Output: "out[i] = prev_item"}))(t)
	for _, n := range []int{1, 255, 256, 257, 4097, 65537} {
		if n > 5000 && q.Device().Traits().Simulator {
			break
		}
		want := make([]int32, n)
		x, out := upload(t, q, slices.Repeat([]int32{1}, n)), upload(t, q, want)
		for i := range want {
			want[i] = int32(i)
		}
		ndtest.Check(t, errors.Join(k.Run(x, out), k.Run(x, x)))
		expect(t, q, out, want...)
		expect(t, q, x, want...)
	}
}

func TestSelectionsMatchPlainLoops(t *testing.T) {
	q := cltest.Queue(t)
	spec := kernel.Spec{Args: "int limit, const int *x"}
	copyIf := cltest.Keep(kernel.NewCopyIf(q, spec, "x[i] < limit"))(t)
	removeIf := cltest.Keep(kernel.NewRemoveIf(q, spec, "x[i] < limit"))(t)
	unique := cltest.Keep(kernel.NewUnique(q, spec, "a / limit == b / limit"))(t)
	partition := cltest.Keep(kernel.NewPartition(q, spec, "x[i] < limit"))(t)
	for _, keys := range inputs(q) {
		x := upload(t, q, keys)
		below := slices.DeleteFunc(slices.Clone(keys), func(key int32) bool { return key >= 300 })
		above := slices.DeleteFunc(slices.Clone(keys), func(key int32) bool { return key < 300 })
		firsts := slices.CompactFunc(slices.Clone(keys), func(a, b int32) bool { return a/300 == b/300 })
		for k, want := range map[*kernel.Selection][]int32{copyIf: below, removeIf: above, unique: firsts} {
			out := upload(t, q, make([]int32, len(want)))
			if count, err := k.Run(t.Context(), out, 300, x); err != nil || count != len(want) {
				t.Fatalf("of %d: selected %d, %v; want %d", len(keys), count, err, len(want))
			}
			expect(t, q, out, want...)
		}
		yes, no := upload(t, q, make([]int32, len(below))), upload(t, q, make([]int32, len(above)))
		if count, err := partition.Run(t.Context(), yes, no, 300, x); err != nil || count != len(below) {
			t.Fatalf("of %d: %d are true, %v; want %d", len(keys), count, err, len(below))
		}
		expect(t, q, yes, below...)
		expect(t, q, no, above...)
	}
	x, short := upload(t, q, []int32{1, 2, 3}), upload(t, q, []int32{9, 9})
	_, err := copyIf.Run(t.Context(), short, 300, x)
	ndtest.WantError(t, err, "3 elements do not fit in an output of 2")
	expect[int32](t, q, short, 9, 9)
	_, err = copyIf.Run(t.Context(), x, 300, x)
	ndtest.WantError(t, err, "overlaps")
	_, err = copyIf.Run(t.Context(), upload(t, q, make([]float32, 3)), 300, x)
	ndtest.WantError(t, err, "output for x", "float32", "needs int")
}

func TestSortByKeyCarriesArraysStably(t *testing.T) {
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewSort(q, kernel.Spec{Args: "const int *x, const cfloat_t *z, int top"},
		kernel.SortSpec{Key: "top - x[i]", KeyBits: 10, Carry: []string{"z", "x"}}))(t)
	for _, keys := range inputs(q) {
		tagged := make([]complex64, len(keys))
		for i, key := range keys {
			tagged[i] = complex(float32(key), float32(i))
		}
		x, z, sortedX, sortedZ := upload(t, q, keys), upload(t, q, tagged), upload(t, q, keys), upload(t, q, tagged)
		ndtest.Check(t, k.Run(t.Context(), []cl.Memory{sortedZ, sortedX}, x, z, 999))
		slices.SortStableFunc(tagged, func(a, b complex64) int { return cmp.Compare(real(b), real(a)) })
		expect(t, q, sortedZ, tagged...)
		expect(t, q, sortedX, slices.SortedFunc(slices.Values(keys), func(a, b int32) int { return cmp.Compare(b, a) })...)
	}
	x, z := upload(t, q, []int32{1, 5}), upload(t, q, make([]complex64, 2))
	outputs := []cl.Memory{upload(t, q, make([]complex64, 2)), upload(t, q, make([]int32, 2))}
	ndtest.WantError(t, k.Run(t.Context(), outputs, x, z, 4), "key at i = 1 is negative")
	ndtest.WantError(t, k.Run(t.Context(), outputs, x, z, 1025), "key at i = 0", "10 bits")
	ndtest.WantError(t, k.Run(t.Context(), outputs, upload(t, q, make([]int32, 3)), z, 9), "z has 2 elements")
}

func TestSortOfWideKeys(t *testing.T) {
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewSort(q, kernel.Spec{Args: "long *x", MaxGroupSize: 64},
		kernel.SortSpec{Key: "(ulong)x[i] ^ 1UL << 63", KeyBits: 64, Carry: []string{"x"}}))(t)
	out := upload(t, q, make([]int64, 5))
	ndtest.Check(t, k.Run(t.Context(), []cl.Memory{out}, upload(t, q, []int64{3, -1, 1 << 40, math.MinInt64, -5})))
	expect[int64](t, q, out, math.MinInt64, -5, -1, 3, 1<<40)
}

const generate = `
void add(LIST_ARG_DECL USER_ARG_DECL index_type i, int j) {
    APPEND_ids(10 * i + j);
    if (j < shared) APPEND_halves(j / 2.0f);
}
void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) {
    for (int j = 0; j < counts[i] % 3; j++) add(LIST_ARGS USER_ARGS i, j);
    if (i % 2) APPEND_odd(i);
}`

func testListBuilder[I kernel.Index](t *testing.T) {
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewListBuilder[I](q, kernel.Spec{Args: "const int *counts, int shared"}, generate,
		kernel.List[float32]{Name: "halves", CountsOf: "ids"}, kernel.List[int32]{Name: "ids", RemoveEmpty: true}, kernel.List[int64]{Name: "odd"}))(t)
	six := upload(t, q, []int32{0, 1, 2, 3, 4, 5})
	lists := cltest.Keep(k.Run(t.Context(), 6, six, 9, kernel.Omit("odd"), kernel.Omit("ids")))(t)
	expect[I](t, q, lists["halves"].Starts, 0, 1, 3, 4, 6)
	expect[I](t, q, lists["halves"].Objects, 1, 2, 4, 5)
	expect[I](t, q, lists["halves"].Places, 0, 0, 1, 2, 2, 3, 4)
	expect[float32](t, q, lists["halves"].Items, 0, 0, 0.5, 0, 0, 0.5)
	if len(lists) != 1 {
		t.Errorf("%d lists were built, of which two were omitted", len(lists))
	}
	for _, counts := range inputs(q) {
		var ids []int32
		var odd []int64
		idStarts, oddStarts := []I{0}, []I{0}
		for i, count := range counts {
			for j := range count % 3 {
				ids = append(ids, 10*int32(i)+j)
			}
			if count%3 > 0 {
				idStarts = append(idStarts, I(len(ids)))
			}
			if i%2 == 1 {
				odd = append(odd, int64(i))
			}
			oddStarts = append(oddStarts, I(len(odd)))
		}
		lists := cltest.Keep(k.Run(t.Context(), len(counts), upload(t, q, counts), 9))(t)
		expect(t, q, lists["ids"].Items, ids...)
		expect(t, q, lists["ids"].Starts, idStarts...)
		expect(t, q, lists["odd"].Items, odd...)
		expect(t, q, lists["odd"].Starts, oddStarts...)
	}
	ndtest.WantError(t, errorOf(k.Run(t.Context(), 3, six, 1)), "object 2", "list halves", "list ids")
	ndtest.WantError(t, errorOf(k.Run(t.Context(), 7, six, 9)), "counts has 6 elements")
	ndtest.WantError(t, errorOf(k.Run(t.Context(), 6, six, 9, kernel.Omit("even"))), `no list "even"`)
}

func TestListBuilderWith32BitIndices(t *testing.T) { testListBuilder[int32](t) }
func TestListBuilderWith64BitIndices(t *testing.T) { testListBuilder[int64](t) }

func TestListThatOverflowsItsIndicesIsAnError(t *testing.T) {
	q := cltest.Queue(t)
	if q.Device().Traits().Simulator {
		t.Skip("a simulator would take hours over 2^31 items")
	}
	k := cltest.Keep(kernel.NewListBuilder[int32](q, kernel.Spec{},
		"void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) { for (int j = 0; j < 1 << 16; j++) APPEND_bytes(1); }",
		kernel.List[uint8]{Name: "bytes"}))(t)
	ndtest.WantError(t, errorOf(k.Run(t.Context(), 1<<15)), "2147483648 items", "ListBuilder[int64]")
}

func TestErrorsAreReportedAgainstTheirSnippet(t *testing.T) {
	q := cltest.Queue(t)
	spec := kernel.Spec{Name: "k", Args: "float *x"}
	with := func(change func(*kernel.Spec)) error {
		changed := spec
		change(&changed)
		return errorOf(kernel.NewElementwise(q, changed, "x[i] = 0"))
	}
	ndtest.WantError(t, errorOf(kernel.NewElementwise(q, spec, "x[i] = 1;\nx[i] += typo;")), "k/operation:2:9", "typo", "x[i] += typo;")
	ndtest.WantError(t, errorOf(kernel.NewElementwise(q, spec, "if (i) { x[i] = 1;")), "k/operation:1:8: this { has no partner")
	ndtest.WantError(t, errorOf(kernel.NewReduction[float32](q, spec, kernel.ReductionSpec{Map: "x[i]", Reduce: "a +", Neutral: "0"})), "k/reduce:1:4", "a +")
	ndtest.WantError(t, errorOf(kernel.NewReduction[float32](q, spec, kernel.ReductionSpec{Map: "x[i]", Reduce: "a + b"})), "neutral snippet is empty")
	ndtest.WantError(t, errorOf(kernel.NewReduction[float32](q, spec, kernel.ReductionSpec{Map: "x", Reduce: "a + b", Neutral: "0"})), "k/map:1:1")
	ndtest.WantError(t, errorOf(kernel.NewListBuilder[int32](q, spec, "void generate(int i) {}", kernel.List[int32]{Name: "l"})), "k/generate:1:")
	ndtest.WantError(t, with(func(s *kernel.Spec) { s.Preamble = "\n\nint f() { return nothing; }" }), "k/preamble:3:18", "nothing")
	ndtest.WantError(t, with(func(s *kernel.Spec) { s.Args = "float *x, flaot y" }), "k/arguments:1:11", "flaot")
	ndtest.WantError(t, with(func(s *kernel.Spec) { s.Args = "float *x, y" }), "argument 2", "one type and one name")
	ndtest.WantError(t, with(func(s *kernel.Spec) { s.Name = "k\"\n#error" }), "not a C identifier")
}
