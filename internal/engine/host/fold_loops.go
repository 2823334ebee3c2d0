package host

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine/host/loops"
)

// foldLoops are the loops of the folds that an element-wise loop serves badly or
// not at all. Either may be nil.
type foldLoops struct {
	// pairs folds n pairs of items. The result may be a itself.
	pairs func(n int, out, a, b items)
	// rows folds each row of a contiguous table.
	rows func(out, in items, rows, columns int)
}

const (
	// longRow elements repay a call of [sum] for each row.
	longRow = 32
	// sumLeaf is the most elements that a pairwise sum does not halve.
	sumLeaf = 256
)

type realNumber interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

type summand interface {
	realNumber | complex64 | complex128
}

func foldLoopsOf(fold graph.Fold) foldLoops {
	switch fold.Type {
	case graph.Bool:
		switch {
		case fold.Arg:
			return realFoldLoops[uint8](fold)
		case fold.Op == graph.OpMaximum, fold.Op == graph.OpAdd:
			return foldLoops{rows: findRows(1)}
		case fold.Op == graph.OpMinimum, fold.Op == graph.OpMul:
			return foldLoops{rows: findRows(0)}
		}
	case graph.Int8:
		return realFoldLoops[int8](fold)
	case graph.Int16:
		return realFoldLoops[int16](fold)
	case graph.Int32:
		return realFoldLoops[int32](fold)
	case graph.Int64:
		return realFoldLoops[int64](fold)
	case graph.Uint8:
		return realFoldLoops[uint8](fold)
	case graph.Uint16:
		return realFoldLoops[uint16](fold)
	case graph.Uint32:
		return realFoldLoops[uint32](fold)
	case graph.Uint64:
		return realFoldLoops[uint64](fold)
	case graph.Float32:
		return realFoldLoops[float32](fold)
	case graph.Float64:
		return realFoldLoops[float64](fold)
	case graph.Complex64:
		return complexFoldLoops[complex64](fold)
	case graph.Complex128:
		return complexFoldLoops[complex128](fold)
	}
	return foldLoops{}
}

func realFoldLoops[T realNumber](fold graph.Fold) foldLoops {
	switch e := (extreme[T]{greatest: fold.Op == graph.OpMaximum}); {
	case fold.Arg:
		return foldLoops{e.argPairs, e.argRows}
	case fold.Op == graph.OpAdd:
		return foldLoops{addPairs[T], addRows[T]}
	case fold.Op == graph.OpMinimum, fold.Op == graph.OpMaximum:
		return foldLoops{rows: e.rows}
	}
	return foldLoops{}
}

func complexFoldLoops[T complex64 | complex128](fold graph.Fold) foldLoops {
	switch {
	case fold.Arg:
		return foldLoops{pairs: complexExtreme[T]{greatest: fold.Op == graph.OpMaximum}.argPairs}
	case fold.Op == graph.OpAdd:
		return foldLoops{addPairs[T], addRows[T]}
	}
	return foldLoops{}
}

func unpack[T any](x items, n int) ([]T, []int64) {
	return unsafe.Slice((*T)(x.values), n), unsafe.Slice((*int64)(x.positions), n)
}

func addPairs[T summand](n int, out, a, b items) {
	z, x, y := unsafe.Slice((*T)(out.values), n), unsafe.Slice((*T)(a.values), n), unsafe.Slice((*T)(b.values), n)
	i := 0
	for ; i+4 <= n; i += 4 {
		z, x, y := loops.Four(z, i), loops.Four(x, i), loops.Four(y, i)
		z[0], z[1], z[2], z[3] = x[0]+y[0], x[1]+y[1], x[2]+y[2], x[3]+y[3]
	}
	for ; i < n; i++ {
		z[i] = x[i] + y[i]
	}
}

// addRows starts each sum from 0, as NumPy does, so that none is -0.
func addRows[T summand](out, in items, rows, columns int) {
	totals, table := unsafe.Slice((*T)(out.values), rows), unsafe.Slice((*T)(in.values), rows*columns)
	if columns >= longRow {
		for row := range totals {
			totals[row] = sum(table[row*columns:][:columns])
		}
		return
	}
	// Four rows at once hide both the loop's cost and each addition's wait.
	row := 0
	for ; row+4 <= rows; row += 4 {
		var a, b, c, d T
		line, size := columns*int(unsafe.Sizeof(a)), int(unsafe.Sizeof(a))
		first := unsafe.Pointer(&table[row*columns])
		for offset := 0; offset < line; offset += size {
			p := unsafe.Add(first, offset)
			a, b, c, d = a+*(*T)(p), b+*(*T)(unsafe.Add(p, line)), c+*(*T)(unsafe.Add(p, 2*line)), d+*(*T)(unsafe.Add(p, 3*line))
		}
		z := loops.Four(totals, row)
		z[0], z[1], z[2], z[3] = a, b, c, d
	}
	for ; row < rows; row++ {
		var total T
		for _, x := range table[row*columns:][:columns] {
			total += x
		}
		totals[row] = total
	}
}

// sum adds numbers pairwise, in chains that a processor runs side by side.
func sum[T summand](xs []T) T {
	if len(xs) > sumLeaf {
		half := len(xs) / 16 * 8
		return sum(xs[:half]) + sum(xs[half:])
	}
	var a, b, c, d, e, f, g, h T
	i := 0
	for ; i+8 <= len(xs); i += 8 {
		x := (*[8]T)(unsafe.Pointer(&xs[i]))
		a, b, c, d, e, f, g, h = a+x[0], b+x[1], c+x[2], d+x[3], e+x[4], f+x[5], g+x[6], h+x[7]
	}
	for _, x := range xs[i:] {
		a += x
	}
	return ((a + b) + (c + d)) + ((e + f) + (g + h))
}

// extreme finds the least or greatest number, or a NaN if there is one.
type extreme[T realNumber] struct{ greatest bool }

// loses reports whether x is surely not the extreme, given y.
func (e extreme[T]) loses(x, y T) bool {
	if e.greatest {
		return x < y
	}
	return x > y
}

// replaces reports whether x at position p is picked over y at position q.
func (e extreme[T]) replaces(x T, p int64, y T, q int64) bool {
	if x == y || x != x && y != y {
		return p < q
	}
	return x != x || e.loses(y, x)
}

// challenger is the place of the first of xs that does not lose to best, or len(xs).
func (e extreme[T]) challenger(xs []T, best T) int {
	i := 0
	if e.greatest {
		for i < len(xs) && xs[i] < best {
			i++
		}
	} else {
		for i < len(xs) && xs[i] > best {
			i++
		}
	}
	return i
}

func (e extreme[T]) rows(out, in items, rows, columns int) {
	results, table := unsafe.Slice((*T)(out.values), rows), unsafe.Slice((*T)(in.values), rows*columns)
	for row := range results {
		if xs := table[row*columns:][:columns]; e.greatest {
			results[row] = greatest(xs)
		} else {
			results[row] = least(xs)
		}
	}
}

// greatest and least seldom take their branch, which makes them several times as
// fast as the built-in max and min of floats.
func greatest[T realNumber](xs []T) T {
	best := xs[0]
	for _, x := range xs {
		if !(x <= best) { //nolint:staticcheck // x > best is false for a NaN
			if best = x; x != x {
				break
			}
		}
	}
	return best
}

func least[T realNumber](xs []T) T {
	best := xs[0]
	for _, x := range xs {
		if !(x >= best) { //nolint:staticcheck // x < best is false for a NaN
			if best = x; x != x {
				break
			}
		}
	}
	return best
}

// findRows gives, for each row of bools, the wanted one if the row has it, and else
// the other.
func findRows(wanted byte) func(out, in items, rows, columns int) {
	return func(out, in items, rows, columns int) {
		results, table := bytesAt(out.values, rows), bytesAt(in.values, rows*columns)
		for row := range results {
			results[row] = wanted ^ byte(graph.Bit(bytes.IndexByte(table[row*columns:][:columns], wanted) < 0))
		}
	}
}

func (e extreme[T]) argRows(out, in items, rows, columns int) {
	results, places := unpack[T](out, rows)
	table, positions := unpack[T](in, rows*columns)
	for row := range results {
		xs, ps := table[row*columns:][:columns], positions[row*columns:][:columns]
		best, place := xs[0], ps[0]
		for i := 1; ; i++ {
			if i += e.challenger(xs[i:], best); i == columns {
				break
			}
			if e.replaces(xs[i], ps[i], best, place) {
				best, place = xs[i], ps[i]
			}
		}
		results[row], places[row] = best, place
	}
}

func (e extreme[T]) argPairs(n int, out, a, b items) {
	zs, rs := unpack[T](out, n)
	xs, ps := unpack[T](a, n)
	ys, qs := unpack[T](b, n)
	for i, best := range xs {
		place := ps[i]
		if e.replaces(ys[i], qs[i], best, place) {
			best, place = ys[i], qs[i]
		}
		zs[i], rs[i] = best, place
	}
}

// complexExtreme orders by the real part and then the imaginary, as NumPy does.
type complexExtreme[T complex64 | complex128] struct{ greatest bool }

func (e complexExtreme[T]) argPairs(n int, out, a, b items) {
	zs, rs := unpack[T](out, n)
	xs, ps := unpack[T](a, n)
	ys, qs := unpack[T](b, n)
	parts := extreme[float64](e)
	for i, best := range xs {
		x, y, place := complex128(best), complex128(ys[i]), ps[i]
		p, q := real(x), real(y)
		if p == q {
			p, q = imag(x), imag(y)
		}
		if hasNaN(x) {
			p = math.NaN()
		}
		if hasNaN(y) {
			q = math.NaN()
		}
		if parts.replaces(q, qs[i], p, place) {
			best, place = ys[i], qs[i]
		}
		zs[i], rs[i] = best, place
	}
}

// hasNaN, unlike cmplx.IsNaN, holds even if the other part is infinite.
func hasNaN(z complex128) bool { return math.IsNaN(real(z)) || math.IsNaN(imag(z)) }
