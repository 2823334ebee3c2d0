package nd

import "github.com/clove/clove/internal/graph"

// Array is contiguous, row-major memory on a device.
type Array struct {
	node graph.Node
}

// Expr returns the expression that reads the array.
func (a *Array) Expr() Expr {
	if a == nil {
		return Expr{}
	}
	return Expr{node: &a.node}
}
