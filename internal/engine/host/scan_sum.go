package host

import (
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
)

// A running sum of floats adds up in nested blocks: sumRadix items, sumRadix of those, and so
// on. A result is the sum of the unfinished blocks from the innermost out, so a block's last
// result has the very bits from which the next block starts. No rounding can then make the sum
// fall at an item that is not negative, and no chain of additions is long.
const (
	sumRadix  = 32
	sumLevels = 6
)

// blockSums has the sum so far of the unfinished block at each level, the innermost first.
type blockSums[T summand] [sumLevels]T

func (b *blockSums[T]) total() T { return b[5] + (b[4] + (b[3] + (b[2] + (b[1] + b[0])))) }

// carry passes on the blocks that are finished once a level has taken count terms in all.
func (b *blockSums[T]) carry(level, count int, zero T) {
	for ; level+1 < sumLevels && count%sumRadix == 0; level, count = level+1, count/sumRadix {
		b[level+1], b[level] = b[level+1]+b[level], zero
	}
}

// sumStep is a [scanStep] for a sum of floats, which the planner has widened to double precision.
// Each part is one block.
type sumStep[T summand] struct {
	*scanStep
	empty blockSums[T]
	// level is the one whose terms are parts.
	level int
	// before has, for each row and part, its own sums after the first pass, and then those
	// from which it starts.
	before    []blockSums[T]
	restarted []bool
}

func prepareSum(s *scanStep) step {
	if s.Fold.Type == graph.Float64 {
		return newSumStep[float64](s)
	}
	return newSumStep[complex128](s)
}

func newSumStep[T summand](scan *scanStep) *sumStep[T] {
	s := &sumStep[T]{scanStep: scan, level: 2}
	for level := range s.empty {
		s.restart(unsafe.Pointer(&s.empty[level]))
	}
	if wanted := s.span; wanted < s.body.columns {
		for s.span = sumRadix * sumRadix; s.span*sumRadix <= wanted; s.level++ {
			s.span *= sumRadix
		}
	}
	s.parts = ceilDiv(s.body.columns, s.span)
	s.sumUp = func(w *worker, task int) error { return s.sweep(w, task/(s.parts-1), task%(s.parts-1), false) }
	s.write = func(w *worker, task int) error { return s.sweep(w, task/s.parts, task%s.parts, true) }
	return s
}

func (s *sumStep[T]) run(r *run) error {
	if s.parts > 1 {
		count := s.body.rows * s.parts
		room := count * int(unsafe.Sizeof(s.empty))
		memory, err := r.temporary(room + count)
		if err != nil {
			return err
		}
		s.before, s.restarted = unsafe.Slice((*blockSums[T])(memory), count), unsafe.Slice((*bool)(unsafe.Add(memory, room)), count)
		defer func() { s.before, s.restarted = nil, nil }()
		clear(s.restarted)
		if err := r.each(s.bands*(s.parts-1), s.sumUp); err != nil {
			return err
		}
		s.scanParts()
	}
	return r.each(s.bands*s.parts, s.write)
}

func (s *sumStep[T]) scanParts() {
	for first := 0; first < len(s.before); first += s.parts {
		sums := s.empty
		for part := range s.parts {
			total := s.before[first+part][s.level]
			if s.before[first+part] = sums; s.restarted[first+part] {
				sums = s.empty
			}
			sums[s.level] += total
			sums.carry(s.level, part+1, s.empty[0])
		}
	}
}

// sweep scans one band and part. Unless it is storing, it keeps only the sums.
func (s *sumStep[T]) sweep(w *worker, band, part int, storing bool) error {
	b, size := s.body, s.fold.size
	spare := w.scratch(size * (s.shape.count() + sumLevels*s.shape.rows))
	bottom, left, right := min((band+1)*s.band, b.rows), part*s.span, min((part+1)*s.span, b.columns)
	t := s.shape
	for t.row = band * s.band; t.row < bottom; t.row += t.rows {
		t.rows = min(s.shape.rows, bottom-t.row)
		sums, place := unsafe.Slice((*blockSums[T])(s.at(spare, s.shape.count())), t.rows), t.row*s.parts+part
		for row := range sums {
			if sums[row] = s.empty; storing && part > 0 {
				sums[row] = s.before[place+row*s.parts]
			}
		}
		for t.column = left; t.column < right; t.column += t.columns {
			t.columns = min(s.shape.columns, right-t.column)
			if err := w.evaluate(b, t); err != nil {
				return err
			}
			if !storing {
				eachStart(s.starts(w, 0, t.count()), func(i int) { s.restarted[place+t.rowOf(i)*s.parts] = true })
				s.addTile(w, t, t.column-left, nil, sums)
				continue
			}
			out := s.roomFor(w, t, spare)
			s.addTile(w, t, t.column-left, unsafe.Slice((*T)(out), t.count()), sums)
			if err := s.deliver(w, t, out); err != nil {
				return err
			}
		}
		for row := 0; !storing && row < t.rows; row++ {
			s.before[place+row*s.parts] = sums[row]
		}
	}
	return nil
}

// addTile adds the last tile to its rows' sums, which have taken done items of their part. It
// writes the results to out, unless that is nil.
func (s *sumStep[T]) addTile(w *worker, t tile, done int, out []T, sums []blockSums[T]) {
	in, starts := unsafe.Slice((*T)(w.value(0)), t.count()), s.starts(w, 0, t.count())
	if t.down {
		for i := 0; i < len(in); i += t.rows {
			eachStart(s.starts(w, i, t.rows), func(row int) { sums[row] = s.empty })
			s.addColumn(out[min(i, len(out)):], in[i:i+t.rows], sums)
			if done++; done%sumRadix == 0 {
				for row := range sums {
					sums[row].carry(0, done, s.empty[0])
				}
			}
		}
		return
	}
	for row := range sums {
		for i, last, count := row*t.columns, (row+1)*t.columns, done; i < last; {
			end := min(last, i+sumRadix-count%sumRadix)
			if starts != nil {
				if starts[i] != 0 {
					sums[row] = s.empty
				}
				for next := i + 1; next < end; next++ {
					if starts[next] != 0 {
						end = next
					}
				}
			}
			s.addRun(out[min(i, len(out)):], in[i:end], &sums[row])
			i, count = end, count+end-i
			sums[row].carry(0, count, s.empty[0])
		}
	}
}

// addColumn adds one item to each row's sums.
func (s *sumStep[T]) addColumn(out, in []T, sums []blockSums[T]) {
	storing, exclusive := len(out) > 0, s.Exclusive
	for row, x := range in {
		b := &sums[row]
		if storing && exclusive {
			out[row] = b.total()
		}
		if b[0] += x; storing && !exclusive {
			out[row] = b.total()
		}
	}
}

// addRun adds items of one innermost block and one segment.
func (s *sumStep[T]) addRun(out, in []T, sums *blockSums[T]) {
	total, a, b, c, d, e := sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]
	switch {
	case len(out) == 0:
		for _, x := range in {
			total += x
		}
	case s.Exclusive:
		out = out[:len(in)]
		for i, x := range in {
			out[i] = e + (d + (c + (b + (a + total))))
			total += x
		}
	default:
		out = out[:len(in)]
		for i, x := range in {
			total += x
			out[i] = e + (d + (c + (b + (a + total))))
		}
	}
	sums[0] = total
}
