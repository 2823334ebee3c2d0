package nd

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/clove/clove/internal/bridge"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine"
)

// prepared is a plan that a device's engine is ready to run.
type prepared struct {
	plan    *plan.Plan
	program engine.Program
}

// evaluation is the working memory of one run. It is reused, so that a run of a
// cached plan allocates nothing.
type evaluation struct {
	walk  plan.Walk
	frame engine.Frame
}

var evaluations = sync.Pool{New: func() any { return new(evaluation) }}

// run evaluates outputs. It puts in results, which is nil or has one place for each
// output, a new array for each that has no destination.
func (d *Device) run(ctx context.Context, outputs []plan.Output, results []*Array) error {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	ctx = orBackground(ctx)
	ev := evaluations.Get().(*evaluation)
	defer ev.finish()
	ev.walk.Visit(outputs)
	for _, array := range ev.walk.Arrays {
		block, err := d.retain(array)
		if err != nil {
			return locate(err)
		}
		ev.frame.Blocks = append(ev.frame.Blocks, block)
	}
	if d.adopts.Load() && writesAlias(outputs, ev.walk.Arrays) {
		return d.assignThroughCopies(ctx, outputs)
	}
	p, err := d.prepare(ctx, &ev.walk)
	if err != nil {
		return locate(err)
	}
	ev.frame.Scalars = ev.walk.Scalars
	ev.frame.Blocks = slices.Grow(ev.frame.Blocks, len(p.plan.Bytes))[:len(p.plan.Bytes)]
	if err := p.program.Run(ctx, &ev.frame); err != nil {
		for _, block := range ev.frame.Blocks[p.plan.Arrays:] {
			d.engine.Pool().Put(block)
		}
		return locate(err)
	}
	for i := range results {
		var block *engine.Block
		if buffer := p.plan.Results[i]; buffer >= 0 {
			block = ev.frame.Blocks[buffer]
		}
		results[i] = d.own(block, outputs[i].Value.Type, outputs[i].Value.Shape)
	}
	return nil
}

// orBackground takes a nil context as one that never ends, as package cl does.
func orBackground(ctx context.Context) context.Context {
	if ctx == nil {
		return context.Background()
	}
	return ctx
}

func (ev *evaluation) finish() {
	for _, array := range ev.walk.Arrays[:min(len(ev.walk.Arrays), len(ev.frame.Blocks))] {
		array.(*memory).Release()
	}
	clear(ev.frame.Blocks)
	ev.frame.Blocks = ev.frame.Blocks[:0]
	ev.walk.Reset()
	evaluations.Put(ev)
}

// retain keeps an array's block until its Release.
func (d *Device) retain(array graph.Array) (*engine.Block, error) {
	m, ok := array.(*memory)
	if !ok {
		return nil, bridge.ErrStreamed
	}
	if m.array.device != d {
		return nil, fmt.Errorf("an array on %s cannot be used on %s; move it with nd.Copy", m.array.device, d)
	}
	block, ok := m.Retain()
	if !ok {
		return nil, m.array.closed()
	}
	return block, nil
}

func (d *Device) prepare(ctx context.Context, walk *plan.Walk) (*prepared, error) {
	if p, ok := d.plans.Get(walk.Key()); ok {
		return p, nil
	}
	p := &prepared{plan: walk.Plan(d.engine.Limits())}
	var err error
	if p.program, err = d.engine.Prepare(ctx, p.plan); err != nil {
		return nil, err
	}
	return d.plans.Add(walk.Key(), p), nil
}
