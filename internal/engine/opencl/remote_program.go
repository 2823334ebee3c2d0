package opencl

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine"
)

// remoteProgram builds its kernels at its first run, which has a context.
type remoteProgram struct {
	remote *Remote
	plan   *plan.Plan
	built  atomic.Pointer[program]
}

// Prepare implements [engine.Engine].
func (r *Remote) Prepare(_ context.Context, p *plan.Plan) (engine.Program, error) {
	return &remoteProgram{remote: r, plan: p}, nil
}

// Run implements [engine.Program]. A run that is abandoned has queued nothing, or goes on
// to queue all of its steps, so it has a frame of its own and holds the arrays' blocks.
func (p *remoteProgram) Run(ctx context.Context, frame *engine.Frame) error {
	pool := p.remote.pool
	own := *frame
	own.Blocks, own.Scalars = slices.Clone(frame.Blocks), slices.Clone(frame.Scalars)
	early, _ := ctx.Value(earlyKey{}).(*EarlyRead)
	var result []byte
	release := pool.Hold(own.Blocks[:p.plan.Arrays]...)
	err := p.remote.do(ctx, func(ctx context.Context) error {
		built, err := p.build(ctx)
		if err == nil && early != nil && built.readsEarly() {
			result, err = built.runAndRead(ctx, &own)
		} else if err == nil {
			err = built.Run(ctx, &own)
		}
		return err
	}, func(ok bool) {
		if !ok {
			for _, block := range own.Blocks[p.plan.Arrays:] {
				pool.Put(block)
			}
		}
		release()
	})
	if err != nil {
		return err
	}
	copy(frame.Blocks, own.Blocks)
	if early != nil {
		early.Result = result
	}
	return nil
}

func (p *remoteProgram) build(ctx context.Context) (*program, error) {
	if built := p.built.Load(); built != nil {
		return built, nil
	}
	built, err := p.remote.build(ctx, p.plan)
	if err != nil {
		return nil, err
	}
	p.built.Store(built)
	return built, nil
}

// EarlyRead saves a round trip for an evaluation that can fail on data, and whose only
// result is to be read: one wait brings both the record of failure and the result.
type EarlyRead struct {
	// Result is nil if the run has not read it.
	Result []byte
}

type earlyKey struct{}

// WithEarlyRead returns the context for one such evaluation on a [Remote].
func WithEarlyRead(ctx context.Context) (context.Context, *EarlyRead) {
	early := new(EarlyRead)
	return context.WithValue(ctx, earlyKey{}, early), early
}

// earlyBytes is the largest result that is worth a second copy in Go's memory.
const earlyBytes = 16 << 20

func (p *program) readsEarly() bool {
	buffer := p.plan.Results[0]
	return len(p.plan.Faults) > 0 && buffer >= 0 && p.plan.Bytes[buffer] <= earlyBytes
}

// runAndRead is Run for [EarlyRead].
func (p *program) runAndRead(ctx context.Context, frame *engine.Frame) (result []byte, err error) {
	e, buffer := p.engine, p.plan.Results[0]
	result = make([]byte, p.plan.Bytes[buffer])
	e.counters.Downloaded.Add(int64(len(result)))
	var reading *cl.Event
	err = p.runChecked(ctx, frame, func() (err error) {
		reading, err = BufferOf(frame.Blocks[buffer]).ReadAsync(e.queue, 0, result)
		return e.check(err)
	})
	defer reading.Close()
	if err != nil {
		return nil, err
	}
	return result, e.await(ctx, reading)
}
