// Package clove is GPU computing for Go, without cgo. It has no code of its own.
//
// Start with package [github.com/clove/clove/nd] for arrays, or
// [github.com/clove/clove/cl] for OpenCL itself.
package clove
