package plan

import (
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
)

// lowering writes one kernel's code. Its recursion is as deep as the kernel is
// long, which the limits bound.
type lowering struct {
	*planner
	kernel  *kernel
	body    *ir.Body
	values  map[use]int
	symbols map[int]int
	// known finds an instruction that is already there, so that equal
	// subexpressions are computed once even if they were built twice.
	known map[string]int
}

// lower writes each kernel as straight-line code, with strides that belong to the kernel's shape.
func (p *planner) lower() {
	for _, k := range p.kernels {
		faults := len(p.plan.Faults)
		l := &lowering{
			planner: p, kernel: k, body: &ir.Body{},
			values: map[use]int{}, symbols: map[int]int{}, known: map[string]int{},
		}
		for _, root := range k.roots {
			l.body.Values = append(l.body.Values, l.root(root))
		}
		for _, to := range k.targets {
			l.store(to.Access)
		}
		if len(k.roots) > 0 {
			k.step.Body = l.body
		}
		for _, n := range k.jobs {
			l.job(n)
		}
		k.fails = len(p.plan.Faults) > faults
	}
}

func (l *lowering) root(n *graph.Node) int {
	if n.Count() == 0 {
		// Nothing will run, but an algorithm still needs a value of the right type.
		return l.access(ir.Load, l.newBuffer(n.Type, n.Shape), affine{})
	}
	return l.value(n, l.places.identity(l.kernel.shape))
}

func (l *lowering) store(a ir.Access) {
	l.body.Stores = append(l.body.Stores, len(l.body.Accesses))
	l.body.Accesses = append(l.body.Accesses, a)
}

func (l *lowering) job(n *graph.Node) {
	step, job := &l.kernel.step, n.Job
	if step.Algorithm == nil {
		step.Algorithm = job.Algorithm
	} else {
		step.Algorithm = step.Algorithm.(graph.Merger).Merge(job.Algorithm)
	}
	step.FaultBase, step.Changes = l.faults(job.Faults...), job.Writes || job.Updates
	for i, result := range job.Results {
		access := contiguous(l.buffers(n)[i], result.Type, result.Shape)
		step.Results = append(step.Results, ir.Operand{Access: access, Shape: result.Shape})
		if result.Aligned {
			l.store(access)
		}
	}
	if job.Updates {
		step.Operands, step.Results = step.Results, nil
		return
	}
	for _, operand := range n.In[job.Fused:] {
		step.Operands = append(step.Operands, ir.Operand{Access: l.memoryOf(operand), Shape: operand.Shape})
	}
}

// faults adds messages to the plan's, and returns where they start.
func (l *lowering) faults(messages ...string) int {
	l.plan.Faults = append(l.plan.Faults, messages...)
	return len(l.plan.Faults) - len(messages)
}

func (l *lowering) value(n *graph.Node, at int) int {
	u := use{node: l.find(n), place: at}
	v, ok := l.values[u]
	if !ok {
		v = l.compute(n, &l.states[u.node], at)
		l.values[u] = v
	}
	return v
}

func (l *lowering) compute(n *graph.Node, s *state, at int) int {
	if n.Stored() || s.home != nil && s.home != l.kernel {
		return l.load(n, at)
	}
	instr := ir.Instr{Type: n.Type, Op: n.Op}
	switch n.Class {
	case graph.ViewNode, graph.ReshapeNode, graph.TakeNode:
		if n.Class == graph.TakeNode {
			// The coordinates are checked even if the source is the same at all of them.
			for i, c := range n.In[1:] {
				l.value(c, l.inputPlace(n, at, i+1))
			}
		}
		return l.value(n.In[0], l.inputPlace(n, at, 0))
	case graph.IotaNode:
		return l.position(at)
	case graph.BlockNode:
		instr.Args = []int{l.position(at)}
	}
	for i, in := range n.In {
		instr.Args = append(instr.Args, l.value(in, l.inputPlace(n, at, i)))
	}
	switch n.Class {
	case graph.ScalarNode:
		instr.Code, instr.Ref = ir.Scalar, l.leaves[n].number
	case graph.ApplyNode:
		instr.Code = ir.Apply
	case graph.CastNode:
		instr.Code = ir.Cast
	case graph.BitcastNode:
		instr.Code = ir.Bitcast
	case graph.FieldNode:
		instr.Code, instr.Ref = ir.Field, n.Index
	case graph.ResultNode:
		instr.Code, instr.Ref = ir.Result, n.Index
	case graph.CallNode:
		instr.Code, instr.Func = ir.Call, n.Func
		return l.emit(instr, n.Func.Faults...)
	case graph.BlockNode:
		instr.Code, instr.Func = ir.Block, n.Func
		return l.emit(instr, n.Func.Faults...)
	case graph.CheckNode:
		instr.Code = ir.Check
		return l.emit(instr, n.Message)
	}
	return l.emit(instr)
}

// emit adds an instruction, which can fail in the given ways, unless it is there.
func (l *lowering) emit(instr ir.Instr, faults ...string) int {
	key := graph.AppendInts(graph.AppendInts(nil, int(instr.Code), int(instr.Op), int(instr.Type), instr.Ref), instr.Args...)
	if instr.Func != nil {
		key = graph.AppendInts(key, int(instr.Func.ID()))
	}
	v, ok := l.known[string(key)]
	if !ok {
		if len(faults) > 0 {
			instr.Ref = l.faults(faults...)
		}
		v = len(l.body.Code)
		l.body.Code = append(l.body.Code, instr)
		l.known[string(key)] = v
	}
	return v
}

func (l *lowering) load(n *graph.Node, at int) int {
	memory, where := l.memoryOf(n), l.places.all[at]
	layout := memory.Layout
	if reshaped, ok := layout.Reshape(n.Shape, where.shape); ok {
		layout = reshaped
	} else {
		where = l.places.resolve(at, n.Shape)
	}
	offset := where.offset(layout)
	if len(offset.terms) == 0 {
		return l.access(ir.Load, memory, offset)
	}
	return l.access(ir.Gather, memory, offset, l.sum(offset.terms))
}

// access emits an instruction on the affine part of an offset.
func (l *lowering) access(code ir.Code, a ir.Access, offset affine, args ...int) int {
	a.Layout = graph.Layout{Offset: offset.base, Strides: make([]int, len(l.kernel.shape))}
	copy(a.Strides, offset.steps)
	key := graph.AppendInts([]byte{'a'}, slices.Concat([]int{int(code), int(a.Type), a.Buffer, a.Shift, a.Offset}, a.Strides, args)...)
	v, ok := l.known[string(key)]
	if !ok {
		l.body.Accesses = append(l.body.Accesses, a)
		v = l.emit(ir.Instr{Code: code, Type: a.Type, Args: args, Ref: len(l.body.Accesses) - 1})
		l.known[string(key)] = v
	}
	return v
}

// position is a place's position in row-major order.
func (l *lowering) position(at int) int {
	where := l.places.all[at]
	return l.integer(where.offset(graph.Layout{Strides: graph.RowMajor(where.shape, 1)}))
}

func (l *lowering) integer(a affine) int {
	v := l.access(ir.Index, ir.Access{Type: graph.Int64, Buffer: -1}, a)
	if len(a.terms) > 0 {
		v = l.apply(graph.OpAdd, v, l.sum(a.terms))
	}
	return v
}

func (l *lowering) sum(terms []term) int {
	total := -1
	for _, t := range terms {
		v := l.apply(graph.OpMul, l.symbol(t.symbol), l.size(t.scale))
		if total >= 0 {
			v = l.apply(graph.OpAdd, total, v)
		}
		total = v
	}
	return total
}

func (l *lowering) symbol(id int) int {
	v, ok := l.symbols[id]
	if ok {
		return v
	}
	if s := l.places.symbols[id]; s.node != nil {
		v = l.value(s.node, s.place)
	} else {
		if v = l.integer(s.of); s.divisor != 1 {
			v = l.apply(graph.OpFloorDiv, v, l.size(s.divisor))
		}
		if s.modulus != 0 {
			v = l.apply(graph.OpMod, v, l.size(s.modulus))
		}
	}
	l.symbols[id] = v
	return v
}

func (l *lowering) apply(op graph.Op, a, b int) int {
	return l.emit(ir.Instr{Code: ir.Apply, Op: op, Type: graph.Int64, Args: []int{a, b}})
}

func (l *lowering) size(n int) int {
	l.body.Sizes = append(l.body.Sizes, n)
	return l.emit(ir.Instr{Code: ir.Size, Type: graph.Int64, Ref: len(l.body.Sizes) - 1})
}
