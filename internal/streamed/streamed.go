// Package streamed gives the command the part of package formula that is not exported: formulas
// over streamed arrays, with the forms that need a number first, and with errors that point at
// what cannot be streamed.
package streamed

import (
	"context"

	"github.com/clove/clove/nd"
)

// Formula builds a formula whose variables may come from package stream, and calls use with a
// value for each array that it ends in. The values last until use returns. A single number that
// is needed on the way, such as an end of a histogram's range, comes from evaluate.
//
// Package formula sets it as it starts.
var Formula func(ctx context.Context, dev *nd.Device, text string, vars map[string]any, evaluate Evaluator, use func([]nd.Value) error) error

// Evaluator computes a value that may read streamed arrays into a new array.
type Evaluator func(nd.Value) (*nd.Array, error)
