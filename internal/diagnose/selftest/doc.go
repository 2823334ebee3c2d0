// Package selftest tests a driver against answers that are computed in Go.
//
// The test is a list of checks, each in an area. A child process runs its part of them, and says
// what it is about to try before it calls the driver. If the child crashes, hangs or gets an
// error, that attempt is the finding, and a new child goes on from the next check.
//
// There are four kinds of check:
//
//   - An operation is one expression of OpenCL C, such as sin(a), on one type. It runs on a
//     scalar and on vectors, over lanes that mix special values with ordinary ones. Many
//     operations share one kernel, because a build costs far more than a launch.
//   - A launch is a file in the folder kernels, with its arguments and the result it must give.
//   - A transfer is a sequence of commands that Go repeats on a slice.
//   - An algorithm is a formula that Clove evaluates, beside a plain Go loop.
package selftest
