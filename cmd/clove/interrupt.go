package main

import (
	"context"
	"time"

	"github.com/clove/clove/internal/base/atomicfile"
)

const (
	// windDown is how long interrupted work gets to end by itself.
	windDown = 300 * time.Millisecond
	// lastStep bounds each thing that is done after that, since a disk or a pipe may block it.
	lastStep = 150 * time.Millisecond
)

// interruptible returns the error of work, or soon after ctx ends, that of ctx. Work that waits
// for a kernel, a compiler or a pipe cannot be stopped, so it is left behind, and the process
// must then exit. The children of a process end with it, and its temporary folders go.
func interruptible(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(windDown):
		briefly(atomicfile.Abandon)
		return ctx.Err()
	}
}

// briefly calls step, and does not wait long for it.
func briefly(step func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		step()
	}()
	select {
	case <-done:
	case <-time.After(lastStep):
	}
}
