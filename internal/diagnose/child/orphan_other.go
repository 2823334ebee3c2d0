//go:build unix && !linux

package child

import "syscall"

// dieWithParent has no means here; the child sees its standard input close.
func dieWithParent(*syscall.SysProcAttr) {}
