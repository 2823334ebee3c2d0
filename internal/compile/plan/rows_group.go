package plan

import (
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
)

const (
	// rowReach is how far back a kernel looks for others of its table, and maxRowKernels how many become one.
	rowReach, maxRowKernels = 6, 24
	// scalarColumns is the length of row beside which scalar work on its totals costs little.
	scalarColumns = 64
)

// rowGroup is kernels, in order, that can run as one stage. A single kernel has none.
type rowGroup struct {
	kernels       []*kernel
	stage         *Stage
	reads, writes []int
}

// groupRows makes one kernel of the reductions, scans and maps that go along the same rows.
func (p *planner) groupRows() {
	if p.limits.Rows.Passes == 0 {
		return
	}
	readers := map[int]int{}
	for _, k := range p.kernels {
		for _, buffer := range distinct(k.step.Reads()) {
			readers[buffer]++
		}
	}
	var groups []*rowGroup
	for _, k := range p.kernels {
		groups = append(groups, &rowGroup{kernels: []*kernel{k}, reads: k.step.Reads(), writes: k.step.Writes()})
		at := len(groups) - 1
		for i := at - 1; i >= max(at-rowReach, 0); i-- {
			earlier, later, between := groups[i], groups[at], groups[i+1:at]
			rises := !slices.ContainsFunc(between, later.conflicts)
			if !later.gainsFrom(earlier) || !rises && slices.ContainsFunc(between, earlier.conflicts) {
				continue
			}
			both := &rowGroup{
				kernels: slices.Concat(earlier.kernels, later.kernels),
				reads:   slices.Concat(earlier.reads, later.reads), writes: slices.Concat(earlier.writes, later.writes),
			}
			switch both.stage = p.rowStage(both, readers); {
			case both.stage == nil:
			case rises:
				groups[i] = both
				groups, at = slices.Delete(groups, at, at+1), i
			default:
				groups[at] = both
				groups, at = slices.Delete(groups, i, i+1), at-1
			}
		}
	}
	p.kernels = nil
	for _, g := range groups {
		p.kernels = append(p.kernels, p.kernelsOf(g)...)
	}
}

func (g *rowGroup) fails() bool {
	return slices.ContainsFunc(g.kernels, func(k *kernel) bool { return k.fails })
}

func (g *rowGroup) guarded() bool {
	return slices.ContainsFunc(g.kernels, func(k *kernel) bool { return k.step.Guarded })
}

// conflicts reports whether two groups must keep their order.
func (g *rowGroup) conflicts(other *rowGroup) bool {
	holdsUp := func(a, b *rowGroup) bool {
		return a.kernels[0].step.Changes || a.fails() && b.guarded() || meet(a.writes, b.reads) || meet(a.writes, b.writes)
	}
	return holdsUp(g, other) || holdsUp(other, g)
}

func meet(a, b []int) bool {
	return slices.ContainsFunc(a, func(n int) bool { return slices.Contains(b, n) })
}

// gainsFrom reports whether a group reads what an earlier one writes, or mainly reads.
func (g *rowGroup) gainsFrom(earlier *rowGroup) bool {
	mainBuffers := func(g *rowGroup) (buffers []int) {
		for _, k := range g.kernels {
			if b := k.step.Body; b != nil && b.MainLoad() >= 0 {
				buffers = append(buffers, b.Accesses[b.MainLoad()].Buffer)
			}
		}
		return buffers
	}
	return meet(g.reads, earlier.writes) || meet(g.reads, earlier.reads) && meet(mainBuffers(g), mainBuffers(earlier))
}

// rowStage returns the stage that does the work of a group, or nil.
func (p *planner) rowStage(g *rowGroup, readers map[int]int) *Stage {
	// What can fail must have ended before a user's array is written. A guarded stage stores nothing
	// after a failure, so nothing later may take an index from it.
	if len(g.kernels) > maxRowKernels || g.guarded() && (g.fails() || slices.ContainsFunc(p.kernels, func(k *kernel) bool {
		return k.step.Guarded && !slices.Contains(g.kernels, k) && k.gathers()
	})) {
		return nil
	}
	j := newRowJoin(g.kernels, p.limits.Rows)
	if j == nil {
		return nil
	}
	for _, k := range g.kernels {
		if !j.add(&k.step.Stage) {
			return nil
		}
	}
	s := j.stage(p.limits.Rows, func(buffer int) bool {
		outside := readers[buffer]
		for _, k := range g.kernels {
			outside -= graph.Bit(slices.Contains(k.step.Reads(), buffer))
		}
		return outside > 0 || buffer < p.plan.Arrays || slices.Contains(p.plan.Results, buffer)
	})
	if s == nil || argumentBytes(s) > p.limits.ArgumentBytes {
		return nil
	}
	s.Guarded = g.guarded()
	return s
}

// gathers reports whether a kernel may go where its data tell it to.
func (k *kernel) gathers() bool {
	return k.step.Changes || slices.ContainsFunc(k.step.Body.Code, func(instr ir.Instr) bool { return instr.Code == ir.Gather })
}

// kernelsOf returns one kernel for a group, unless its own are better.
func (p *planner) kernelsOf(g *rowGroup) []*kernel {
	if g.stage == nil {
		return g.kernels
	}
	b, sweeps := g.stage.Body, 0
	for _, k := range g.kernels {
		sweeps += graph.Bit(graph.Count(k.step.Body.Shape) > b.Rows())
	}
	if sweeps == 1 && (p.limits.Epilogues || b.Columns() < scalarColumns) || p.limits.Refuses != nil && p.limits.Refuses(g.stage) != "" {
		return g.kernels
	}
	one := &kernel{shape: b.Shape, fails: g.fails(), step: Step{Stage: *g.stage}}
	one.note(algorithmRule, rowsRule)
	for _, k := range g.kernels {
		one.note(k.step.Rules[1:]...)
	}
	return []*kernel{one}
}
