package chunked

import (
	"math/bits"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// fitter chooses the grids of passes.
type fitter struct{ room, chunk int }

// measure is what the heaviest chunk of a grid takes. Sizes are floats, since those of a
// hopeless grid can overflow.
type measure struct {
	number int
	// size is the chunk's own memory, and memory that of the whole pass.
	size, memory float64
	// work is the chunk's cost, and sources the size of the sources that it reads from.
	work, sources float64
	widest        widening
	joins         bool
}

const (
	// slack is how much more work a finer grid may be, for the sake of less memory.
	slack = 1.25
	// maxRereads is how many times over a pass may move its data before that is not streaming.
	maxRereads = 64
)

// fit gives a pass the grid with the least work.
func (f *fitter) fit(p *Pass, eitherOrder bool) *Refusal {
	best, refusal := f.fitInOrder(*p, false)
	if long := slices.DeleteFunc(slices.Clone(p.Tasks[0].domain), func(n int) bool { return n == 1 }); eitherOrder && len(long) > 1 {
		if other, _ := f.fitInOrder(*p, true); other != nil && (best == nil || other.Work*slack < best.Work) {
			best = other
		}
	}
	if best == nil {
		return refusal
	}
	*p = *best
	return nil
}

// fitInOrder halves the boxes until they are small enough, or smaller ones repeat too much work.
func (f *fitter) fitInOrder(p Pass, reversed bool) (best *Pass, refusal *Refusal) {
	domain := p.Tasks[0].domain
	count := graph.Count(domain)
	if p.grid = newGrid(domain, count, reversed); count == 0 {
		return &p, nil
	}
	var m measure
	for most := 1 << bits.Len(uint(count-1)); most > 0; most /= 2 {
		before := p.Chunks()
		p.grid = newGrid(domain, most, reversed)
		// Chunks differ where arrays are joined, so follow the heaviest down.
		next := int(float64(m.number) * float64(p.Chunks()) / float64(before))
		m = f.heaviest(&p, 0, min(next, p.Chunks()-1), min(next+1, p.Chunks()-1), p.Chunks()-1)
		p.Work = m.work * float64(count) / float64(graph.Count(p.grid.step))
		if best != nil && p.Work > best.Work*slack {
			break
		}
		if m.memory > float64(f.room) || p.Work > maxRereads*(m.sources+16*float64(count)) && p.Chunks() > maxRereads {
			continue
		}
		fitted := p
		if best = &fitted; m.size <= float64(f.chunk) {
			break
		}
	}
	if best == nil {
		return nil, &Refusal{Node: m.widest.node, what: m.widest.what, operand: m.widest.bytes}
	}
	return best, nil
}

func (f *fitter) heaviest(p *Pass, numbers ...int) (most measure) {
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		if m := f.measure(p, number); m.memory >= most.memory {
			most = m
		}
		if !most.joins {
			break
		}
	}
	return most
}

func (f *fitter) measure(p *Pass, number int) measure {
	c := p.Preview(number)
	r, partials := c.restricted(standIn(graph.Uint8, []int{anySize}))
	temporaries := peak(slices.Concat(partials...))
	m := measure{number: number, widest: r.widest, joins: r.joins, size: float64(c.Bytes) + temporaries, work: temporaries / 8}
	for _, l := range c.Loads {
		m.work += float64(l.work())
		m.sources += float64(l.Source.Bytes())
	}
	depth := float64(min(Depth, p.Chunks()))
	// An algorithm such as a sort takes as much again as its results.
	m.memory = depth*float64(c.Bytes) + 2*temporaries
	for i, t := range p.Tasks {
		tile := 0.0
		for _, n := range partials[i] {
			tile += float64(bytesOf(n))
		}
		m.work += tile
		switch pieces := p.Pieces(t); {
		case t.leaves:
			m.memory += depth * tile
		case pieces > 1:
			// Partial results are combined in a tree, which holds one for each of its levels.
			m.memory += tile * float64(p.Chunks()/pieces) * float64(bits.Len(uint(pieces))+2)
		case p.Chunks() > 1:
			m.memory += float64(bytesOf(t.Node))
		}
	}
	return m
}

// peak is the most memory that an evaluation's results and temporaries take at once.
func peak(nodes []*graph.Node) (most float64) {
	outputs := make([]plan.Output, len(nodes))
	for i, n := range nodes {
		outputs[i].Value = n
	}
	var walk plan.Walk
	walk.Visit(outputs)
	p, held := walk.Plan(plan.Limits{BuildCost: plan.DriverBuildCost, ByteCost: 3, ArgumentBytes: 1024}), 0.0
	for _, step := range p.Steps {
		for _, buffer := range step.Allocate {
			held += float64(p.Bytes[buffer])
		}
		most = max(most, held)
		for _, buffer := range step.Release {
			held -= float64(p.Bytes[buffer])
		}
	}
	return most
}
