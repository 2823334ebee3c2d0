// Package remote is the engine of an OpenCL device on another machine. It wraps the OpenCL engine.
//
// Nearly any call to PoCL-Remote can wait for the server, and none can be interrupted. So
// each of the engine's calls runs in a goroutine of its own, which the caller leaves behind
// when its context ends or the server is lost.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/driver"
	"github.com/clove/clove/internal/engine"
	"github.com/clove/clove/internal/engine/opencl"
)

// Engine is the [engine.Engine] of a remote device.
type Engine struct {
	*opencl.Engine
	link    link
	device  *cl.Device
	timeout time.Duration
	// calls has an element for each goroutine, since one in the driver holds a thread.
	calls chan struct{}
	// running counts the goroutines that use the engine.
	running sync.WaitGroup
	// asked is when the question was put that the server has yet to answer, or nil.
	asked atomic.Pointer[time.Time]
}

const (
	maxCalls = 128
	// watchEvery is how often a caller that waits looks at the server.
	watchEvery = 200 * time.Millisecond
	// peerTimeout is the silence that is put down to the loss of another server.
	peerTimeout = time.Second
	// closeTimeout is short because nothing is lost by leaving a server to itself.
	closeTimeout = 3 * time.Second
)

// New wraps an engine that has not been used yet.
func New(e *opencl.Engine) *Engine {
	timeout, _ := driver.RemoteTimeout() // with an error, there would be no remote device
	r := &Engine{Engine: e, device: e.Queue().Device(), timeout: max(timeout, watchEvery), calls: make(chan struct{}, maxCalls)}
	r.link.context, e.Link = e.Queue().Context(), &r.link
	return r
}

// kept is a context that is never closed. With its last context PoCL 7.1 takes LLVM down, in
// the same call as a request whose late write to the stack then crashes it.
var kept atomic.Pointer[cl.Context]

func keepContext(d *cl.Device) {
	if kept.Load() != nil {
		return
	}
	// Opening the device meets the same error, and reports it.
	if c, err := cl.NewContext(d); err == nil && !kept.CompareAndSwap(nil, c) {
		_ = c.Close()
	}
}

// Open is [opencl.Open], which it gives up if the server is lost.
func Open(d *cl.Device) (*Engine, error) {
	timeout, err := driver.RemoteTimeout()
	if err != nil {
		return nil, err
	}
	var e *opencl.Engine
	done, gone := make(chan error), make(chan struct{})
	go func() {
		keepContext(d)
		var err error
		e, err = opencl.Open(d)
		select {
		case done <- err:
		case <-gone:
			if err == nil {
				_ = e.Close() // nobody is left to tell
			}
		}
	}()
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for asked := time.Now(); ; {
		select {
		case err := <-done:
			if err != nil {
				return nil, cmp.Or(d.Err(), err)
			}
			return New(e), nil
		case <-ticker.C:
			if err := cmp.Or(d.Err(), unanswered(d, time.Since(asked), timeout)); err != nil {
				close(gone)
				return nil, err
			}
		}
	}
}

// unanswered returns an error if the server of d is to be given up after so long a silence.
func unanswered(d *cl.Device, silent, timeout time.Duration) error {
	if silent >= min(peerTimeout, timeout) {
		// pocld gives up a client when another of that client's servers goes, and does not say so.
		peers, _ := d.Platform().Devices()
		for _, peer := range peers {
			if err := peer.Err(); err != nil {
				return fmt.Errorf("the server has stopped answering since another went: %w", err)
			}
		}
	}
	if silent >= timeout {
		return silence(timeout)
	}
	return nil
}

// silence is the error of a server that does not answer.
type silence time.Duration

func (s silence) Error() string {
	return fmt.Sprintf("the server has not answered for %v", time.Duration(s))
}

func (silence) Unwrap() error { return cl.DeviceNotAvailable }

// do runs call, whose context ends when do returns. Then finish runs once, after call if
// that was started, and is told whether do returns nil.
func (r *Engine) do(ctx context.Context, call func(context.Context) error, finish func(ok bool)) error {
	if err := cmp.Or(r.Err(), ctx.Err()); err != nil {
		finish(false)
		return err
	}
	inner, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	done := make(chan error)
	for start := r.calls; ; {
		var err error
		select {
		case start <- struct{}{}:
			start = nil
			r.running.Go(func() {
				err := call(inner)
				<-r.calls
				select {
				case done <- err:
				case <-inner.Done():
					finish(false)
				}
			})
		case err := <-done:
			finish(err == nil)
			// A lost server shows as anything, such as a program that does not build.
			if err != nil && r.device.Err() != nil {
				return r.Fail(err)
			}
			return err
		case <-ticker.C:
			err = r.watch(r.timeout)
		case <-ctx.Done():
			err = fmt.Errorf("waiting for %s: %w", r.device, ctx.Err())
		}
		if err != nil {
			if start != nil {
				finish(false)
			}
			// No copy of the caller's slice starts after this, and one under way ends first.
			r.link.copying.Lock()
			defer r.link.copying.Unlock()
			cancel()
			return err
		}
	}
}

// watch fails the engine if the server is gone or has been silent for too long. A server
// that runs a long kernel still answers a request for a new queue, and one that has
// stopped does not.
func (r *Engine) watch(timeout time.Duration) error {
	if err := r.device.Err(); err != nil {
		return r.Fail(err)
	}
	now := time.Now()
	if r.asked.CompareAndSwap(nil, &now) {
		go func() {
			q, err := r.link.context.NewQueue(r.device)
			if errors.Is(err, cl.ErrClosed) {
				return // Close has come to the context, so only the end of Close is an answer
			}
			if err == nil {
				_ = q.Close() // any answer will do
			}
			r.asked.Store(nil)
		}()
	}
	if asked := r.asked.Load(); asked != nil {
		if err := unanswered(r.device, now.Sub(*asked), timeout); err != nil {
			return r.Fail(err)
		}
	}
	return r.Err()
}

// Bus implements [engine.Engine]. There is none, since its user could not abandon a wait.
func (r *Engine) Bus() engine.Bus { return nil }

// Write implements [engine.Engine].
func (r *Engine) Write(ctx context.Context, dst *engine.Block, offset int, src []byte) error {
	return r.do(ctx, func(ctx context.Context) error { return r.Engine.Write(ctx, dst, offset, src) }, func(bool) {})
}

// Read implements [engine.Engine].
func (r *Engine) Read(ctx context.Context, dst []byte, src *engine.Block, offset int) error {
	return r.do(ctx, func(ctx context.Context) error { return r.Engine.Read(ctx, dst, src, offset) }, func(bool) {})
}

// Wait implements [engine.Engine].
func (r *Engine) Wait(ctx context.Context) error { return r.do(ctx, r.Engine.Wait, func(bool) {}) }

// Close implements [engine.Engine]. It does not wait for a server that is lost, whose
// objects are released if it ever answers.
func (r *Engine) Close() error {
	done := make(chan error, 1)
	failed := r.Err() != nil
	go func() {
		r.running.Wait()
		done <- r.Engine.Close()
	}()
	if failed {
		return nil
	}
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
			if err := r.watch(min(r.timeout, closeTimeout)); err != nil {
				return err
			}
		}
	}
}
