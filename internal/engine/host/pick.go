package host

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// pickStep finds the first elements of each row by radix selection.
type pickStep struct {
	body   *body
	order  order
	count  int
	last   bool
	result ir.Access
	// A task takes band rows, unless they are so long that the cores share each.
	band int
	task func(*worker, int) error
}

func preparePick(s *plan.Step, pick graph.Pick) (step, error) {
	b, err := compile(s.Body)
	if err != nil {
		return nil, err
	}
	step := &pickStep{
		body: b, order: order{t: s.Body.Code[s.Body.Values[0]].Type, descending: pick.Descending}, count: pick.Count, last: pick.Last,
		result: s.Results[0].Access, band: ceilDiv(taskWork/4, b.columns),
	}
	step.task = func(w *worker, task int) error {
		return step.pickRows(crew{w.run, w}, task*step.band, min((task+1)*step.band, b.rows))
	}
	return step, nil
}

func (s *pickStep) run(r *run) error {
	if s.body.columns > soloColumns {
		return s.pickRows(crew{run: r}, 0, s.body.rows)
	}
	return r.each(ceilDiv(s.body.rows, s.band), s.task)
}

// picker searches one row at a time. From the highest byte of the ranks down, it counts
// those that still tie with the last one wanted, and finds the bin in which that lies.
type picker struct {
	*pickStep
	crew
	span  int
	parts []pickPart

	row int
	// A rank ties if its bits under mask are prefix. The next byte starts at shift.
	prefix, mask uint64
	shift        uint

	tally, store, find func(w *worker, part int) error
}

type pickPart struct {
	counts [256]int
	// The part has lesser ranks below the prefix, and ties of which it takes the first.
	// They go to the result from place on.
	lesser, ties, place int
	ranks               [maxBlock]uint64
}

// pickers are too large for a cached plan to keep.
var pickers = sync.Pool{New: func() any {
	p := &picker{}
	p.tally, p.store, p.find = p.tallyPart, p.storePart, p.findPart
	return p
}}

func (s *pickStep) pickRows(c crew, first, end int) (err error) {
	p := pickers.Get().(*picker)
	parts, span := cutRow(s.body.columns)
	p.pickStep, p.crew, p.span, p.parts = s, c, span, slices.Grow(p.parts[:0], parts)[:parts]
	for p.row = first; p.row < end && err == nil; p.row++ {
		err = p.pick()
	}
	p.pickStep, p.crew = nil, crew{}
	pickers.Put(p)
	return err
}

func (p *picker) pick() error {
	p.prefix, p.mask, p.shift = 0, 0, uint(8*p.body.size(0))
	for i := range p.parts {
		p.parts[i].lesser = 0
	}
	wanted := p.count
	for settled := false; !settled && p.shift > 0; {
		p.shift -= 8
		if err := p.each(len(p.parts), p.tally); err != nil {
			return err
		}
		wanted, settled = p.narrow(wanted)
	}
	if p.last {
		// Only the part that has the last tie which is wanted looks for it.
		for i := range p.parts {
			part := &p.parts[i]
			part.ties, wanted = wanted*graph.Bit(wanted <= part.ties), wanted-part.ties
		}
		return p.each(len(p.parts), p.find)
	}
	place := 0
	for i := range p.parts {
		part := &p.parts[i]
		part.place, part.ties = place, min(part.ties, wanted)
		place, wanted = place+part.lesser+part.ties, wanted-part.ties
	}
	return p.each(len(p.parts), p.store)
}

// narrow extends the prefix by a byte. It returns how many of the ties are wanted then,
// and whether their order no longer matters.
func (p *picker) narrow(wanted int) (int, bool) {
	for bin := 0; ; bin++ {
		ties := 0
		for i := range p.parts {
			p.parts[i].ties = p.parts[i].counts[bin]
			ties += p.parts[i].ties
		}
		if ties >= wanted || bin == 255 {
			p.prefix, p.mask = p.prefix|uint64(bin)<<p.shift, p.mask|255<<p.shift
			return wanted, ties == wanted && (!p.last || ties == 1)
		}
		wanted -= ties
		for i := range p.parts {
			p.parts[i].lesser += p.parts[i].ties
		}
	}
}

// ranksAt returns the ranks of a part's block that starts at a column.
func (p *picker) ranksAt(w *worker, part, column int) ([]uint64, error) {
	ranks := p.parts[part].ranks[:min(p.body.block, p.end(part)-column)]
	if err := w.evaluate(p.body, tile{row: p.row, rows: 1, column: column, columns: len(ranks)}); err != nil {
		return nil, err
	}
	p.order.ranks(ranks, w.value(0), 0)
	return ranks, nil
}

func (p *picker) end(part int) int { return min((part+1)*p.span, p.body.columns) }

func (p *picker) tallyPart(w *worker, part int) error {
	counts, prefix, mask, shift := &p.parts[part].counts, p.prefix, p.mask, p.shift&63
	clear(counts[:])
	for column := part * p.span; column < p.end(part); column += p.body.block {
		ranks, err := p.ranksAt(w, part, column)
		if err != nil {
			return err
		}
		for _, rank := range ranks {
			if rank&mask == prefix {
				counts[uint8(rank>>shift)]++
			}
		}
	}
	return nil
}

func (p *picker) findPart(w *worker, part int) error {
	ties := p.parts[part].ties
	for column := part * p.span; column < p.end(part) && ties > 0; column += p.body.block {
		ranks, err := p.ranksAt(w, part, column)
		if err != nil {
			return err
		}
		for i, rank := range ranks {
			if ties -= graph.Bit(rank&p.mask == p.prefix); ties == 0 {
				*(*int64)(unsafe.Add(w.run.address(p.result), 8*p.row)) = int64(column + i)
				break
			}
		}
	}
	return nil
}

func (p *picker) storePart(w *worker, part int) error {
	own := &p.parts[part]
	row := unsafe.Slice((*int64)(unsafe.Add(w.run.address(p.result), 8*p.row*p.count)), p.count)
	out, ties := row[own.place:own.place+own.lesser+own.ties], own.ties
	for column := part * p.span; column < p.end(part) && len(out) > 0; column += p.body.block {
		ranks, err := p.ranksAt(w, part, column)
		if err != nil {
			return err
		}
		for i, rank := range ranks {
			if rank &= p.mask; rank < p.prefix || rank == p.prefix && ties > 0 {
				ties -= graph.Bit(rank == p.prefix)
				out[0], out = int64(column+i), out[1:]
			}
		}
	}
	return nil
}
