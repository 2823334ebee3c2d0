//go:build !unix

package cl

import "io/fs"

// private relies on the access list that the user's cache folder hands down.
func private(fs.FileInfo) bool { return true }
