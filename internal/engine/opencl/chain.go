package opencl

import (
	"slices"

	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// A chain is consecutive steps that a GPU runs as one, because each needs only what the
// others found for the same row. It begins with a reduction. A map with one element for
// each row, such as the division of a mean, rides on the store of the reduction before it.
// Where rows are short, more reductions and a last map over the same table follow, as in a
// softmax, and find their row in the cache.
type chain struct {
	// stages has, for each pass over the table, its step and then those that ride on it.
	stages [][]*plan.Step
}

func (c *chain) steps() []*plan.Step { return slices.Concat(c.stages...) }

// chains returns the chains of several steps, by the number of their first.
func (e *Engine) chains(p *plan.Plan) map[int]*chain {
	// Steps that can fail must have ended before a user's array is written.
	if e.Tier() == skeleton.CPU || len(p.Faults) > 0 || len(p.Steps) < 2 {
		return nil
	}
	chains := map[int]*chain{}
	for first := 0; first < len(p.Steps); first++ {
		if _, ok := p.Steps[first].Algorithm.(graph.Reduce); !ok {
			continue
		}
		c := chainAt(p, nil, first)
		last := first
		for last+1 < len(p.Steps) && e.extend(c, &p.Steps[last+1]) {
			last++
		}
		if last > first {
			chains[first], first = c, last
		}
	}
	return chains
}

// chainAt returns the chain that begins with a step, which may be that step alone.
func chainAt(p *plan.Plan, chains map[int]*chain, first int) *chain {
	if c := chains[first]; c != nil {
		return c
	}
	return &chain{stages: [][]*plan.Step{{&p.Steps[first]}}}
}

// extend adds a step to a chain, if it can.
func (e *Engine) extend(c *chain, s *plan.Step) bool {
	_, reduces := s.Algorithm.(graph.Reduce)
	steps, tail := c.steps(), &c.stages[len(c.stages)-1]
	if !reduces && s.Algorithm != nil || (*tail)[0].Algorithm == nil || weigh(s.Body).heavy ||
		argumentBytes(append(steps, s)) > e.limits.ArgumentBytes {
		return false
	}
	head, b := steps[0].Body, s.Body
	if !reduces && graph.Count(b.Shape) == head.Rows() {
		if !follows(steps, s, len(b.Shape)) {
			return false
		}
		*tail = append(*tail, s)
		return true
	}
	table := skeleton.Table{Rows: head.Rows(), Columns: head.Columns()}
	if b.Rows() != table.Rows || b.Columns() != table.Columns || b.Crossed || reduces && runsDown(b) ||
		runsDown(head) || weigh(head).heavy || !follows(steps, s, b.Split) ||
		!skeleton.RowwiseFits(e.compiler.Target(), table, len(c.stages)+1, itemBytes(append(steps, s))) {
		return false
	}
	c.stages = append(c.stages, []*plan.Step{s})
	return true
}

// follows reports whether a step uses results of earlier ones, each only for its own row,
// and disturbs nothing that they touch. The first axes of its body number the rows.
func follows(earlier []*plan.Step, s *plan.Step, axes int) bool {
	uses := false
	for _, before := range earlier {
		touched := slices.Concat(before.Reads(), before.Writes())
		if slices.ContainsFunc(s.Writes(), func(buffer int) bool { return slices.Contains(touched, buffer) }) {
			return false
		}
		for _, instr := range s.Body.Code {
			if instr.Code != plan.Load && instr.Code != plan.Gather {
				continue
			}
			a := s.Body.Accesses[instr.Ref]
			if !slices.Contains(before.Writes(), a.Buffer) {
				continue
			}
			if instr.Code == plan.Gather || !writesByRow(before, a.Buffer, instr.Type) || !byRow(a, s.Body.Shape, axes, instr.Type) {
				return false
			}
			uses = true
		}
	}
	return uses
}

// byRow reports whether an access meets element r of its buffer throughout row r.
func byRow(a plan.Access, shape []int, axes int, t graph.Type) bool {
	return a.Offset == 0 && a.Contiguous(shape[:axes], t.Size()) &&
		!slices.ContainsFunc(a.Strides[axes:], func(stride int) bool { return stride != 0 })
}

// writesByRow reports whether a reduction, or a map that rides on one, gives a buffer
// just one element of a type for each row.
func writesByRow(s *plan.Step, buffer int, t graph.Type) bool {
	if s.Algorithm != nil {
		return slices.ContainsFunc(s.Results, func(r plan.Operand) bool { return r.Buffer == buffer && r.Type == t })
	}
	for i, store := range s.Body.Stores {
		a := s.Body.Accesses[store]
		if a.Buffer == buffer && (s.Body.Code[s.Body.Values[i]].Type != t || !byRow(a, s.Body.Shape, len(a.Strides), t)) {
			return false
		}
	}
	return true
}

// argumentBytes bounds the arguments of a kernel that has all of the steps.
func argumentBytes(steps []*plan.Step) int {
	const word = 8
	bytes := len(skeleton.Args{}) * word
	for _, s := range steps {
		rank := len(s.Body.Shape)
		bytes += word * (len(s.Body.Accesses)*(rank+2) + 3*rank + len(s.Results) + len(s.Body.Sizes))
		for _, instr := range s.Body.Code {
			if instr.Code == plan.Scalar {
				bytes += 2 * instr.Type.Size() // with its padding
			}
		}
	}
	return bytes
}

// itemBytes bounds the size of one item of each reduction, all together.
func itemBytes(steps []*plan.Step) (bytes int) {
	for _, s := range steps {
		if s.Algorithm != nil {
			for _, v := range s.Body.Values {
				bytes += (s.Body.Code[v].Type.Size() + 7) &^ 7
			}
		}
	}
	return bytes
}

// private reports whether a buffer begins and ends within one stage, and so needs no memory.
func private(stage []*plan.Step, buffer int) bool {
	return slices.ContainsFunc(stage, func(s *plan.Step) bool { return slices.Contains(s.Allocate, buffer) }) &&
		slices.ContainsFunc(stage, func(s *plan.Step) bool { return slices.Contains(s.Release, buffer) })
}

// rescheduled returns a plan in which the first step of each chain has the buffers of all.
func rescheduled(p *plan.Plan, chains map[int]*chain) *plan.Plan {
	if len(chains) == 0 {
		return p
	}
	changed := *p
	changed.Steps = slices.Clone(p.Steps)
	for first, c := range chains {
		var allocate, release []int
		i := first
		for _, stage := range c.stages {
			for _, s := range stage {
				unneeded := func(buffer int) bool { return private(stage, buffer) }
				allocate = append(allocate, slices.DeleteFunc(slices.Clone(s.Allocate), unneeded)...)
				release = append(release, slices.DeleteFunc(slices.Clone(s.Release), unneeded)...)
				changed.Steps[i].Allocate, changed.Steps[i].Release = nil, nil
				i++
			}
		}
		changed.Steps[first].Allocate, changed.Steps[first].Release = allocate, release
	}
	return &changed
}
