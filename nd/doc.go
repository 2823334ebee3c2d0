// Package nd computes with NumPy-style arrays on a GPU, on an OpenCL driver for the CPU,
// or in plain Go where there is no driver.
//
// # Arrays and expressions
//
// An [*Array] owns memory on a [Device]. An [Expr] is a formula over arrays, and owns
// none. Functions such as [Add] and [Sum] only build expressions. Work starts with [Eval],
// [Assign], [Get], [Read] or [Scalar], which fuse the whole formula into as few kernels as
// they can:
//
//	dev, err := nd.Open("")
//	x, err := nd.From(dev, xs)
//	y, err := nd.From(dev, ys)
//	z, err := nd.Eval(ctx, dev, nd.Add(nd.Mul(2, x), nd.Mul(3, y)))         // one kernel
//	d, err := nd.Scalar[float32](ctx, dev, nd.Sum(nd.Square(nd.Sub(x, y)))) // one pass
//
// An expression reads its arrays each time it is evaluated, like a prepared statement.
// Scalars, lengths and offsets are arguments of the kernels, so a loop that changes them
// builds nothing new. [Explain] shows the steps, and [Device.Stats] counts them.
//
// # Values
//
// Types, promotion, broadcasting and results are NumPy 2's. Go's int, float64, complex128
// and bool scalars are weak, as Python's are. One expression, layout and device give the
// same bits every time.
//
// # Errors
//
// Shapes and types are checked as an expression is built. An error travels with the
// expression, with the caller's file and line, until an evaluation returns it, so there is
// one error to check for a whole formula. See [Error].
//
// # Writing
//
// A destination is an array, or a view of one that is not a broadcast. All sources are read
// before anything is written, whatever overlaps, and an evaluation that fails on data
// writes nothing. [Func.Run] is the one exception.
//
// # Loops
//
// [Compile] makes a [Program] of statements such as [Set], [For] and [While]. It is planned and
// built once, fuses across its statements, and can be run any number of times.
//
// # Time and goroutines
//
// A device has one queue, and is safe for concurrent use. Eval and Assign return once the
// work is queued; Get, Read, Scalar and [Device.Wait] wait for it. A context ends the
// host engine's work and any wait for a driver, but not what a driver has queued; see [Assign].
// A caller's slice is never touched after a call has returned. After a driver fails, every
// later call on that device returns the failure.
package nd
