// Package opencl is the engine that runs plans through OpenCL.
//
// A step becomes a program in two halves. A [generator] writes the step's body as
// the hooks of a skeleton, with every offset, stride, size and scalar as an argument,
// so that the source depends only on the step's structure. The skeleton adds the
// algorithm, in the shape that suits the device. dispatch.go joins the two for each
// algorithm.
package opencl
