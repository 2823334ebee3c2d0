// Package opencl is the engine that runs plans through a driver.
//
// A step becomes a program in two halves. A [builder] describes the step as the typed hooks of a
// skeleton, which package printer turns into OpenCL C. The skeleton adds the algorithm, in the shape
// that suits the device. dispatch.go joins the two for each algorithm.
package opencl
