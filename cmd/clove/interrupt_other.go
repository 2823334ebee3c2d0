//go:build !unix

package main

import (
	"os"
	"syscall"
)

// stopSignals are those that ask a process to end. On Windows, closing the console is SIGTERM.
func stopSignals() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }
