// Package loops holds the host engine's element-wise operations and casts, as
// loops over contiguous blocks.
//
// Most have a twin in package vector, which takes their place where the processor allows.
//
// A cheap operation is written out inside its generic loop, because a call for
// each element would cost several times the operation. A costly one is a
// function of float64 or complex128 that a shared loop calls; single precision
// goes through it too, and so is almost always correctly rounded.
//
// Go's math package strays beyond 4 ULP in places, and math/cmplx overflows in
// intermediate values. The functions here replace those that do.
package loops
