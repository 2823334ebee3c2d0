package fallback

import (
	"context"
	"slices"
	"strings"

	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine"
	"github.com/clove/clove/internal/engine/host"
)

// program is a plan in parts, which the device and the host run in turn.
type program struct {
	engine *Engine
	parts  []part
}

// part is a run of steps for one engine, with the buffers and faults of the whole plan.
type part struct {
	plan    *plan.Plan
	program engine.Program
	onHost  bool
}

// Prepare implements [engine.Engine].
func (e *Engine) Prepare(ctx context.Context, p *plan.Plan) (engine.Program, error) {
	prepared := &program{engine: e}
	for steps := p.Steps; len(steps) > 0; {
		next, n := part{plan: new(*p), onHost: steps[0].Fallback != ""}, 1
		for n < len(steps) && (steps[n].Fallback != "") == next.onHost {
			n++
		}
		next.plan.Steps, steps = steps[:n], steps[n:]
		runner := e.Engine
		if next.onHost {
			runner = e.host
		}
		var err error
		if next.program, err = runner.Prepare(ctx, next.plan); err != nil {
			return nil, err
		}
		prepared.parts = append(prepared.parts, next)
	}
	return prepared, nil
}

// Run implements [engine.Program]. A part that can fail on data is waited for, so no later one
// writes after a failure.
func (p *program) Run(ctx context.Context, frame *engine.Frame) error {
	if len(p.parts) == 1 && !p.parts[0].onHost {
		return p.engine.inTurn(ctx, 1, func() error { return p.parts[0].program.Run(ctx, frame) })
	}
	frame.Fetch = false
	return p.engine.inTurn(ctx, wholeTurn, func() (err error) {
		for i := 0; i < len(p.parts) && err == nil; i++ {
			if part := p.parts[i]; part.onHost {
				err = p.engine.runOnHost(ctx, part, frame)
			} else {
				err = part.program.Run(ctx, frame)
			}
		}
		return err
	})
}

// runOnHost runs a part on copies of the device's blocks, of which it moves only what is used.
func (e *Engine) runOnHost(ctx context.Context, p part, frame *engine.Frame) (err error) {
	copies := &engine.Frame{Blocks: make([]*engine.Block, len(frame.Blocks)), Scalars: frame.Scalars, Offsets: frame.Offsets}
	defer func() {
		for _, block := range copies.Blocks {
			e.host.Pool().Put(block)
		}
	}()
	touched, written := p.plan.Extents(frame.Offsets)
	for buffer, used := range touched {
		if frame.Blocks[buffer] == nil {
			continue // it begins in this part
		}
		if copies.Blocks[buffer], err = e.host.Pool().Get(p.plan.Bytes[buffer]); err != nil {
			return err
		}
		if err := e.Engine.Read(ctx, host.Bytes(copies.Blocks[buffer])[used.Low:used.High], frame.Blocks[buffer], used.Low); err != nil {
			return err
		}
	}
	e.count(p.plan.Steps)
	if err := p.program.Run(ctx, copies); err != nil {
		return err
	}
	for _, step := range p.plan.Steps {
		for _, buffer := range step.Release {
			e.Pool().Put(frame.Blocks[buffer])
			frame.Blocks[buffer] = nil
		}
	}
	// All memory is found before any array changes.
	for buffer, block := range copies.Blocks {
		if block != nil && frame.Blocks[buffer] == nil {
			if frame.Blocks[buffer], err = e.Pool().Get(p.plan.Bytes[buffer]); err != nil {
				return err
			}
		}
	}
	for buffer, changed := range written {
		if block := copies.Blocks[buffer]; block != nil {
			if err := e.Engine.Write(ctx, frame.Blocks[buffer], changed.Low, host.Bytes(block)[changed.Low:changed.High]); err != nil {
				return err
			}
		}
	}
	return nil
}

// count adds steps that fall back to the engine's counters.
func (e *Engine) count(steps []plan.Step) {
	e.Counters().Fallbacks.Add(int64(len(steps)))
	e.Counters().Launches.Add(int64(len(steps)))
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, step := range steps {
		if !slices.Contains(e.reasons, step.Fallback) {
			e.reasons = append(e.reasons, step.Fallback)
			e.Counters().FallbackReason.Store(new(strings.Join(e.reasons, "; ")))
		}
	}
}
