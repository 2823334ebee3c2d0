//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"
)

// stopSignals are those that ask a process to end. SIGPIPE is left to end the command silently, as
// it does any filter: it comes from printing, which is never done while a file is half written.
func stopSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}
