// Package fallback runs on the host engine the steps that a driver's engine cannot be given: those
// with float64 on a device that has none, and those of an algorithm that fails its known answer.
// Arrays stay on the device. What such a step uses is moved to the host, and what it writes is moved back.
package fallback

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine"
	"github.com/clove/clove/internal/engine/host"
	"github.com/clove/clove/internal/engine/opencl"
	"github.com/clove/clove/internal/engine/remote"
)

// Engine is a driver's engine with the host engine behind it.
type Engine struct {
	engine.Engine
	// Strict makes an error of a step that would fall back, and Trusting uses every algorithm
	// without a trial. They are set before the first plan.
	Strict, Trusting bool

	device *cl.Device
	host   *host.Engine
	// turn is held whole by a run that falls back, so that no other work comes between its steps.
	turn *semaphore.Weighted

	mu      sync.Mutex
	reasons []string
}

const wholeTurn = math.MaxInt64

// Driver is the engine of an OpenCL device, which names it.
type Driver interface {
	engine.Engine
	fmt.Stringer
}

// OpenDriver returns the engine of a device, local or remote, with no fallback yet.
func OpenDriver(d *cl.Device) (e Driver, err error) {
	if d.Traits().Remote {
		e, err = remote.Open(d)
	} else {
		e, err = opencl.Open(d)
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Wrap returns a driver's engine as it is, if no step can have to fall back, and else within an [Engine].
func Wrap(e engine.Engine) engine.Engine {
	d := e.OpenCL().Queue().Device()
	if d.Traits().Float64 && Tested(d) {
		return e
	}
	return &Engine{Engine: e, device: d, host: host.Beside(e.Recorder()), turn: semaphore.NewWeighted(wholeTurn)}
}

// Limits implements [engine.Engine]. No known answer tries a loop within a kernel, so there is none.
func (e *Engine) Limits() plan.Limits {
	limits := e.Engine.Limits()
	limits.Loops = plan.LoopLimits{}
	return limits
}

// Plan implements [engine.Planner].
func (e *Engine) Plan(ctx context.Context, walk *plan.Walk) (_ *plan.Plan, err error) {
	limits := e.Limits()
	if !e.Trusting && !Tested(e.device) {
		trial := trial{device: e.device}
		defer trial.close()
		limits.Refuses = func(s *plan.Stage) (reason string) {
			if err == nil {
				reason, err = trial.verdict(ctx, kindOf(s))
			}
			return reason
		}
	}
	p := walk.Plan(limits)
	for i := 0; i < len(p.Steps) && err == nil; i++ {
		err = e.forbids(&p.Steps[i])
	}
	return p, err
}

// forbids returns an error if a step has to fall back, and cannot.
func (e *Engine) forbids(s *plan.Step) error {
	reason := s.Fallback
	switch {
	case reason == "":
		return nil
	case e.Strict && reason == plan.NoFloat64:
		return refusal(fmt.Sprintf(`float64 is not supported by %s; convert the operands with AsType(nd.Float32), or open "host"`, e.device))
	case e.Strict:
		return refusal(fmt.Sprintf(`%s: %s; open "host", or another device`, e.device, reason))
	}
	for _, f := range s.Funcs() {
		if f.Loop == nil && f.IndexLoop == nil {
			return refusal(fmt.Sprintf("%s: %s, and function %s has only OpenCL C, which the host engine cannot run in its place", e.device, reason, f.Name))
		}
	}
	return nil
}

type refusal string

func (r refusal) Error() string { return string(r) }

func (refusal) Unwrap() error { return errors.ErrUnsupported }

// Source implements [engine.Engine].
func (e *Engine) Source(p *plan.Plan, step int) (string, error) {
	if p.Steps[step].Fallback != "" {
		return "", nil
	}
	return e.Engine.Source(p, step)
}

func (e *Engine) inTurn(ctx context.Context, share int64, work func() error) error {
	if err := e.turn.Acquire(ctx, share); err != nil {
		return err
	}
	defer e.turn.Release(share)
	return work()
}

// Write implements [engine.Engine].
func (e *Engine) Write(ctx context.Context, dst *engine.Block, offset int, src []byte) error {
	return e.inTurn(ctx, 1, func() error { return e.Engine.Write(ctx, dst, offset, src) })
}

// Read implements [engine.Engine].
func (e *Engine) Read(ctx context.Context, dst []byte, src *engine.Block, offset int) error {
	return e.inTurn(ctx, 1, func() error { return e.Engine.Read(ctx, dst, src, offset) })
}

// Wait implements [engine.Engine].
func (e *Engine) Wait(ctx context.Context) error {
	return e.inTurn(ctx, 1, func() error { return e.Engine.Wait(ctx) })
}

// Trim implements [engine.Engine].
func (e *Engine) Trim() {
	e.host.Trim()
	e.Engine.Trim()
}

// Close implements [engine.Engine].
func (e *Engine) Close() error { return errors.Join(e.Engine.Close(), e.host.Close()) }
