// Package kernel makes parallel algorithms from snippets of OpenCL C, as PyOpenCL's
// ElementwiseKernel, ReductionKernel, GenericScanKernel and algorithm module do. The snippets
// say what happens to one element; Clove supplies the kernels around them, in the shape that
// suits the device.
//
//	axpy, err := kernel.NewElementwise(queue, kernel.Spec{
//		Name: "axpy",
//		Args: "float a, const float *x, float *y",
//	}, "y[i] += a * x[i]")
//	err = axpy.Run(2, x, y)
//
// # Arguments
//
// A pointer takes any [cl.Memory]: a buffer, an array of package nd, or a contiguous slice of
// either. Other parameters take what [cl.Kernel.Launch] does, and all are checked against
// [Spec.Args]. An array's device gives its queue with Queue.
//
// Snippets see the arguments by name, and the index i, a long. It runs over the first array,
// unless a [Span] follows the arguments. Every array that a snippet reads or writes as x[i]
// must cover the span; write (x)[i] where a condition makes a shorter one safe.
//
// # Errors, goroutines and memory
//
// A compiler's message names the snippet, as in axpy/operation:1:9, and shows its line. A kernel
// is safe for concurrent use. It keeps its working memory from one run to the next, until Close.
package kernel
