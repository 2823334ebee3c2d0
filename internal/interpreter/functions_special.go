package interpreter

import (
	"github.com/clove/clove/nd"
	"github.com/clove/clove/special"
)

// SciPy's special functions.
func init() {
	for name, f := range map[string]func(nd.Expr) nd.Expr{
		"j0": special.J0[nd.Expr], "j1": special.J1[nd.Expr], "y0": special.Y0[nd.Expr], "y1": special.Y1[nd.Expr],
	} {
		define(name+"(x)", func(c *call) nd.Expr { return f(elementwise(true, c.arguments...)[0]) })
	}
	ordered("jv jn(v, z)", special.Jv, special.Jv)
	ordered("yn(n, x)", special.Yn, special.Yn)
	ordered("hankel1(v, z)", special.Hankel1, special.Hankel1)
	ordered("hankel2(v, z)", special.Hankel2, special.Hankel2)
	defineValue("airy(z)", func(c *call) value {
		ai, aip, bi, bip := special.Airy(elementwise(true, c.arguments...)[0])
		return tupleOfArrays(c.position, ai, aip, bi, bip)
	})
}

// ordered defines a function of an order and an argument. An order that is a Go int
// can give a smaller kernel.
func ordered(signature string, ofInt func(int, nd.Expr) nd.Expr, ofAny func(order, argument nd.Expr) nd.Expr) {
	define(signature, func(c *call) nd.Expr {
		x := elementwise(true, c.arguments...)
		if n, ok := c.arguments[0].value.(integer); ok && n.IsInt64() {
			return ofInt(int(n.Int64()), x[1])
		}
		return ofAny(x[0], x[1])
	})
}
