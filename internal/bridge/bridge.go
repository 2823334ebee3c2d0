// Package bridge lets the public packages reach what nd and npy do not export. Those two
// set its variables as they start. Their types appear here as any, since they import it.
package bridge

import (
	"errors"
	"io"

	"github.com/clove/clove/internal/compile/graph"
)

// Set by package nd.
var (
	// Node returns the node of an nd.Expr that carries no mistake.
	Node func(expr any) *graph.Node
	// Expr returns the nd.Expr of a node.
	Expr func(n *graph.Node) any
	// Type returns the type that an nd.DType stands for.
	Type func(dtype any) graph.Type
	// ShareBuffer reports whether two nodes are different arrays that have a byte in common.
	ShareBuffer func(a, b *graph.Node) bool
	// Engine returns the engine of an *nd.Device that was opened.
	Engine func(dev any) any
)

// Set by package npy.
var (
	// File returns a node that stands for the array of an *npy.Reader.
	File func(reader any) (*graph.Node, error)
	// NewFile begins a .npy file of the type and shape of a node. Its result appends the
	// memory of whole elements, which it may change.
	NewFile func(w io.Writer, n *graph.Node, fortran bool) (func(elements []byte) error, error)
)

// ErrStreamed is nd's refusal of an array that is not on a device.
var ErrStreamed = errors.New("the array is a streamed file or slice, which only package stream can read")
