// Package kmath has the functions that kernels written in Go need and the
// standard library lacks.
//
// Package math works in float64, which is slow on most GPUs and missing on some.
// The functions here are generic, and "clove gen" turns each into the OpenCL C
// function of its argument's own precision, so float32 code stays float32:
//
//	//clove:func
//	func gaussian(x, sigma float32) float32 {
//		return kmath.Exp(-x*x/(2*sigma*sigma)) / (sigma * kmath.Sqrt[float32](2*math.Pi))
//	}
//
// Called from Go, each is the function of the same name in package math, rounded
// to the argument's type, except that [Exp], [Sinh], [Cosh] and [Log] are also right
// at the ends of their ranges. A device's result may differ in the last few bits.
//
// [AtomicAdd], [AtomicMin] and [AtomicMax] let the calls of an index function,
// which run at the same time, update one integer.
package kmath
