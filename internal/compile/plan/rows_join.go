package plan

import (
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
)

// rowJoin writes the code of several kernels as one body over one table. What two of them compute is
// there once, and what one stores the later ones take without a load.
type rowJoin struct {
	*ir.Body
	known  map[string]int
	stores []rowStore
	passes []RowPass
	facts  []rowFact
	totals int
}

type rowStore struct {
	ir.Access
	value  int
	perRow bool
}

// rowFact is what is known of one instruction.
type rowFact struct {
	// pass is the first that can compute it.
	pass int
	// varies says that it differs along a row, and dear that it is better kept than computed again.
	varies, dear bool
}

// newRowJoin begins a body whose axes suit all the kernels. It returns nil unless they can all be passes
// over one table, or have one element for each of its rows.
func newRowJoin(kernels []*kernel, l RowLimits) *rowJoin {
	first := slices.IndexFunc(kernels, func(k *kernel) bool { return k.step.Algorithm != nil })
	if first < 0 || slices.ContainsFunc(kernels, func(k *kernel) bool { return !l.takes(&k.step) }) {
		return nil
	}
	rows, columns := kernels[first].step.Body.Rows(), kernels[first].step.Body.Columns()
	if columns < 2 || columns > l.ShortColumns && (columns > l.LongColumns || rows < l.ManyRows) {
		return nil
	}
	// An axis ends wherever one does in some kernel.
	cuts := []int{1, columns}
	for _, k := range kernels {
		b, cut := k.step.Body, 1
		if k.step.Algorithm == nil && graph.Count(b.Shape) == rows {
			cut = columns
		}
		for _, n := range slices.Backward(b.Shape) {
			cut *= n
			cuts = append(cuts, cut)
		}
		if cut != rows*columns || k.step.Algorithm != nil && b.Columns() != columns {
			return nil
		}
	}
	cuts = distinct(cuts)
	b := &ir.Body{}
	if rows == 1 {
		b.Shape = []int{1}
	}
	for i := len(cuts) - 1; i > 0; i-- {
		if cuts[i]%cuts[i-1] != 0 {
			return nil
		}
		if cuts[i] == columns {
			b.Split = len(b.Shape)
		}
		b.Shape = append(b.Shape, cuts[i]/cuts[i-1])
	}
	return &rowJoin{Body: b, known: map[string]int{}}
}

// takes reports whether a step can be a pass along its rows.
func (l RowLimits) takes(s *Step) bool {
	if s.Fallback != "" || s.Body == nil || s.Body.Crossed || graph.Count(s.Body.Shape) == 0 {
		return false
	}
	if s.Algorithm == nil {
		return true
	}
	passer, ok := s.Algorithm.(graph.Passer)
	if !ok || s.Body.RunsDown() {
		return false
	}
	pass := passer.AsPass()
	if pass.Running {
		result := s.Body.Accesses[s.Body.Stores[0]]
		return l.Scans && result.Strides[len(result.Strides)-1] == result.Type.Size()
	}
	return len(pass.Folds) > 0 && len(s.Body.Stores) == 0
}

// add appends a stage, and reports whether each row needs only what the earlier ones found for it.
func (j *rowJoin) add(s *Stage) bool {
	values := j.append(s.Body, nil)
	if values == nil || s.Algorithm == nil {
		return values != nil && j.store(s.Body, values)
	}
	pass := s.Algorithm.(graph.Passer).AsPass()
	var totals []int
	for _, f := range pass.Folds {
		totals, values = append(totals, j.fold(f, pass.Running, values[:f.Inputs()])), values[f.Inputs():]
	}
	if !pass.Running {
		finish := s.Finish()
		return j.store(finish, j.append(finish, totals))
	}
	if f := pass.Finish; f != nil {
		call := j.emit(ir.Instr{Code: ir.Call, Func: f, Args: []int{totals[0]}}, []int{0})
		totals[0] = j.emit(ir.Instr{Code: ir.Result, Type: f.Results[0].Type, Args: []int{call}}, []int{0})
	}
	if t := s.Results[0].Type; t != j.Code[totals[0]].Type {
		totals[0] = j.emit(ir.Instr{Code: ir.Cast, Type: t, Args: []int{totals[0]}}, []int{0})
	}
	return j.store(s.Body, totals)
}

// fitted returns an access of another body, which has a point for each element or for each row, as one of this.
func (j *rowJoin) fitted(b *ir.Body, access int) ir.Access {
	a, shape := b.Accesses[access], j.Shape
	if graph.Count(b.Shape) == j.Rows() {
		shape = slices.Concat(shape[:j.Split], slices.Repeat([]int{1}, len(shape)-j.Split))
	}
	a.Layout, _ = a.Reshape(b.Shape, shape) // which only splits axes
	return a
}

func accessKey(a ir.Access) []int {
	return append([]int{int(a.Type), a.Buffer, a.Shift, a.Offset}, a.Strides...)
}

// append adds the code of a body with the given inputs, and returns its values. It returns nil if the
// body loads what another point has stored.
func (j *rowJoin) append(b *ir.Body, inputs []int) []int {
	numbers := make([]int, len(b.Code))
	for v, instr := range b.Code {
		switch instr.Args = Pick(numbers, instr.Args); {
		case instr.Code == ir.Input:
			numbers[v] = inputs[instr.Ref]
		case instr.HasAccess():
			a := j.fitted(b, instr.Ref)
			if i := slices.IndexFunc(j.stores, func(s rowStore) bool { return s.Buffer == a.Buffer }); i >= 0 {
				if instr.Code != ir.Load || len(instr.Args) > 0 || !slices.Equal(accessKey(a), accessKey(j.stores[i].Access)) {
					return nil
				}
				numbers[v] = j.stores[i].value
				continue
			}
			instr.Ref, j.Accesses = len(j.Accesses), append(j.Accesses, a)
			if numbers[v] = j.emit(instr, accessKey(a)); j.Code[numbers[v]].Ref != instr.Ref {
				j.Accesses = j.Accesses[:instr.Ref]
			}
		case instr.Code == ir.Size:
			size := b.Sizes[instr.Ref]
			if instr.Ref = slices.Index(j.Sizes, size); instr.Ref < 0 {
				instr.Ref, j.Sizes = len(j.Sizes), append(j.Sizes, size)
			}
			fallthrough
		default:
			numbers[v] = j.emit(instr, []int{instr.Ref * graph.Bit(instr.Code != ir.Check && instr.Func == nil)})
		}
	}
	return Pick(numbers, b.Values)
}

// emit adds an instruction unless it is there. What its Ref stands for is given apart.
func (j *rowJoin) emit(instr ir.Instr, ref []int) int {
	key := graph.AppendInts(nil, int(instr.Code), int(instr.Op), int(instr.Type), int(instr.Func.ID()))
	key = graph.AppendText(graph.AppendInts(graph.AppendInts(key, ref...), instr.Args...), instr.Memory)
	if v, ok := j.known[string(key)]; ok {
		return v
	}
	fact := rowFact{dear: instr.Func != nil || instr.Code == ir.Gather || instr.Code == ir.Apply && instr.Op.Cost() >= costly}
	if instr.HasAccess() {
		moves := func(strides []int) bool { return slices.ContainsFunc(strides, func(s int) bool { return s != 0 }) }
		strides := j.Accesses[instr.Ref].Strides
		fact.varies = moves(strides[j.Split:])
		// What all rows load stays in the cache.
		fact.dear = fact.dear || instr.Reads() && (j.Rows() == 1 || moves(strides[:j.Split]))
	}
	for _, arg := range instr.Args {
		from := j.facts[arg]
		fact = rowFact{max(fact.pass, from.pass), fact.varies || from.varies, fact.dear || from.varies && from.dear}
	}
	j.known[string(key)], j.Code, j.facts = len(j.Code), append(j.Code, instr), append(j.facts, fact)
	return len(j.Code) - 1
}

// fold gives a fold to the first pass that can take it, and returns its total.
func (j *rowJoin) fold(f graph.Fold, running bool, terms []int) int {
	at := 0
	for _, v := range terms {
		at = max(at, j.facts[v].pass)
	}
	for at < len(j.passes) && j.passes[at].Running != running {
		at++
	}
	if at == len(j.passes) {
		j.passes = append(j.passes, RowPass{Pass: graph.Pass{Running: running}})
	}
	total, pass := len(j.Code), &j.passes[at]
	pass.Folds, pass.Terms, pass.Totals = append(pass.Folds, f), append(pass.Terms, terms...), append(pass.Totals, total)
	j.Code = append(j.Code, ir.Instr{Code: ir.Input, Type: f.Result(), Ref: j.totals})
	j.facts, j.totals = append(j.facts, rowFact{pass: at + 1, varies: running, dear: true}), j.totals+1
	return total
}

// store records the stores of a body, and reports whether each is the only one to its buffer.
func (j *rowJoin) store(b *ir.Body, values []int) bool {
	for i, store := range b.Stores {
		a := j.fitted(b, store)
		if slices.ContainsFunc(j.stores, func(s rowStore) bool { return s.Buffer == a.Buffer }) {
			return false
		}
		j.stores = append(j.stores, rowStore{a, values[i], graph.Count(b.Shape) == j.Rows()})
	}
	return true
}
