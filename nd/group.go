package nd

import (
	"context"
	"math"
	"math/bits"

	"github.com/clove/clove/internal/compile/graph"
)

// runStarts is true where an element of a list differs from the one before it. All NaNs
// are equal here.
func runStarts(list Expr) Expr {
	if list.node() != nil && list.node().Type.IsStruct() {
		return failf("%v cannot be compared; use one of its fields", list.node().Type)
	}
	i := positions(list.Size())
	previous := gather(list, 0, Maximum(Sub(i, 1), 0))
	differs := NotEqual(list, previous)
	if inexact(list.DType().t()) {
		differs = LogicalAnd(differs, LogicalNot(LogicalAnd(IsNaN(list), IsNaN(previous))))
	}
	return LogicalOr(Equal(i, 0), differs)
}

// runs returns the first element of each run of equal ones and, if asked, its length.
func runs(ctx context.Context, dev *Device, x Expr, counting bool) (values, counts *Array, err error) {
	list := x.Reshape(x.Size())
	if err := runStarts(list).Err(); err != nil {
		return nil, nil, err
	}
	if arrayUnder(list.node()) == nil {
		// The list is read by two evaluations.
		stored, err := Eval(ctx, dev, list)
		if err != nil {
			return nil, nil, err
		}
		defer stored.memory.Close()
		list = stored.Expr()
	}
	if !counting {
		values, err = firstArray(selected(ctx, dev, runStarts(list), list))
		return values, nil, err
	}
	found, err := selected(ctx, dev, runStarts(list), list, positions(list.Size()))
	if err != nil {
		return nil, nil, err
	}
	values, starts := found[0], found[1].Expr()
	defer found[1].memory.Close()
	n := starts.Size()
	next := Add(positions(n), 1)
	ends := Where(Less(next, n), gather(starts, 0, Minimum(next, n-1)), list.Size())
	if counts, err = Eval(ctx, dev, Sub(ends, starts)); err != nil {
		values.memory.Close()
		return nil, nil, err
	}
	return values, counts, nil
}

func sortedFlat(x Value) Expr {
	e := exprOf(x)
	return Sort(e.Reshape(e.Size()))
}

// Unique returns the distinct elements of x, of any shape, in the order of [Sort]. As in
// NumPy, all NaNs count as one element, and so do 0 and -0. To find where each element of
// x is in the result, use [SearchSorted].
func Unique(ctx context.Context, dev *Device, x Value) (*Array, error) {
	return UniqueAdjacent(ctx, dev, sortedFlat(x))
}

// UniqueCounts is [Unique], with the int64 number of times that each element occurs.
func UniqueCounts(ctx context.Context, dev *Device, x Value) (values, counts *Array, err error) {
	return runs(ctx, dev, sortedFlat(x), true)
}

// UniqueAdjacent returns the first element of each run of equal ones, in row-major order.
// It does not sort. Elements are equal as for [Unique].
func UniqueAdjacent(ctx context.Context, dev *Device, x Value) (*Array, error) {
	values, _, err := runs(ctx, dev, exprOf(x), false)
	return values, err
}

// UniqueAdjacentCounts is [UniqueAdjacent], with the int64 length of each run.
func UniqueAdjacentCounts(ctx context.Context, dev *Device, x Value) (values, counts *Array, err error) {
	return runs(ctx, dev, exprOf(x), true)
}

// narrowKeys converts keys to the least type that holds 0 to greatest, which spares a
// radix sort its other passes.
func narrowKeys(keys Expr, greatest int) Expr {
	for _, t := range []DType{Uint8, Uint16, Uint32} {
		if greatest < 1<<(8*t.Size()) && t.Size() < keys.DType().Size() {
			return keys.AsType(t)
		}
	}
	return keys
}

// namesBin is true for the keys from 0 up to bins.
func namesBin(keys Expr, bins int) Expr { return LogicalAnd(GreaterEqual(keys, 0), Less(keys, bins)) }

// strictKeys is keys, of which one that names no bin fails the evaluation.
func strictKeys(keys Expr, bins int) Expr {
	return built(graph.Check(keys.node(), namesBin(keys, bins).node(), graph.KeyFault(keys.node().Type), keys.AsType(Int64).node(), graph.Int(bins)))
}

// GroupByKey gathers the values that have each key from 0 up to groups. Those of key k
// are lists[starts[k]:starts[k+1]], in their first order, so starts has groups+1 int64
// elements. The keys have one axis, and are as for [BinCount]. The values may have any
// type, and more axes after that one. Evaluate the two results together, as [EvalAll] does.
func GroupByKey(keys, values Value, groups int) (starts, lists Expr) {
	k := checkKeys(exprOf(keys), groups)
	if k.node() != nil && len(k.node().Shape) != 1 {
		k = failf("the keys must have one axis, not shape %s", graph.FormatShape(k.node().Shape))
	}
	if k.node() == nil {
		return k, k
	}
	// Each result checks the keys, since either may be evaluated alone.
	if _, lists = SortByKey(narrowKeys(strictKeys(k, groups), groups-1), values); lists.node() == nil {
		return lists, lists
	}
	return Concat(0, constant(graph.Int64, 0, []int{1}), CumSum(countByKey(k, groups, true))), lists
}

// sumSorted is a sum by key for more bins than one table holds.
func sumSorted(keys, terms Expr, bins int, strict bool) Expr {
	keys, terms = keys.Reshape(keys.Size()), terms.Reshape(keys.Size())
	ok := namesBin(keys, bins)
	if strict {
		keys = strictKeys(keys, bins)
	} else {
		terms = Where(ok, terms, 0)
	}
	sort := graph.Sort{Carry: graph.CarryValues, Bits: bits.Len(uint(bins - 1))}
	if keys.Size() > smallSort {
		sort.Low = bandBits(sort.Bits, terms.DType())
		sort.Bits -= sort.Low
	}
	sorted := graph.Sorted(sort, narrowKeys(Where(ok, keys, 0).AsType(Int64), bins-1).node(), terms.node())
	keys, terms = exprFrom(sorted[0]), exprFrom(sorted[1])
	if sort.Low > 0 {
		return sumInBands(keys, terms, bins, 1<<sort.Low)
	}
	// Each key's last running sum takes the fewest kernels.
	sums := CumSum(terms, Segments(runStarts(keys)))
	last := Maximum(Sub(SearchSorted(keys, positions(bins), SideRight), 1), 0)
	return Where(Equal(gather(keys, 0, last), positions(bins)), gather(sums, 0, last), 0)
}

// bandBits returns how many of the keys' low bits a table can tell apart in place of the sort.
// They are enough to leave the fewest radix passes, and no more, since small tables let a GPU
// run more groups at once.
func bandBits(keyBits int, sum DType) int {
	const widestBytes, narrowestBytes = 32 << 10, 4 << 10
	fitting := func(bytes int) int { return bits.TrailingZeros(uint(bytes / sum.Size())) }
	passes := (keyBits - fitting(widestBytes) + 7) / 8
	return max(keyBits-8*passes, fitting(narrowestBytes))
}

// sumInBands takes keys that are sorted only by band, which is a width of neighbouring bins. It
// deals each band's items into rows of one length, and adds up the tables of those:
//
//	a a a a a a b b c c c c c    →    a a a a │ a a · · │ b b · · │ c c c c │ c · · ·
func sumInBands(keys, terms Expr, bins, width int) Expr {
	n, bands := keys.Size(), (bins-1)/width+1
	// Longer rows take more padding, and shorter ones more tables.
	length := graph.SumSpan(n, width, 1+int(math.Sqrt(2*float64(n)*float64(width)/float64(bands))))
	starts := SearchSorted(keys, Mul(positions(bands+1), width))
	// No band has fewer rows than it needs, nor none.
	firstRow := func(band Expr) Expr { return Add(FloorDiv(gather(starts, 0, band), length), band) }
	row := positions(n/length + bands)
	band := Sub(SearchSorted(firstRow(positions(bands)), row, SideRight), 1)
	rowInBand := Sub(row, firstRow(band))

	// One stored number says where a row starts, how many items it has, and whether it opens a band.
	const startShift = 18
	start := Add(gather(starts, 0, band), Mul(rowInBand, length))
	count := Minimum(Maximum(Sub(gather(starts, 0, Add(band, 1)), start), 0), length)
	extent := Add(Add(LeftShift(start, startShift), LeftShift(count, 1)), Equal(rowInBand, 0))
	extent = exprFrom(graph.Store(extent.node())).ExpandDims(1)
	at := Minimum(Add(RightShift(extent, startShift), positions(length)), n-1)
	present := Less(positions(length).AsType(Int32), RightShift(BitwiseAnd(extent, 1<<startShift-1), 1).AsType(Int32))

	keys = Where(present, BitwiseAnd(gather(keys, 0, at).AsType(Int32), width-1), -1)
	tables := exprFrom(graph.SumsByRow(keys.node(), gather(terms, 0, at).node(), width))
	sums := CumSum(tables, Axis(0), Segments(Equal(BitwiseAnd(extent, 1), 1)))
	return gather(sums, 0, Sub(firstRow(Add(positions(bands), 1)), 1)).Reshape(-1).Slice(":?", bins)
}
