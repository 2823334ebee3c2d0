package plan

import (
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
)

// joint writes the code of several kernels as one body over one table. What two of them compute is
// there once, and what one stores the later ones take without a load.
type joint struct {
	*ir.Body
	known  map[string]int
	stores []jointStore
	passes []RowPass
	facts  []rowFact
	totals int
}

type jointStore struct {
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

// joinOver returns an empty body over a table, whose axes suit all the bodies. It returns nil unless each has
// a point for every element, or for every row.
func joinOver(bodies []*ir.Body, rows, columns int) *joint {
	// An axis ends wherever one does in some kernel.
	cuts := []int{1, columns}
	for _, b := range bodies {
		cut := 1
		if graph.Count(b.Shape) == rows {
			cut = columns
		}
		for _, n := range slices.Backward(b.Shape) {
			cut *= n
			cuts = append(cuts, cut)
		}
		if cut != rows*columns {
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
	return &joint{Body: b, known: map[string]int{}}
}

// fitted returns an access of another body, which has a point for each element or for each row, as one of this.
func (j *joint) fitted(b *ir.Body, access int) ir.Access {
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
func (j *joint) append(b *ir.Body, inputs []int) []int {
	numbers := make([]int, len(b.Code))
	for v, instr := range b.Code {
		switch instr.Args = ir.Renumbered(instr.Args, numbers); {
		case instr.Code == ir.Input:
			numbers[v] = inputs[instr.Ref]
		case instr.HasAccess():
			a := j.fitted(b, instr.Ref)
			if i := slices.IndexFunc(j.stores, func(s jointStore) bool { return s.Buffer == a.Buffer }); i >= 0 {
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
	return ir.Renumbered(b.Values, numbers)
}

// emit adds an instruction unless it is there. What its Ref stands for is given apart.
func (j *joint) emit(instr ir.Instr, ref []int) int {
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

// store records the stores of a body, and reports whether each is the only one to its buffer.
func (j *joint) store(b *ir.Body, values []int) bool {
	for i, store := range b.Stores {
		a := j.fitted(b, store)
		if slices.ContainsFunc(j.stores, func(s jointStore) bool { return s.Buffer == a.Buffer }) {
			return false
		}
		j.stores = append(j.stores, jointStore{a, values[i], graph.Count(b.Shape) == j.Rows()})
	}
	return true
}

// overwrites reports whether the code loads from the buffer of a store, and whether it does so only at the point that stores.
func (j *joint) overwrites(s jointStore) (loaded, inStep bool) {
	for _, instr := range j.Code {
		if instr.Reads() && j.Accesses[instr.Ref].Buffer == s.Buffer {
			if loaded = true; s.perRow || instr.Code != ir.Load || !slices.Equal(accessKey(s.Access), accessKey(j.Accesses[instr.Ref])) {
				return true, false
			}
		}
	}
	return loaded, true
}

// commit makes a store one of the body's.
func (j *joint) commit(s jointStore) {
	j.Values, j.Stores, j.Accesses = append(j.Values, s.value), append(j.Stores, len(j.Accesses)), append(j.Accesses, s.Access)
}
