package formula

import "github.com/clove/clove/nd"

// flatNonzero returns the positions, in row-major order, of the elements that are not zero.
func flatNonzero(o operand) nd.Expr {
	ctx, dev := o.in.device(o.position, o.role)
	mask, err := nd.Get[bool](ctx, dev, o.array().AsType(nd.Bool))
	o.check(err)
	var positions []int64
	for i, set := range mask {
		if set {
			positions = append(positions, int64(i))
		}
	}
	a, err := nd.From(dev, positions)
	o.check(err)
	return o.in.keep(a)
}

// nonzero returns, for each axis, the coordinates of the elements that are not zero.
func nonzero(o operand) []nd.Value {
	shape := o.array().Shape()
	if len(shape) == 0 {
		o.failf("a single number has no axes to give positions on")
	}
	rest, coordinates := flatNonzero(o), make([]nd.Value, len(shape))
	for axis := len(shape) - 1; axis > 0; axis-- {
		rest, coordinates[axis] = nd.DivMod(rest, max(shape[axis], 1))
	}
	coordinates[0] = rest
	return coordinates
}

// masked is x[mask], for a mask of its leading axes.
func masked(x nd.Expr, mask operand) nd.Expr {
	m := mask.expr()
	rows := x.Reshape(append([]int{m.Size()}, x.Shape()[len(m.Shape()):]...)...)
	return nd.Take(rows, flatNonzero(mask), nd.Axis(0), nd.ClipIndices)
}

func repeatEach(c *call, _ nd.Expr, _ int) nd.Expr {
	c.arg("repeats").refuse("an integer")
	return nd.Expr{}
}
