package host

import (
	"math"
	"unsafe"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// shortColumns is the longest row that is sorted by insertion.
const shortColumns = 48

// sortStep sorts short rows by insertion, a tile at a time, and others by radix.
type sortStep struct {
	body    *body
	order   order
	carry   graph.Carry
	results []ir.Operand
	// valueSize is the size of what is carried, while it is.
	valueSize int
	// A task takes band rows. There is none for rows that the cores share.
	band int
	task func(*worker, int) error
}

func prepareSort(s *plan.Step, sort graph.Sort) (step, error) {
	b, err := compile(s.Body)
	if err != nil {
		return nil, err
	}
	step := &sortStep{
		body: b, order: order{s.Body.Code[s.Body.Values[0]].Type, sort.Descending, sort.Low, sort.Bits}, carry: sort.Carry, results: s.Results,
	}
	switch {
	case sort.Carry == graph.CarryValues:
		step.valueSize = b.size(1)
	case sort.Carry == graph.CarryColumns && b.columns <= math.MaxUint32:
		step.valueSize = 4
	case sort.Carry == graph.CarryColumns:
		step.valueSize = 8
	}
	switch {
	case b.columns <= min(shortColumns, b.block):
		step.band, step.task = 8*(b.block/b.columns), step.sortShortRows
	case b.columns <= soloColumns:
		step.band, step.task = ceilDiv(taskWork/16, b.columns), step.sortBand
	}
	return step, nil
}

func (s *sortStep) run(r *run) error {
	if s.task != nil {
		return r.eachWithScratch(ceilDiv(s.body.rows, s.band), s.spareBytes(), s.task)
	}
	spare, err := r.temporary(s.spareBytes())
	if err != nil {
		return err
	}
	return s.sortByRadix(crew{run: r}, 0, s.body.rows, spare)
}

func (s *sortStep) sortBand(w *worker, task int) error {
	return s.sortByRadix(crew{w.run, w}, task*s.band, min((task+1)*s.band, s.body.rows), w.scratch(s.spareBytes()))
}

// resultRow is where a row of a result starts.
func (s *sortStep) resultRow(r *run, result, row int) unsafe.Pointer {
	return unsafe.Add(r.address(s.results[result].Access), row*s.body.columns*s.results[result].Type.Size())
}

// sortShortRows sorts a band, in tiles of whole rows.
func (s *sortStep) sortShortRows(w *worker, task int) error {
	b := s.body
	height := b.block / b.columns
	var ranks [maxBlock]uint64
	var sources, offsets [maxBlock]int64
	for row := task * s.band; row < min((task+1)*s.band, b.rows); row += height {
		t := tile{row: row, rows: min(height, b.rows-row), columns: b.columns}
		if err := w.evaluate(b, t); err != nil {
			return err
		}
		n := t.count()
		for i := range n {
			sources[i] = int64(i)
		}
		for word := range s.order.words() {
			s.order.ranks(ranks[:n], w.value(0), word)
			for first := 0; first < n; first += b.columns {
				insertionSort(sources[first:first+b.columns], &ranks)
			}
		}
		if s.carry == graph.CarryColumns {
			columns := unsafe.Slice((*int64)(s.resultRow(w.run, 0, row)), n)
			for first := 0; first < n; first += b.columns {
				for i := first; i < first+b.columns; i++ {
					columns[i] = sources[i] - int64(first)
				}
			}
			continue
		}
		for result := range s.results {
			size := b.size(result)
			for i, source := range sources[:n] {
				offsets[i] = source * int64(size)
			}
			gather(s.resultRow(w.run, result, row), w.value(result), offsets[:n], size)
		}
	}
	return nil
}

func insertionSort(sources []int64, ranks *[maxBlock]uint64) {
	for i, source := range sources {
		for ; i > 0 && ranks[sources[i-1]] > ranks[source]; i-- {
			sources[i] = sources[i-1]
		}
		sources[i] = source
	}
}
