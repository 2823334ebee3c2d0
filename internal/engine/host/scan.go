package host

import (
	"bytes"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine/host/loops"
)

const (
	// scanBands is the number of tasks above which rows are not cut into parts.
	scanBands = 32
	// minDownRows is the least number of neighbouring rows that are worth scanning as
	// one vector.
	minDownRows = 16
)

// scanStep gives each task a band of rows and a part of the columns. Where there are
// several parts, a first pass sums each up, and a second scans those totals.
type scanStep struct {
	graph.Scan
	body *body
	fold *folder
	loop scanLoop
	// result is the type that is stored.
	result graph.Type
	// shape is that of a whole tile.
	shape                    tile
	band, bands, span, parts int

	// For each row and part: its total, whether a segment starts in it, and the total
	// up to its end.
	totals, restarted, carries unsafe.Pointer
	sumUp, link, write         func(*worker, int) error
}

func prepareScan(source *plan.Step, scan graph.Scan) (step, error) {
	b, err := translate(source.Body)
	if err != nil {
		return nil, err
	}
	s := &scanStep{Scan: scan, body: b, loop: scanLoopOf(scan.Fold), result: source.Results[0].Type}
	if s.fold, err = folderOf(scan.Fold); err != nil {
		return nil, err
	}
	result := b.stores[0]
	b.finish(layout{block: maxBlock, down: result.rows.step() == s.result.Size() && result.rows.length() >= minDownRows})
	if b.down {
		rows := min(b.rows, b.block)
		s.shape = tile{rows: rows, columns: min(b.block/rows, b.columns), down: true}
	} else {
		columns := min(b.columns, b.block)
		s.shape = tile{rows: min(b.block/columns, b.rows), columns: columns}
	}
	s.band = s.shape.rows * b.tilesPerTask(s.shape.rows*b.columns)
	s.bands, s.span = ceilDiv(b.rows, s.band), b.columns
	if s.bands < scanBands {
		s.span = s.shape.columns * max(2*b.tilesPerTask(s.shape.count()), ceilDiv(256, s.shape.columns))
	}
	if scan.Monotone() {
		return prepareSum(s), nil
	}
	s.parts = ceilDiv(b.columns, s.span)
	s.sumUp = func(w *worker, task int) error { return s.sweep(w, task/(s.parts-1), task%(s.parts-1), false) }
	s.write = func(w *worker, task int) error { return s.sweep(w, task/s.parts, task%s.parts, true) }
	s.link = s.scanTotals
	return s, nil
}

func (s *scanStep) run(r *run) (err error) {
	if s.parts > 1 {
		count := s.body.rows * s.parts
		room := s.fold.bytes(count)
		if s.totals, err = r.temporary(2*room + count); err != nil {
			return err
		}
		s.carries, s.restarted = unsafe.Add(s.totals, room), unsafe.Add(s.totals, 2*room)
		defer func() { s.totals, s.carries, s.restarted = nil, nil, nil }()
		clear(bytesAt(s.restarted, count))
		if err := r.each(s.bands*(s.parts-1), s.sumUp); err != nil {
			return err
		}
		if err := r.each(1, s.link); err != nil {
			return err
		}
	}
	return r.each(s.bands*s.parts, s.write)
}

func (s *scanStep) at(list unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(list, i*s.fold.size)
}

func (s *scanStep) restart(carry unsafe.Pointer) { copy(bytesAt(carry, s.fold.size), s.fold.identity) }

func (s *scanStep) scanTotals(w *worker, _ int) error {
	carry := w.scratch(s.fold.size)
	for first := 0; first < s.body.rows*s.parts; first += s.parts {
		s.restart(carry)
		starts := bytesAt(unsafe.Add(s.restarted, first), s.parts-1)
		if err := s.line(w, s.at(s.carries, first), s.at(s.totals, first), carry, starts, s.parts-1, false); err != nil {
			return err
		}
	}
	return nil
}

// sweep scans one band and part. Unless it is storing, it keeps only the totals.
func (s *scanStep) sweep(w *worker, band, part int, storing bool) error {
	b, f := s.body, s.fold
	spare := w.scratch(f.bytes(s.shape.count() + s.shape.rows + 1))
	carry := s.at(spare, s.shape.count()+1)
	bottom, right := min((band+1)*s.band, b.rows), min((part+1)*s.span, b.columns)
	t := s.shape
	for t.row = band * s.band; t.row < bottom; t.row += t.rows {
		t.rows = min(s.shape.rows, bottom-t.row)
		place := t.row*s.parts + part
		if storing && part > 0 {
			moveLine(carry, f.size, s.at(s.carries, place-1), s.parts*f.size, t.rows, f.size)
		} else {
			f.reset(items{values: carry}, t.rows)
		}
		for t.column = part * s.span; t.column < right; t.column += t.columns {
			t.columns = min(s.shape.columns, right-t.column)
			if err := w.evaluate(b, t); err != nil {
				return err
			}
			var err error
			if storing {
				err = s.storeTile(w, t, spare, carry)
			} else {
				err = s.sumUpTile(w, t, spare, carry, place)
			}
			if err != nil {
				return err
			}
		}
		if !storing {
			moveLine(s.at(s.totals, place), s.parts*f.size, carry, f.size, t.rows, f.size)
		}
	}
	return nil
}

func (s *scanStep) storeTile(w *worker, t tile, spare, carry unsafe.Pointer) error {
	out := s.roomFor(w, t, spare)
	if err := s.scanTile(w, t, out, carry, s.Exclusive); err != nil {
		return err
	}
	return s.deliver(w, t, out)
}

// roomFor returns where a tile's totals are to be computed: in the result, if they need no change.
func (s *scanStep) roomFor(w *worker, t tile, spare unsafe.Pointer) unsafe.Pointer {
	if out := w.contiguous(s.body.stores[0], t, s.result.Size()); out != nil && s.result == s.Fold.Type {
		return out
	}
	return spare
}

// deliver stores a tile's totals in the result's type.
func (s *scanStep) deliver(w *worker, t tile, totals unsafe.Pointer) error {
	out, size := totals, s.result.Size()
	if s.result != s.Fold.Type {
		if out = w.contiguous(s.body.stores[0], t, size); out == nil {
			out = grow(&w.blocks, t.count()*size)
		}
		if s.Finish == nil {
			loops.Cast(s.Fold.Type, s.result)(t.count(), out, totals, nil, nil)
		} else {
			w.args = append(w.args[:0], totals, out)
			if err := w.call(s.Finish, t.count(), w.args[:1:1], w.args[1:]); err != nil {
				return err
			}
		}
	}
	w.store(s.body, 0, t, out, size)
	return nil
}

func (s *scanStep) sumUpTile(w *worker, t tile, spare, carry unsafe.Pointer, place int) error {
	if !s.Segmented && s.Fold.Func == nil {
		// The built-in operators commute, so a reduction's faster loops will do.
		totals, err := s.fold.collapse(w, items{values: spare}, items{values: w.value(0)}, t)
		if err != nil {
			return err
		}
		return s.fold.combine(w, t.rows, items{values: carry}, items{values: carry}, totals)
	}
	restarted := bytesAt(s.restarted, s.body.rows*s.parts)[place:]
	eachStart(s.starts(w, 0, t.count()), func(i int) { restarted[t.rowOf(i)*s.parts] = 1 })
	return s.scanTile(w, t, spare, carry, false)
}

// starts returns n flags of the last tile, or nil if there are no segments.
func (s *scanStep) starts(w *worker, first, n int) []byte {
	if !s.Segmented {
		return nil
	}
	return bytesAt(unsafe.Add(w.value(1), first), n)
}

// rowOf is the row, within a tile, of its element number i.
func (t tile) rowOf(i int) int {
	if t.down {
		return i % t.rows
	}
	return i / t.columns
}

func eachStart(starts []byte, do func(i int)) {
	for i := 0; ; i++ {
		ahead := bytes.IndexByte(starts[i:], 1)
		if ahead < 0 {
			return
		}
		i += ahead
		do(i)
	}
}

// scanTile continues the scan of each row from its carry.
func (s *scanStep) scanTile(w *worker, t tile, out, carry unsafe.Pointer, exclusive bool) error {
	in := w.value(0)
	if !t.down {
		for row := range t.rows {
			i := row * t.columns
			if err := s.line(w, s.at(out, i), s.at(in, i), s.at(carry, row), s.starts(w, i, t.columns), t.columns, exclusive); err != nil {
				return err
			}
		}
		return nil
	}
	carries, size := items{values: carry}, t.rows*s.fold.size
	for i := 0; i < t.count(); i += t.rows {
		eachStart(s.starts(w, i, t.rows), func(row int) { s.restart(s.at(carry, row)) })
		if exclusive {
			copyBytes(s.at(out, i), carry, size)
		}
		if err := s.fold.combine(w, t.rows, carries, carries, items{values: s.at(in, i)}); err != nil {
			return err
		}
		if !exclusive {
			copyBytes(s.at(out, i), carry, size)
		}
	}
	return nil
}

// line scans n contiguous items, one segment at a time.
func (s *scanStep) line(w *worker, out, in, carry unsafe.Pointer, starts []byte, n int, exclusive bool) error {
	for first, end := 0, n; first < n; first, end = end, n {
		if starts != nil {
			if starts[first] != 0 {
				s.restart(carry)
			}
			if ahead := bytes.IndexByte(starts[first+1:], 1); ahead >= 0 {
				end = first + 1 + ahead
			}
		}
		to, from, count := s.at(out, first), s.at(in, first), end-first
		if exclusive {
			copyBytes(to, carry, s.fold.size)
			if count > 1 {
				if err := s.accumulate(w, s.at(to, 1), from, carry, count-1); err != nil {
					return err
				}
			}
			to, from, count = carry, s.at(from, count-1), 1
		}
		if err := s.accumulate(w, to, from, carry, count); err != nil {
			return err
		}
	}
	return nil
}

// accumulate is a [scanLoop] for any fold.
func (s *scanStep) accumulate(w *worker, out, in, carry unsafe.Pointer, n int) error {
	if s.loop != nil {
		s.loop(out, in, carry, n)
		return nil
	}
	total := items{values: carry}
	for i := range n {
		next := items{values: s.at(out, i)}
		if err := s.fold.combine(w, 1, next, total, items{values: s.at(in, i)}); err != nil {
			return err
		}
		total = next
	}
	copyBytes(carry, total.values, s.fold.size)
	return nil
}
