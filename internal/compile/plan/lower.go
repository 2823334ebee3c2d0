package plan

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// lowering writes one kernel's code. Its recursion is as deep as the kernel is
// long, which the limits bound.
type lowering struct {
	*planner
	kernel  *kernel
	body    *Body
	values  map[use]int
	symbols map[int]int
	// known finds an instruction that is already there, so that equal
	// subexpressions are computed once even if they were built twice.
	known map[string]int
}

// lower fills in a kernel's step, with strides that belong to the kernel's shape.
func (p *planner) lower(k *kernel) {
	l := &lowering{
		planner: p, kernel: k, body: &Body{},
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
	var folds []graph.Fold
	for _, n := range k.jobs {
		l.job(n)
		if reduce, ok := n.Job.Algorithm.(graph.Reduce); ok {
			folds = append(folds, reduce.Folds...)
			k.step.Algorithm = graph.Reduce{Folds: folds}
		}
	}
}

func (l *lowering) root(n *graph.Node) int {
	if n.Count() == 0 {
		// Nothing will run, but an algorithm still needs a value of the right type.
		return l.access(Load, n.Type, l.newBuffer(n.Type, n.Shape), affine{})
	}
	return l.value(n, l.places.identity(l.kernel.shape))
}

func (l *lowering) store(a Access) {
	l.body.Stores = append(l.body.Stores, len(l.body.Accesses))
	l.body.Accesses = append(l.body.Accesses, a)
}

func (l *lowering) job(n *graph.Node) {
	step, job := &l.kernel.step, n.Job
	step.Algorithm = job.Algorithm
	for _, operand := range n.In[job.Fused:] {
		owner, layout := operand.Memory()
		step.Operands = append(step.Operands, Operand{operand.Type, operand.Shape, Access{l.buffer(owner), layout}})
	}
	for i, result := range job.Results {
		access := Access{l.jobBuffer(n, i), graph.Layout{Strides: graph.RowMajor(result.Shape, result.Type.Size())}}
		step.Results = append(step.Results, Operand{result.Type, result.Shape, access})
		if result.Aligned {
			l.store(access)
		}
	}
	step.FaultBase = l.faults(job.Faults...)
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
	if n.Stored() || s.home >= 0 && s.home != l.kernel.number {
		return l.load(n, at)
	}
	instr := Instr{Type: n.Type, Op: n.Op}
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
		instr.Code, instr.Ref = Scalar, s.scalar
	case graph.ApplyNode:
		instr.Code = Apply
	case graph.CastNode:
		instr.Code = Cast
	case graph.BitcastNode:
		instr.Code = Bitcast
	case graph.FieldNode:
		instr.Code, instr.Ref = Field, n.Index
	case graph.ResultNode:
		instr.Code, instr.Ref = Result, n.Index
	case graph.CallNode:
		instr.Code, instr.Func = Call, n.Func
		return l.emit(instr, n.Func.Faults...)
	case graph.BlockNode:
		instr.Code, instr.Func = Block, n.Func
		return l.emit(instr, n.Func.Faults...)
	case graph.CheckNode:
		instr.Code = Check
		return l.emit(instr, n.Message)
	}
	return l.emit(instr)
}

// emit adds an instruction, which can fail in the given ways, unless it is there.
func (l *lowering) emit(instr Instr, faults ...string) int {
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
	owner, layout := n.Memory()
	where := l.places.all[at]
	if reshaped, ok := layout.Reshape(n.Shape, where.shape); ok {
		layout = reshaped
	} else {
		where = l.places.resolve(at, n.Shape)
	}
	offset := where.offset(layout)
	if len(offset.terms) == 0 {
		return l.access(Load, n.Type, l.buffer(owner), offset)
	}
	return l.access(Gather, n.Type, l.buffer(owner), offset, l.sum(offset.terms))
}

// access emits an instruction on the affine part of an offset.
func (l *lowering) access(code Code, t graph.Type, buffer int, offset affine, args ...int) int {
	a := Access{buffer, graph.Layout{Offset: offset.base, Strides: make([]int, len(l.kernel.shape))}}
	copy(a.Strides, offset.steps)
	// Each access serves one type, so that an engine may count it in elements.
	for v, instr := range l.body.Code {
		if instr.Code == code && instr.Type == t && slices.Equal(instr.Args, args) {
			if b := l.body.Accesses[instr.Ref]; b.Buffer == buffer && b.Offset == a.Offset && slices.Equal(b.Strides, a.Strides) {
				return v
			}
		}
	}
	l.body.Accesses = append(l.body.Accesses, a)
	return l.emit(Instr{Code: code, Type: t, Args: args, Ref: len(l.body.Accesses) - 1})
}

// position is a place's position in row-major order.
func (l *lowering) position(at int) int {
	where := l.places.all[at]
	return l.integer(where.offset(graph.Layout{Strides: graph.RowMajor(where.shape, 1)}))
}

func (l *lowering) integer(a affine) int {
	v := l.access(Index, graph.Int64, -1, a)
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
	return l.emit(Instr{Code: Apply, Op: op, Type: graph.Int64, Args: []int{a, b}})
}

func (l *lowering) size(n int) int {
	l.body.Sizes = append(l.body.Sizes, n)
	return l.emit(Instr{Code: Size, Type: graph.Int64, Ref: len(l.body.Sizes) - 1})
}
