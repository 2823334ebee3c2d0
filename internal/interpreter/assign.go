package interpreter

import (
	"slices"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// execute makes an assignment. As in Python, the target of += or the like is evaluated once,
// and before the value.
func (in *interpreter) execute(s statement) {
	if s.operator == "" {
		in.bind(s.target, in.operand(s.value, "the value"))
		return
	}
	if name, ok := s.target.(*nameNode); ok {
		old := in.operand(name, "the target")
		in.bindings[name.name] = in.update(s, old)
		return
	}
	t := in.target(s.target)
	old := t.array.with(t.get())
	v := in.operand(s.value, "the value")
	t.set(v.with(updated(s.at, s.operator, old, v)))
}

// update is the new value of a name after += or the like. An array or a list changes in place.
func (in *interpreter) update(s statement, old operand) value {
	result := updated(s.at, s.operator, old, in.operand(s.value, "the value"))
	switch v := old.value.(type) {
	case array:
		if v.view != nil {
			old.overwrite(result.(array).Expr)
			return v
		}
	case sequence:
		if longer, ok := result.(sequence); ok && v.list {
			in.replaceList(s.at, v.identity, longer)
		}
	}
	return result
}

// replaceList makes every name that reaches a list reach another in its place.
func (in *interpreter) replaceList(at position, identity *byte, by sequence) {
	var replaced func(value) (value, bool)
	replaced = func(v value) (value, bool) {
		s, ok := v.(sequence)
		if !ok {
			return v, false
		}
		if s.identity == identity {
			return by, true
		}
		var items []value
		for i, item := range s.items {
			if item, changed := replaced(item); changed {
				if items == nil {
					items = slices.Clone(s.items)
				}
				items[i] = item
			}
		}
		if items == nil {
			return v, false
		}
		rebuilt := sequenceOf(at, s.list, items...)
		rebuilt.identity = s.identity
		return rebuilt, true
	}
	if _, circular := replaced(by); circular {
		at.failf("a list cannot hold itself")
	}
	for name, v := range in.bindings {
		in.bindings[name], _ = replaced(v)
	}
}

// updated is the value of a after a += b, or the like. An array keeps its type and shape.
func updated(at position, operator string, a, b operand) value {
	result := applyBinary(at, operator, a, b)
	old, isArray := a.value.(array)
	if !isArray || old.view == nil { // NumPy's single numbers are immutable, and are replaced
		return result
	}
	const kinds = "buifc"
	e := result.(array).Expr
	if strings.IndexByte(kinds, e.DType().Kind()) > strings.IndexByte(kinds, old.DType().Kind()) {
		at.failf("%s= gives %v, which cannot be written to %v; write x = x %[1]s y for a new type", operator, e.DType(), old.DType())
	}
	if !slices.Equal(e.Shape(), old.Shape()) {
		at.failf("%s= gives shape %s, which cannot be written to %s", operator, graph.FormatShape(e.Shape()), graph.FormatShape(old.Shape()))
	}
	return array{Expr: e.AsType(old.DType())}
}

func (in *interpreter) bind(target node, v operand) {
	switch target := target.(type) {
	case *nameNode:
		in.bindings[target.name] = v.value
	case *sequenceNode:
		items := v.items()
		if len(items) != len(target.items) {
			target.failf("there are %d names for %d values", len(target.items), len(items))
		}
		for i, item := range items {
			in.bind(target.items[i], item)
		}
	default:
		in.target(target).set(v)
	}
}

// target is array[index], or with no index, all of the array.
type target struct{ array, index operand }

func (in *interpreter) target(n node) target {
	suffixed, ok := n.(*suffixedNode)
	if ok {
		rest, last := *suffixed, suffixed.suffixes[len(suffixed.suffixes)-1]
		rest.suffixes = rest.suffixes[:len(rest.suffixes)-1]
		if last.index != nil || last.attribute == "real" || last.attribute == "imag" {
			x := in.suffixed(&rest).as("the target")
			x.destination()
			if last.index == nil {
				return target{array: x.with(attribute(last.at, x, last.attribute))}
			}
			return target{x, in.operand(last.index, "an index")}
		}
	}
	n.start().failf("only a name, several names, array[index], array.real or array.imag can be assigned to")
	return target{}
}

func (t target) get() value {
	if t.index.value == nil {
		return t.array.value
	}
	return subscript(t.array, t.index)
}

func (t target) set(v operand) {
	x, index := t.array, t.index
	if index.value == nil {
		x.fill(v)
		return
	}
	a := x.value.(array)
	if mask, ok := index.value.(array); ok && mask.DType() == nd.Bool && !v.plural() {
		if shape := a.Shape(); mask.rank() <= len(shape) && slices.Equal(mask.Shape(), shape[:mask.rank()]) {
			spread := append(mask.Shape(), slices.Repeat([]int{1}, len(shape)-mask.rank())...)
			x.overwrite(nd.Where(index.expr().Reshape(spread...), v.arrayOf(a.DType()), x.expr()))
			return
		}
	}
	index.in.device(index.position, "an assignment to an index")
	if part, _, ok := indexedView(x, index); ok {
		part.view.layout() // an index that is out of range fails here
		x.with(part).fill(v)
		return
	}
	positions := index.checked(selectionOf(a.Expr, index).from(counting(a.Size()).Reshape(a.Shape()...))).Expr
	if a.view.flat {
		put(x, positions, v, nd.CheckIndices)
		return
	}
	x.scatter(index.position, positions, v.broadcast(a.DType(), positions.Shape()))
}

// scatter writes values to positions of their shape, which count an array's elements. It computes
// the positions at once, so that an index that is out of range fails here.
func (o operand) scatter(at position, positions, values nd.Expr) {
	ctx, dev := o.in.device(at, "an assignment to an index")
	stored, err := nd.Eval(ctx, dev, positions)
	at.check(err)
	if positions = o.in.keep(stored); positions.Size() > 0 {
		o.overwrite(exprOf(graph.Scattered(nodeOf(o.expr()), nodeOf(positions), nodeOf(values))))
	}
}

// fill writes a value to all of an array.
func (o operand) fill(v operand) {
	a := o.value.(array)
	o.overwrite(v.broadcast(a.DType(), a.Shape()))
}

// broadcast returns a value for a destination. It may have more leading axes if they have length 1.
func (o operand) broadcast(dtype nd.DType, to []int) nd.Expr {
	e := o.arrayOf(dtype)
	shape := e.Shape()
	for len(shape) > len(to) && shape[0] == 1 {
		shape = shape[1:]
	}
	if !graph.BroadcastsTo(shape, to) {
		o.failf("shape %s does not broadcast to the destination's %s", graph.FormatShape(e.Shape()), graph.FormatShape(to))
	}
	return o.checked(e.Reshape(shape...).BroadcastTo(to...)).Expr
}

// put writes values, over and over, to the positions that count an array's elements.
func put(x operand, positions nd.Expr, v operand, mode nd.IndexMode) {
	x.destination()
	x.in.device(x.position, "the result of put")
	values := ravel(v.arrayOf(x.value.(array).DType()))
	if values.Size() == 0 {
		return
	}
	positions = x.checked(nd.Take(counting(x.expr().Size()), ravel(positions), mode)).Expr
	x.scatter(x.position, positions, nd.Take(values, counting(positions.Size()), nd.WrapIndices))
}

func init() {
	defineValue("put(a, ind, v, mode='raise')", func(c *call) value {
		put(c.arg("a"), indicesOf(c.arg("ind")), c.arg("v"), choice(c.arg("mode"), indexModes))
		return none{}
	})
}
