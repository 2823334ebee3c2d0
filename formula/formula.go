package formula

import (
	"context"
	"errors"

	"github.com/clove/clove/nd"
)

// maxNesting is how deep brackets, signs and powers may nest. A long chain such as
// a + b + c + … is not nesting, and has no limit.
const maxNesting = 200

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
var ErrNeedsEval = errors.New("depends on the data, so it needs formula.Eval")

// Expr returns the expression that a formula describes. Nothing runs. A mistake is
// carried by the expression, as an [*Error].
func Expr(text string, vars Vars) nd.Expr {
	in := interpreter{vars: vars}
	results, err := in.results(text, false)
	if err != nil {
		return nd.Invalid(err)
	}
	return results[0].Expr()
}

// Eval computes a formula into a new array. Unlike [Expr], it takes the forms whose
// length depends on the data.
func Eval(ctx context.Context, dev *nd.Device, text string, vars Vars) (*nd.Array, error) {
	in := interpreter{vars: vars, runs: true, ctx: ctx, dev: dev}
	defer in.close()
	results, err := in.results(text, false)
	if err != nil {
		return nil, err
	}
	return nd.Eval(ctx, dev, results[0])
}

// EvalAll is [Eval] for a formula that may end in a tuple of arrays, such as
// "min(x), max(x)" or "unique(x, return_counts=True)". It returns an array for each.
func EvalAll(ctx context.Context, dev *nd.Device, text string, vars Vars) ([]*nd.Array, error) {
	in := interpreter{vars: vars, runs: true, ctx: ctx, dev: dev}
	defer in.close()
	results, err := in.results(text, true)
	if err != nil {
		return nil, err
	}
	return nd.EvalAll(ctx, dev, results...)
}

// Explain is [nd.Explain] for the last evaluation that [EvalAll] would make. The forms
// that depend on the data come before that one, and Explain runs them.
func Explain(ctx context.Context, dev *nd.Device, text string, vars Vars) (string, error) {
	in := interpreter{vars: vars, runs: true, ctx: ctx, dev: dev}
	defer in.close()
	results, err := in.results(text, true)
	if err != nil {
		return "", err
	}
	return nd.Explain(dev, results...)
}
