//go:build !unix

package diskcache

import "io/fs"

// private relies on the access list that the user's cache folder hands down.
func private(fs.FileInfo) bool { return true }

// Lock does nothing: the drivers that need it run on Unix.
func (c *Cache) Lock() (unlock func()) { return func() {} }
