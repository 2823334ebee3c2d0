package formula

import (
	"context"

	"github.com/clove/clove/internal/interpreter"
	"github.com/clove/clove/nd"
)

// Vars gives a formula's names their values, which hide NumPy's names. A value is one of:
//
//   - an [*nd.Array] or an [nd.Expr]. Variables that are one array, or views of it, share
//     their elements within the formula;
//   - an int, float64, complex128 or bool, which is weak, as Python's numbers are;
//   - any other [nd.Operand], such as a float32, which keeps its type;
//   - a []int, which is a tuple, for a shape or axes;
//   - an [nd.DType];
//   - under the name "rng", the [*random.Generator] from which uniform, normal and the
//     like draw. Without one, they differ in each run.
//
// [*random.Generator]: https://pkg.go.dev/github.com/clove/clove/random#Generator
type Vars map[string]any

// ErrNeedsEval is the cause of [Expr]'s refusal of a form that must run before the rest
// of the formula can be built, such as x[x > 0].
var ErrNeedsEval = interpreter.ErrNeedsEval

// Expr returns the expression that a formula describes. Nothing runs. An error is
// carried by the expression, as an [*Error].
func Expr(text string, vars Vars) nd.Expr {
	e, err := interpreter.Expr(text, vars)
	if err != nil {
		return nd.Invalid((*Error)(err))
	}
	return e
}

// Eval computes a formula into a new array. Unlike [Expr], it takes the forms whose
// length depends on the data.
func Eval(ctx context.Context, dev *nd.Device, text string, vars Vars) (*nd.Array, error) {
	results, release, err := interpreter.Run(ctx, dev, text, vars, false)
	if err != nil {
		return nil, (*Error)(err)
	}
	defer release()
	return nd.Eval(ctx, dev, results[0])
}

// EvalAll is [Eval] for a formula that may end in a tuple of arrays, such as
// "min(x), max(x)" or "unique(x, return_counts=True)". It returns an array for each.
func EvalAll(ctx context.Context, dev *nd.Device, text string, vars Vars) ([]*nd.Array, error) {
	results, release, err := interpreter.Run(ctx, dev, text, vars, true)
	if err != nil {
		return nil, (*Error)(err)
	}
	defer release()
	return nd.EvalAll(ctx, dev, results...)
}

// Explain is [nd.Explain] for the last evaluation that [EvalAll] would make. The forms
// that depend on the data come before that one, and Explain runs them.
func Explain(ctx context.Context, dev *nd.Device, text string, vars Vars) (string, error) {
	results, release, err := interpreter.Run(ctx, dev, text, vars, true)
	if err != nil {
		return "", (*Error)(err)
	}
	defer release()
	return nd.Explain(dev, results...)
}

// Error is an error at one place in a formula.
type Error struct {
	Formula string
	// Line and Column count from 1. A column is a character, not a byte.
	Line, Column int
	Err          error // the cause
}

// Error returns the place and the cause, and below them the text around that place.
func (e *Error) Error() string { return (*interpreter.Error)(e).Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }
