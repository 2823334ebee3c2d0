package interpreter

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// interpreter walks one formula, and builds its expression.
type interpreter struct {
	vars     map[string]any
	bindings map[string]value
	// With tracks set, arrays have views. The memories are those of the variables' arrays.
	tracks   bool
	memories map[*graph.Node]*memory

	// With runs set, the forms that depend on the data are computed on dev.
	runs        bool
	ctx         context.Context
	dev         *nd.Device
	temporaries []*nd.Array
	// streaming is nil unless the variables may be streamed.
	streaming *streaming
}

// device returns where to compute something that depends on the data.
func (in *interpreter) device(at position, what string) (context.Context, *nd.Device) {
	if !in.runs {
		at.failf("%s %w", what, ErrNeedsEval)
	}
	return in.ctx, in.dev
}

// keep holds an array until the formula has been evaluated.
func (in *interpreter) keep(a *nd.Array) nd.Expr {
	in.temporaries = append(in.temporaries, a)
	return a.Expr()
}

func (in *interpreter) close() {
	for _, a := range in.temporaries {
		_ = a.Close() // it cannot fail
	}
}

// results returns what a formula ends in: one array, or if several are allowed, one for
// each item of a tuple that holds arrays.
func (in *interpreter) results(source string, several bool) (results []nd.Value, err *Error) {
	defer catch(source, &err)
	in.bindings = map[string]value{}
	var last operand
	statements := parsed(source)
	if in.tracks = mayWrite(source, statements); in.tracks {
		in.memories = map[*graph.Node]*memory{}
	}
	for _, s := range statements {
		if s.target != nil {
			in.execute(s)
		} else {
			last = in.operand(s.value, "the value")
		}
	}
	last = last.as("the result")
	tuple, _ := last.value.(sequence)
	holdsArrays := slices.ContainsFunc(tuple.items, func(v value) bool { return v.kind() == "array" })
	switch {
	case tuple.list || !holdsArrays:
		return []nd.Value{last.expr()}, nil
	case !several:
		last.failf("the result is a tuple of %d arrays; pick one, as with [0], or use formula.EvalAll", len(tuple.items))
	}
	return last.arrays(), nil
}

func (in *interpreter) operand(n node, role string) operand {
	return operand{position: n.start(), value: in.evaluate(n), role: role, in: in}
}

func (in *interpreter) evaluate(n node) value {
	switch n := n.(type) {
	case *literalNode:
		return n.value
	case *nameNode:
		return in.lookUp(n)
	case *sequenceNode:
		items := make([]value, len(n.items))
		for i, item := range n.items {
			items[i] = in.evaluate(item)
		}
		return sequenceOf(n.position, n.list, items...)
	case *sliceNode:
		var s slice
		for i, part := range n.parts {
			if part == nil {
				part = &literalNode{n.position, none{}}
			}
			s[i] = in.operand(part, "a part of a slice")
		}
		return s
	case *unaryNode:
		return applyUnary(n.position, n.operator, in.operand(n.operand, "the operand of "+n.operator))
	case *chainNode:
		return in.chain(n)
	case *conditionalNode:
		if in.operand(n.condition, "the condition").truth() {
			return in.evaluate(n.then)
		}
		return in.evaluate(n.otherwise)
	}
	return in.suffixed(n.(*suffixedNode)).value
}

func (in *interpreter) lookUp(n *nameNode) value {
	if v, ok := in.bindings[n.name]; ok {
		return v
	}
	if v, ok := in.vars[n.name]; ok {
		found := valueOf(n.position, n.name, v)
		if a, ok := found.(array); ok && in.tracks {
			found = in.variable(a)
			in.bindings[n.name] = found
		}
		return found
	}
	v := global(n.name)
	if v == nil {
		own := slices.Sorted(maps.Keys(in.bindings))
		own = append(own, slices.DeleteFunc(slices.Sorted(maps.Keys(in.vars)), func(name string) bool { return in.bindings[name] != nil })...)
		hint := suggestion(n.name, slices.Concat(own, []string{"True", "False", "None"}, globalNames("")))
		if hint == "" && len(own) > 0 && len(own) <= 8 {
			hint = "; the variables are " + strings.Join(own, ", ")
		}
		n.failf("unknown name %s%s", quoted(n.name), hint)
	}
	return v
}

// global returns what one of NumPy's names, such as "pi" or "linalg.norm", stands for, or nil.
func global(name string) value {
	if v, ok := constants[name]; ok {
		return v
	}
	if t, ok := dtypes[name]; ok {
		return dtype{DType: t}
	}
	if f, ok := functions[name]; ok {
		return callable{function: f}
	}
	return nil
}

// globalNames lists the names that follow a prefix, the shortest first.
func globalNames(prefix string) []string {
	var names []string
	for _, name := range slices.Concat(slices.Collect(maps.Keys(constants)), slices.Collect(maps.Keys(dtypes)), slices.Collect(maps.Keys(functions))) {
		if rest, ok := strings.CutPrefix(name, prefix); ok && !strings.Contains(rest, ".") {
			names = append(names, rest)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	return names
}

func (in *interpreter) chain(n *chainNode) value {
	left := in.operand(n.first, "")
	if n.level == comparisonLevel && len(n.links) > 1 {
		return in.comparisons(left, n.links)
	}
	for _, link := range n.links {
		role := "an operand of " + link.operator
		if n.level > andLevel {
			left.value = in.note(link.at, applyBinary(link.at, link.operator, left.as(role), in.operand(link.operand, role)))
		} else if left.as(role).truth() == (n.level == andLevel) {
			left = in.operand(link.operand, role)
		}
	}
	return left.value
}

// comparisons is a < b < c, which Python allows only for single values.
func (in *interpreter) comparisons(left operand, links []link) value {
	all := left.with(boolean(true))
	for i, link := range links {
		role := "an operand of " + link.operator
		right := in.operand(link.operand, role)
		holds := left.with(applyBinary(link.at, link.operator, left.as(role), right))
		if a, ok := holds.value.(array); ok && a.Size() != 1 && i < len(links)-1 {
			links[i+1].at.failf("comparisons of arrays cannot be chained; write (a < x) & (x < b), with the brackets")
		}
		all.value, left = applyBinary(link.at, "&", all, holds), right
	}
	return all.value
}

func (in *interpreter) suffixed(n *suffixedNode) operand {
	o := in.operand(n.operand, "the operand")
	named := n.position // the name of what a call would call
	for _, s := range n.suffixes {
		switch {
		case s.attribute != "":
			o.value, named = in.note(s.at, attribute(s.at, o, s.attribute)), s.at
		case s.index != nil:
			o.value = in.note(s.at, subscript(o, in.operand(s.index, "an index")))
		default:
			o.value = in.note(named, in.call(named, o, s.arguments))
		}
	}
	return o
}
