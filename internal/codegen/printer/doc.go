// Package printer writes the OpenCL C that surrounds a skeleton. No other package of the array
// engine or of package kernel assembles any.
//
// A [Program] takes typed code, as [Hook] values, and prints each as one of the functions that a
// skeleton calls: for one element, or for several neighbours at once. Every offset, stride, size and
// scalar becomes an argument, so the text depends only on the code's structure. What is the same in
// every program of an algorithm stands in a file of the folder adapters.
//
// A [SnippetKernel] is the same for users' own OpenCL C.
package printer
