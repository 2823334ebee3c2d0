// Package bridge lets the public packages reach what nd and npy do not export. Those two
// set its variables as they start. Their types appear here as any, since they import it.
package bridge

import (
	"io"

	"github.com/clove/clove/internal/compile/graph"
)

// Set by package npy.
var (
	// File returns a node that stands for the array of an *npy.Reader.
	File func(reader any) (*graph.Node, error)
	// NewFile begins a .npy file of the type and shape of a node. Its result appends the
	// memory of whole elements, which it may change.
	NewFile func(w io.Writer, n *graph.Node, fortran bool) (func(elements []byte) error, error)
)
