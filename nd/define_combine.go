package nd

import (
	"fmt"
	"reflect"

	"github.com/clove/clove/internal/compile/graph"
)

// Combiner is an operator of your own for [Reduce] and [Scan]. [Combine] makes it.
type Combiner struct {
	form *form
	fold graph.Fold
	err  error
}

// Combine returns the operator that combines two values of type T with the element
// function f. The function must be associative, and combining a value with the
// identity, on either side, must leave it unchanged.
func Combine[T any](f *Func, identity T) Combiner {
	forms, err := f.load()
	if err != nil {
		return Combiner{err: locate(err)}
	}
	t, err := graph.TypeOf(reflect.TypeFor[T]())
	if err != nil {
		return Combiner{err: locate(err)}
	}
	for _, form := range forms {
		fn := form.fn
		if form.kind() == elementFunction && len(fn.Params) == 2 && len(fn.Results) == 1 &&
			fn.Params[0].Type == t && fn.Params[1].Type == t && fn.Results[0].Type == t {
			return Combiner{form: form, fold: graph.Fold{Type: t, Func: fn, Identity: string(memoryOf(&identity))}}
		}
	}
	return Combiner{err: locate(fmt.Errorf("function %s does not combine two values of the identity's type, %v, into a third", f.name, t))}
}

// operand returns x as the type that the operator combines.
func (c Combiner) operand(x Value) Expr {
	e := exprOf(x)
	switch bad, ok := firstBad(e); {
	case ok:
		return bad
	case c.err != nil:
		return carrying(c.err)
	case c.form == nil:
		return failf("the Combiner was not made by Combine")
	}
	node, err := c.form.params[0].accept(e.node())
	if err != nil {
		return failf("function %s: %w", c.fold.Func.Name, err)
	}
	return exprFrom(node)
}

// Reduce combines elements with an operator, which must be commutative as well as
// associative. No elements give the identity.
func Reduce(x Value, op Combiner, options ...ReduceOption) Expr {
	r := newReduction(op.operand(x), options)
	if r.x.node() == nil {
		return r.x
	}
	if shape := r.shape(r.x.node().Shape); r.count() == 0 || r.x.Size() == 0 {
		return constantOf(op.fold.Type, []byte(op.fold.Identity)).BroadcastTo(shape...)
	}
	return r.run(op.fold, r.x)
}
