package formula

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
	ordered("jv jn(v, z)", special.Jv)
	ordered("yn(n, x)", special.Yn)
	ordered("hankel1(v, z)", special.Hankel1)
	ordered("hankel2(v, z)", special.Hankel2)
	defineValue("airy(z)", func(c *call) value {
		ai, aip, bi, bip := special.Airy(elementwise(true, c.arguments...)[0])
		return tupleOfArrays(c.position, ai, aip, bi, bip)
	})
}

// ordered defines a function of an order and an argument.
func ordered(signature string, f func(order, argument nd.Expr) nd.Expr) {
	define(signature, func(c *call) nd.Expr {
		x := elementwise(true, c.arguments...)
		return f(x[0], x[1])
	})
}
