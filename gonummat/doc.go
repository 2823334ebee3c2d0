// Package gonummat moves gonum's matrices and vectors to and from arrays.
//
//	a, err := gonummat.FromMatrix(dev, m)                         // any mat.Matrix
//	gram, err := gonummat.ToDense(ctx, dev, nd.MatMul(a.T(), a))  // a *mat.Dense
//
// Both ways copy. The arrays are float64, or complex128 for a [mat.CMatrix]. A matrix has two
// axes, also if it is a [mat.Vector]; [FromVector] gives one.
//
// Gonum has one empty matrix, of no rows and no columns. Any array without elements becomes that.
package gonummat
