// Package bridge lets formulas reach what nd does not export.
package bridge

import "github.com/clove/clove/internal/compile/graph"

// Set by package nd. They are its functions of the same names, for ends that are scalars of any
// real type, since NumPy computes in the type of the ends.
var (
	// Arange counts from start to stop.
	Arange func(t graph.Type, start, stop, step *graph.Node) (*graph.Node, error)
	// Linspace spaces n numbers evenly.
	Linspace func(t graph.Type, start, stop *graph.Node, n int, endpoint bool) (*graph.Node, error)
	// Histogram also returns the edges. The weights may be nil.
	Histogram func(x, weights *graph.Node, bins int, low, high *graph.Node) (counts, edges *graph.Node, err error)
)
