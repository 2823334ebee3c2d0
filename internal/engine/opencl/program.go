package opencl

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/diagnose/profile"
	"github.com/clove/clove/internal/engine"
)

// Program is a plan with its kernels built.
type Program struct {
	engine *Engine
	plan   *plan.Plan
	steps  []step
	work   []profile.Work // from the first run that is profiled
}

// step is one of a plan's steps, ready to queue.
type step struct {
	binding
	// queue is nil for a step that is part of an earlier one's chain.
	queue queuer
}

// queuer queues a step's kernels. The step's arguments are bound already.
type queuer func(r *run) error

// Prepare implements [engine.Engine].
func (e *Engine) Prepare(ctx context.Context, p *plan.Plan) (engine.Program, error) {
	var built *Program
	done := make(chan error, 1)
	e.building.RLock()
	build := func() {
		var err error
		built, err = e.Build(ctx, p)
		e.building.RUnlock()
		done <- err
	}
	if ctx.Done() == nil {
		build()
	} else {
		go build()
	}
	select {
	case err := <-done:
		if err != nil {
			return nil, err
		}
		return built, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Build is Prepare that waits for the builds that it has begun. It begins none after the context has ended.
func (e *Engine) Build(ctx context.Context, p *plan.Plan) (*Program, error) {
	if err := e.Err(); err != nil {
		return nil, err
	}
	if r := e.recorder.Load(); r != nil {
		defer r.Building()()
	}
	chains := e.chains(p)
	result := &Program{engine: e, plan: rescheduled(p, chains), steps: make([]step, len(p.Steps))}
	prepare := func(c *chain, s *step) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return e.prepare(p, c, e.compiler, s)
	}
	if len(p.Steps) == 1 {
		return result, prepare(chainAt(p, chains, 0), &result.steps[0])
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(p.Steps); {
		c, s := chainAt(p, chains, i), &result.steps[i]
		group.Go(func() error { return prepare(c, s) })
		i += len(c.steps())
	}
	return result, group.Wait()
}

func (e *Engine) prepare(p *plan.Plan, c *chain, compiler skeleton.Compiler, s *step) error {
	g := newGenerator(e, p, c.steps(), compiler)
	for _, link := range slices.Backward(g.steps) {
		g.enter(link)
		if err := g.supported(); err != nil {
			return err
		}
	}
	var err error
	if len(c.stages) > 1 {
		s.queue, err = g.rowwiseStep(c)
	} else {
		s.queue, err = g.dispatch()
	}
	s.binding = g.binding
	return err
}

// supported refuses a step that the device cannot run.
func (g *generator) supported() error {
	var types []graph.Type
	for _, operand := range append(g.step.Operands[:len(g.step.Operands):len(g.step.Operands)], g.step.Results...) {
		types = append(types, operand.Type)
	}
	for _, fold := range foldsOf(g.step) {
		if err := g.supportedFunc(fold.Func); err != nil {
			return err
		}
	}
	if g.body != nil {
		for _, instr := range g.body.Code {
			types = append(types, instr.Type)
			if err := g.supportedFunc(instr.Func); err != nil {
				return err
			}
		}
	}
	return g.supportedTypes(types)
}

// supportedFunc refuses a user's function, if there is one, that the device cannot run.
func (g *generator) supportedFunc(f *graph.Func) error {
	switch {
	case f == nil:
		return nil
	case f.Source == "":
		return fmt.Errorf("function %s has no OpenCL C, so it runs only on \"host\": %w", f.Name, errors.ErrUnsupported)
	}
	return g.supportedTypes(f.Uses)
}

func (g *generator) supportedTypes(types []graph.Type) error {
	for _, t := range types {
		if !g.engine.Traits.Float64 && t.Contains(func(t graph.Type) bool { return t.Real() == graph.Float64 }) {
			return noFloat64{g.engine.name}
		}
	}
	return nil
}

type noFloat64 struct{ device string }

func (e noFloat64) Error() string {
	return fmt.Sprintf("float64 is not supported by %s; convert the operands with AsType(nd.Float32), or open \"host\"", e.device)
}

func (noFloat64) Unwrap() error { return errors.ErrUnsupported }

// Source implements [engine.Engine].
func (e *Engine) Source(p *plan.Plan, i int) (string, error) {
	r := &recorder{target: e.compiler.Target()}
	chains := e.chains(p)
	for first, c := range chains {
		if first < i && i < first+len(c.steps()) {
			i = first
			break
		}
	}
	err := e.prepare(p, chainAt(p, chains, i), r, &step{})
	return strings.Join(r.sources, "\n"), err
}

// recorder is a compiler that only keeps the text.
type recorder struct {
	target  skeleton.Target
	sources []string
}

func (r *recorder) Target() skeleton.Target { return r.target }

func (r *recorder) GroupLimit() int { return math.MaxInt }

func (r *recorder) Compile(source string, names ...string) ([]skeleton.Kernel, error) {
	r.sources = append(r.sources, source)
	kernels := make([]skeleton.Kernel, len(names))
	for i := range kernels {
		kernels[i] = r
	}
	return kernels, nil
}

// faultBytes is the size of the record that fault.cl describes.
const faultBytes = 24

// Run implements [engine.Program].
func (p *Program) Run(ctx context.Context, frame *engine.Frame) error {
	if len(p.plan.Faults) == 0 {
		return p.queue(ctx, frame, nil)
	}
	return p.RunChecked(ctx, frame, func() error { return nil })
}

// RunChecked runs a plan that can fail on data. It calls queued, which may queue commands of its
// own, before it waits.
func (p *Program) RunChecked(ctx context.Context, frame *engine.Frame, queued func() error) error {
	e := p.engine
	faults, err := e.pool.Get(faultBytes)
	if err != nil {
		return err
	}
	defer e.pool.Put(faults)
	if r := e.recorder.Load(); r != nil {
		defer r.Mute(faults.Buffer().Handle())()
	}
	if err := p.queue(ctx, frame, faults.Buffer()); err != nil {
		return err
	}
	if err := queued(); err != nil {
		return e.check(err)
	}
	var record [faultBytes]byte
	if err := e.readSmall(ctx, record[:], faults.Buffer(), 0); err != nil {
		return err
	}
	site := binary.LittleEndian.Uint32(record[:])
	if site == 0 {
		return nil
	}
	if int(site) > len(p.plan.Faults) {
		return &engine.Fault{Message: fmt.Sprintf("a function reported failure %d, which it does not list", site-1)}
	}
	a, b := binary.LittleEndian.Uint64(record[8:]), binary.LittleEndian.Uint64(record[16:])
	return &engine.Fault{Message: graph.FormatFault(p.plan.Faults[site-1], int64(a), int64(b))}
}

func (p *Program) queue(ctx context.Context, frame *engine.Frame, faults *cl.Buffer[byte]) error {
	e := p.engine
	if err := e.acquire(ctx); err != nil {
		return err
	}
	defer e.lock.Release()
	if err := e.throttle(ctx); err != nil {
		return err
	}
	if faults != nil {
		if err := faults.Fill(e.queue, 0, faultBytes, 0); err != nil {
			return e.check(err)
		}
	}
	r := &e.run
	r.frame, r.faults = frame, faults
	err := e.pool.Run(p.plan, frame, func(i int) error {
		if p.steps[i].queue == nil {
			return nil
		}
		defer r.endStep()
		if err := r.bind(&p.steps[i].binding); err != nil {
			return err
		}
		if recorder := e.recorder.Load(); recorder != nil {
			r.Step = p.step(recorder, i)
		}
		return p.steps[i].queue(r)
	})
	r.frame = nil
	// NVIDIA's driver starts work at once, except on Windows, where it batches.
	if err != nil || e.Traits.Family == cl.NVIDIA && runtime.GOOS != "windows" {
		return err
	}
	return e.check(e.queue.Flush())
}

// run is the [skeleton.Queue] of the evaluation that has the lock.
type run struct {
	skeleton.Launcher
	engine  *Engine
	frame   *engine.Frame
	faults  *cl.Buffer[byte]
	scratch []*engine.Block
	values  []byte
}

// bind sets the client's arguments, in the order in which [generator.hooks] declares them.
func (r *run) bind(b *binding) error {
	r.Client = r.Client[:0]
	for _, buffer := range b.buffers {
		r.Client = append(r.Client, cl.RawArg{Buffer: r.frame.Blocks[buffer].Buffer()})
	}
	for _, bytes := range b.scratch {
		buffer, err := r.Scratch(bytes)
		if err != nil {
			return err
		}
		r.Client = append(r.Client, cl.RawArg{Buffer: buffer.(skeleton.DriverBuffer).Buffer})
	}
	if b.faults {
		r.Client = append(r.Client, cl.RawArg{Buffer: r.faults})
	}
	r.values = append(r.values[:0], b.values...)
	for _, s := range b.scalars {
		copy(r.values[s.offset:], r.frame.Scalars[s.number].Bytes(s.t))
	}
	r.Client = append(r.Client, cl.RawArg{Bytes: r.values})
	return nil
}

// Launch implements [skeleton.Queue].
func (r *run) Launch(k skeleton.Kernel, groups, groupSize int, args skeleton.Args) error {
	r.engine.queued++
	r.engine.counters.Launches.Add(1)
	return r.engine.check(r.Launcher.Launch(k, groups, groupSize, args))
}

// Scratch implements [skeleton.Queue].
func (r *run) Scratch(bytes int) (skeleton.Buffer, error) {
	block, err := r.engine.pool.Get(bytes)
	if err != nil {
		return nil, err
	}
	r.scratch = append(r.scratch, block)
	return skeleton.DriverBuffer{Buffer: block.Buffer()}, nil
}

// buffer returns one of the plan's buffers, for an algorithm's own arguments.
func (r *run) buffer(number int) skeleton.Buffer {
	return skeleton.DriverBuffer{Buffer: r.frame.Blocks[number].Buffer()}
}

func (r *run) endStep() {
	for _, block := range r.scratch {
		r.engine.pool.Put(block)
	}
	r.scratch = r.scratch[:0]
	r.Step.Recorder = nil
}
