package plan

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// schedule lowers the kernels and makes the plan's steps of them.
func (p *planner) schedule() {
	var computing, assigning []*kernel
	failing := map[*kernel]bool{}
	for _, k := range p.kernels {
		faults := len(p.plan.Faults)
		p.lower(k)
		failing[k] = len(p.plan.Faults) > faults
		if k.assigns() {
			assigning = append(assigning, k)
		} else {
			computing = append(computing, k)
		}
	}
	failed := false
	for _, k := range slices.Concat(p.inOrder(computing), p.orderWrites(assigning, failing)) {
		if len(k.jobs) > 0 && k.jobs[0].Job.Writes {
			k.step.Guarded = failed
		}
		failed = failed || failing[k]
		k.arrange()
		if p.limits.CheapDouble {
			k.step.widenSum()
		}
		p.plan.Steps = append(p.plan.Steps, k.step)
	}
	p.plan.placeBuffers()
	for i := 1; p.limits.InPlace && i < len(p.plan.Steps); i++ {
		p.plan.finishInPlace(&p.plan.Steps[i-1], &p.plan.Steps[i])
	}
}

// inOrder puts each kernel after those that write what it reads, and as soon after
// them as it can, so that temporaries are short-lived.
func (p *planner) inOrder(kernels []*kernel) (ordered []*kernel) {
	writers := map[int][]*kernel{}
	for _, k := range kernels {
		for _, buffer := range k.step.Writes() {
			writers[buffer] = append(writers[buffer], k)
		}
	}
	const opened, done = 1, 2
	marks := map[*kernel]int{}
	stack := slices.Clone(kernels)
	slices.Reverse(stack)
	for len(stack) > 0 {
		k := stack[len(stack)-1]
		if marks[k] == 0 {
			marks[k] = opened
			for _, buffer := range slices.Backward(k.step.Reads()) {
				for _, writer := range writers[buffer] {
					if marks[writer] == 0 {
						stack = append(stack, writer)
					}
				}
			}
			continue
		}
		stack = stack[:len(stack)-1]
		if marks[k] == opened {
			marks[k] = done
			ordered = append(ordered, k)
		}
	}
	return ordered
}

// Reads lists the buffers of a step's loads and operands, with repeats.
func (s *Step) Reads() (buffers []int) {
	if s.Body != nil {
		for _, instr := range s.Body.Code {
			if instr.Code == Load || instr.Code == Gather {
				buffers = append(buffers, s.Body.Accesses[instr.Ref].Buffer)
			}
		}
	}
	for _, operand := range s.Operands {
		buffers = append(buffers, operand.Buffer)
	}
	return buffers
}

// Writes lists the buffers of a step's stores and results, with repeats.
func (s *Step) Writes() (buffers []int) {
	if s.Body != nil {
		for _, store := range s.Body.Stores {
			buffers = append(buffers, s.Body.Accesses[store].Buffer)
		}
	}
	for _, result := range s.Results {
		buffers = append(buffers, result.Buffer)
	}
	return buffers
}

// placeBuffers has each temporary live from its first step to its last.
func (p *Plan) placeBuffers() {
	last := slices.Repeat([]int{-1}, len(p.Bytes))
	for i := range p.Steps {
		step := &p.Steps[i]
		for _, buffer := range slices.Concat(step.Writes(), step.Reads()) {
			if buffer >= p.Arrays && last[buffer] < 0 {
				step.Allocate = append(step.Allocate, buffer)
			}
			last[buffer] = i
		}
	}
	for _, buffer := range p.Results {
		if buffer >= 0 {
			last[buffer] = -1
		}
	}
	for buffer := p.Arrays; buffer < len(last); buffer++ {
		if i := last[buffer]; i >= 0 {
			p.Steps[i].Release = append(p.Steps[i].Release, buffer)
		}
	}
}

// finishInPlace has a reduction write to the new buffer of the map after it, such as the
// division of a mean, if only that map reads the result, and only where it stores.
func (p *Plan) finishInPlace(reduce, finish *Step) {
	if _, ok := reduce.Algorithm.(graph.Reduce); !ok || finish.Algorithm != nil || len(finish.Body.Stores) != 1 {
		return
	}
	b := finish.Body
	stored := Operand{b.Code[b.Values[0]].Type, b.Shape, b.Accesses[b.Stores[0]]}
	at := slices.IndexFunc(reduce.Results, func(r Operand) bool {
		return p.Bytes[r.Buffer] == p.Bytes[stored.Buffer] && slices.Contains(finish.Release, r.Buffer) &&
			!slices.ContainsFunc(b.Code, func(i Instr) bool {
				return (i.Code == Load || i.Code == Gather) && b.Accesses[i.Ref].Buffer == r.Buffer &&
					(i.Code == Gather || !stored.coincides(Operand{i.Type, b.Shape, b.Accesses[i.Ref]}))
			})
	})
	if at < 0 || !slices.Equal(finish.Allocate, []int{stored.Buffer}) {
		return
	}
	spared := reduce.Results[at].Buffer
	reduce.Results[at].Buffer = stored.Buffer
	reduce.Allocate[slices.Index(reduce.Allocate, spared)] = stored.Buffer
	finish.Allocate = nil
	finish.Release = slices.DeleteFunc(finish.Release, func(buffer int) bool { return buffer == spared })
	for i := range b.Accesses {
		if b.Accesses[i].Buffer == spared {
			b.Accesses[i].Buffer = stored.Buffer
		}
	}
}
