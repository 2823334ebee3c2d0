//go:build !unix

package cl

import "io/fs"

// private relies on the access list that the user's cache folder hands down.
func private(fs.FileInfo) bool { return true }

// lock does nothing: the drivers that need it run on Unix.
func (c *diskCache) lock() (unlock func()) { return func() {} }
