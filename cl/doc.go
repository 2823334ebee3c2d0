// Package cl is OpenCL for Go: typed, checked, and without cgo.
package cl
