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
// # Subscripts
//
// Every subscript of an argument is checked, in macros and the preamble's functions too. Before a run,
// the host checks those that are arithmetic on i, such as x[2*i + 1]. If any is left, such as
// x[at[i]], the device checks it and the run waits. One that is out of range touches no memory, and
// the error names the array, the index and the length.
//
// An index does not see what others write: x[i] = x[i + 1] reads a copy from before the run, as does an
// argument that overlaps another which is written. An update such as x[at[i]] += 1 is an error if two
// indices make it to one element.
//
// # Errors, goroutines and memory
//
// A compiler's message names the snippet, as in axpy/operation:1:9, and shows its line. A kernel
// is safe for concurrent use. It keeps its working memory from one run to the next, until Close.
package kernel
