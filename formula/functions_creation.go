package formula

import (
	"math"
	"slices"

	"github.com/clove/clove/nd"
)

// typed is the first argument as an array, of the call's dtype if one is given.
func (c *call) typed() nd.Expr {
	if t := c.arg("dtype"); t.given() {
		return c.arguments[0].arrayOf(t.dtype())
	}
	return c.first()
}

// Arrays from values.
func init() {
	define("array(object, dtype=None)", (*call).typed)
	define("asarray ascontiguousarray(a, dtype=None)", (*call).typed)
	define("copy(a)", (*call).first)
	define("astype(x, dtype)", func(c *call) nd.Expr { return c.first().AsType(c.arg("dtype").dtype()) })
	define("array.view(self, dtype)", func(c *call) nd.Expr { return c.first().View(c.arg("dtype").dtype()) })

	define("zeros empty(shape, dtype=None)", func(c *call) nd.Expr {
		return zeros(c.arg("dtype").dtypeOr(nd.Float64), c.arg("shape").ints())
	})
	define("ones(shape, dtype=None)", func(c *call) nd.Expr {
		return nd.OnesLike(zeros(c.arg("dtype").dtypeOr(nd.Float64), c.arg("shape").ints()))
	})
	define("full(shape, fill_value, dtype=None)", func(c *call) nd.Expr {
		fill := c.arg("fill_value")
		if t := c.arg("dtype"); t.given() {
			return nd.Full(fillOf(fill, t.dtype()), c.arg("shape").ints()...)
		}
		return nd.Full(fill.array(), c.arg("shape").ints()...)
	})
	define("zeros_like empty_like(a, dtype=None, *, shape=None)", func(c *call) nd.Expr { return nd.ZerosLike(c.model()) })
	define("ones_like(a, dtype=None, *, shape=None)", func(c *call) nd.Expr { return nd.OnesLike(c.model()) })
	define("full_like(a, fill_value, dtype=None, *, shape=None)", func(c *call) nd.Expr {
		model := c.model()
		return nd.FullLike(model, fillOf(c.arg("fill_value"), model.DType()))
	})
}

// fillOf converts a value to fill an array with. Only a Python int has to fit.
func fillOf(fill operand, t nd.DType) nd.Expr {
	if rankOf(fill.value) == integerRank {
		return fill.arrayOf(t)
	}
	return fill.array().AsType(t)
}

// model is an expression with the type and shape that a function such as zeros_like gives.
func (c *call) model() nd.Expr {
	model := nd.ZerosLike(c.first())
	if shape := c.arg("shape"); shape.given() {
		model = zeros(model.DType(), shape.ints())
	}
	return c.checked(model.AsType(c.arg("dtype").dtypeOr(model.DType()))).Expr
}

// Ranges and grids.
func init() {
	define("arange(start=None, stop=None, step=None, dtype=None)", arange)
	define("linspace(start, stop, num=50, endpoint=True, *, dtype=None)", func(c *call) nd.Expr {
		return nd.Linspace(c.spaceType(), c.arg("start").float(), c.arg("stop").float(), c.arg("num").int(), c.endpoint()...)
	})
	define("logspace(start, stop, num=50, endpoint=True, base=10.0, dtype=None)", func(c *call) nd.Expr {
		return nd.Logspace(c.spaceType(), c.arg("start").float(), c.arg("stop").float(), c.arg("num").int(), c.arg("base").float(), c.endpoint()...)
	})
	define("eye(N, M=None, k=0, dtype=None)", func(c *call) nd.Expr {
		rows, columns := c.arg("N"), c.arg("M")
		if !columns.given() {
			columns = rows
		}
		return nd.Eye(c.arg("dtype").dtypeOr(nd.Float64), rows.int(), columns.int(), c.arg("k").int())
	})
	define("identity(n, dtype=None)", func(c *call) nd.Expr {
		n := c.arg("n").int()
		return nd.Eye(c.arg("dtype").dtypeOr(nd.Float64), n, n, 0)
	})
	defineValue("meshgrid(*xi, indexing='xy', sparse=False)", meshgrid)
}

func arange(c *call) nd.Expr {
	start, stop, step := c.arg("start"), c.arg("stop"), c.arg("step")
	if !stop.given() {
		start, stop = start.with(integerOf(0)), start.as(stop.role)
	} else if !start.given() {
		start.value = integerOf(0)
	}
	if !step.given() {
		step.value = integerOf(1)
	}
	start.value, stop.value, step.value = start.number(), stop.number(), step.number()
	if max(rankOf(start.value), rankOf(stop.value), rankOf(step.value)) <= integerRank {
		return nd.Arange(c.arg("dtype").dtypeOr(nd.Int64), start.int(), stop.int(), step.int())
	}
	if math.IsNaN(start.float() + stop.float() + step.float()) {
		c.failf("arange cannot count with nan")
	}
	return nd.Arange(c.arg("dtype").dtypeOr(nd.Float64), start.float(), stop.float(), step.float())
}

// spaceType is the type of evenly spaced numbers: that of the ends, if it is a float's.
func (c *call) spaceType() nd.DType {
	ends := elementwise(true, c.arguments[:2]...)
	return c.arg("dtype").dtypeOr(nd.Mul(nd.Add(ends[0], ends[1]), 1.0).DType())
}

func (c *call) endpoint() []nd.SpaceOption {
	if c.arg("endpoint").truth() {
		return nil
	}
	return []nd.SpaceOption{nd.NoEndpoint}
}

func meshgrid(c *call) value {
	lines := c.arg("xi").arrays()
	swapped := choice(c.arg("indexing"), map[string]bool{"xy": true, "ij": false}) && len(lines) > 1
	grids, shape := make([]nd.Expr, len(lines)), make([]int, len(lines))
	for i, line := range lines {
		axis, own := i, slices.Repeat([]int{1}, len(lines))
		if swapped && i < 2 {
			axis = 1 - i
		}
		shape[axis] = line.Expr().Size()
		own[axis] = shape[axis]
		grids[i] = c.checked(line.Expr().Reshape(own...)).Expr
	}
	if !c.arg("sparse").truth() {
		for i, grid := range grids {
			grids[i] = grid.BroadcastTo(shape...)
		}
	}
	return tupleOfArrays(c.position, grids...)
}
