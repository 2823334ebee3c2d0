package formula

import (
	"slices"
	"strings"

	"github.com/clove/clove/internal/graph"
	"github.com/clove/clove/nd"
)

// execute makes an assignment.
func (in *interpreter) execute(s statement, v operand) {
	if s.operator != "" {
		v.value = inPlace(s.at, s.operator, in.operand(s.target, "the target"), v)
	}
	in.bind(s.target, v)
}

// inPlace is the new value of a after a += b, or the like. An array keeps its type and shape.
func inPlace(at position, operator string, a, b operand) value {
	result := applyBinary(at, operator, a, b)
	old, isArray := a.value.(array)
	if !isArray || old.rank() == 0 { // NumPy's single numbers are immutable, and are replaced
		return result
	}
	const kinds = "buifc"
	updated := result.(array)
	if strings.IndexByte(kinds, updated.DType().Kind()) > strings.IndexByte(kinds, old.DType().Kind()) {
		at.failf("%s= gives %v, which cannot be written to %v; write x = x %[1]s y for a new type", operator, updated.DType(), old.DType())
	}
	if !slices.Equal(updated.Shape(), old.Shape()) {
		at.failf("%s= gives shape %s, which cannot be written to %s", operator, graph.FormatShape(updated.Shape()), graph.FormatShape(old.Shape()))
	}
	return array{updated.AsType(old.DType())}
}

func (in *interpreter) bind(target node, v operand) {
	switch target := target.(type) {
	case *nameNode:
		in.bindings[target.name] = v.value
		return
	case *sequenceNode:
		items := v.items()
		if len(items) != len(target.items) {
			target.failf("there are %d names for %d values", len(target.items), len(items))
		}
		for i, item := range items {
			in.bind(target.items[i], item)
		}
		return
	case *suffixedNode:
		if name, ok := target.operand.(*nameNode); ok && len(target.suffixes) == 1 && target.suffixes[0].index != nil {
			x := in.operand(name, "the target")
			if x.value.kind() != "array" {
				x.refuse("an array")
			}
			in.bindings[name.name] = target.checked(replaced(x.expr(), in.operand(target.suffixes[0].index, "an index"), v))
			return
		}
	}
	target.start().failf("only a name, several names or name[index] can be assigned to")
}

// replaced is what x would be after x[index] = v.
func replaced(x nd.Expr, index, v operand) nd.Expr {
	if mask, ok := index.value.(array); ok && mask.DType() == nd.Bool && !v.plural() {
		if shape := x.Shape(); mask.rank() <= len(shape) && slices.Equal(mask.Shape(), shape[:mask.rank()]) {
			spread := append(mask.Shape(), slices.Repeat([]int{1}, len(shape)-mask.rank())...)
			return nd.Where(mask.Reshape(spread...), v.arrayOf(x.DType()), x)
		}
	}
	s := selectionOf(x, index)
	ctx, dev := index.in.device(index.position, "an assignment to an index")
	copied, err := nd.Eval(ctx, dev, x)
	index.check(err)
	x = index.in.keep(copied)
	if s.basic() {
		view := index.checked(s.from(x)).Expr
		v.check(nd.Assign(ctx, view, v.arrayOf(view.DType())))
	} else {
		positions := index.checked(s.from(counting(x.Size()).Reshape(x.Shape()...))).Expr
		index.check(nd.Put(ctx, x, positions, v.arrayOf(x.DType())))
	}
	return x
}

func init() {
	defineValue("put(a, ind, v, mode='raise')", func(c *call) value {
		var name *nameNode
		if len(c.written) > 0 && c.written[0].keyword == "" {
			name, _ = c.written[0].value.(*nameNode)
		}
		if name == nil || c.arg("a").value.kind() != "array" {
			c.arg("a").failf("put changes its first argument, which must be the name of an array")
		}
		ctx, dev := c.device()
		x, indices := c.kept(nd.Eval(ctx, dev, c.first())), ravel(indicesOf(c.arg("ind")))
		if values := ravel(c.arg("v").arrayOf(x.DType())); values.Size() > 0 {
			cycled := nd.Take(values, counting(indices.Size()), nd.WrapIndices)
			c.check(nd.Put(ctx, x, indices, cycled, choice(c.arg("mode"), indexModes)))
		}
		c.in.bindings[name.name] = array{x}
		return none{}
	})
}
