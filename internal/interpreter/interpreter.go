// Package interpreter parses formulas and builds their expressions. Package formula has its public
// face and describes the language. The command also uses it directly, to stream.
package interpreter

import (
	"context"
	"errors"

	"github.com/clove/clove/nd"
)

// ErrNeedsEval is the cause of [Expr]'s refusal of a form that depends on the data.
var ErrNeedsEval = errors.New("depends on the data, so it needs formula.Eval")

// Expr returns the expression of a formula, and runs nothing.
func Expr(text string, vars map[string]any) (nd.Expr, *Error) {
	in := interpreter{vars: vars}
	results, err := in.results(text, false)
	if err != nil {
		return nd.Expr{}, err
	}
	return results[0].Expr(), nil
}

// Run computes the forms that depend on the data, and returns what the formula ends in: one array,
// or if several are allowed, each of a tuple's. The values last until release is called.
func Run(ctx context.Context, dev *nd.Device, text string, vars map[string]any, several bool) (_ []nd.Value, release func(), _ *Error) {
	in := interpreter{vars: vars, runs: true, ctx: ctx, dev: dev}
	results, err := in.results(text, several)
	if err != nil {
		in.close()
		return nil, nil, err
	}
	return results, in.close, nil
}
