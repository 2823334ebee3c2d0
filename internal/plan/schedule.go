package plan

import "slices"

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
		p.plan.Steps = append(p.plan.Steps, k.step)
	}
	p.plan.placeBuffers()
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
