package stream

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/clove/clove/internal/compile/chunked"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// evaluation is one call's plan, and what it holds.
type evaluation struct {
	ctx        context.Context
	dev        *nd.Device
	chunkBytes int
	progress   Progress

	outputs []*graph.Node
	passes  []*chunked.Pass
	// arrays holds the finished tasks, and resident the nodes that read them.
	arrays   map[*graph.Node]*nd.Array
	resident chunked.Resident
	bus      bus
	slots    [chunked.Depth]slot
}

func newEvaluation(ctx context.Context, dev *nd.Device, values []nd.Value, to chunked.Destination, options []Option) (*evaluation, error) {
	if ctx == nil {
		ctx = context.Background()
	}
	e := &evaluation{ctx: ctx, dev: dev, chunkBytes: defaultChunkBytes, arrays: map[*graph.Node]*nd.Array{}, resident: chunked.Resident{}}
	for _, option := range options {
		if option != nil {
			option.apply(e)
		}
	}
	if e.chunkBytes < 1 {
		return nil, fmt.Errorf("the size of a chunk must be positive, not %d", e.chunkBytes)
	}
	for _, v := range values {
		if v == nil {
			v = nd.Expr{}
		}
		if err := v.Err(); err != nil {
			return nil, err
		}
		e.outputs = append(e.outputs, nodeOf(v))
	}
	err := dev.Wait(ctx)
	if err != nil {
		return nil, err
	}
	stats := dev.Stats()
	if e.passes, err = chunked.Plan(e.outputs, to, chunked.Limits{Memory: int(stats.Limit - stats.InUse), Chunk: e.chunkBytes}); err != nil {
		return nil, err
	}
	e.bus, err = openBus(dev)
	return e, err
}

func (e *evaluation) close() {
	for _, s := range e.slots {
		e.bus.recycle(s.in, s.out)
	}
	for _, a := range e.arrays {
		_ = a.Close()
	}
}

// run makes the passes. If there is a sink, it gets the elements of the last.
func (e *evaluation) run(sink func(elements []byte) error) error {
	total := chunked.TotalWork(e.passes)
	for i, pass := range e.passes {
		before := chunked.TotalWork(e.passes[:i])
		p := pipeline{evaluation: e, pass: pass, report: func(chunks int) {
			if e.progress != nil {
				e.progress(Status{Fraction: (before + pass.Work*(float64(chunks)/float64(pass.Chunks()))) / total})
			}
		}}
		if i == len(e.passes)-1 {
			p.sink = sink
		}
		if p.sink != nil { // it gets results while the pass is still reading
			if err := e.verify(); err != nil {
				return err
			}
		}
		if err := p.run(); err != nil {
			return err
		}
	}
	if err := e.verify(); err != nil {
		return err
	}
	// Work that failed after it was queued shows here at the latest.
	return e.dev.Wait(e.ctx)
}

// verify checks the checksums of the sources that no pass has read whole and in order.
func (e *evaluation) verify() error {
	for _, s := range chunked.Sources(e.outputs...) {
		if s.Verify == nil {
			continue
		}
		if err := s.Verify(e.ctx); err != nil {
			return err
		}
	}
	return nil
}

// pipeline makes one pass. One goroutine plans chunks ahead, and three hand slots round: one
// reads a chunk and starts its upload, one queues its kernels and its download, and the caller's
// waits for those and writes it out.
type pipeline struct {
	*evaluation
	pass   *chunked.Pass
	sink   func(elements []byte) error
	report func(chunks int)
	totals []*total
}

func (p *pipeline) run() error {
	defer p.release()
	if p.sink == nil {
		for _, task := range p.pass.Tasks {
			p.totals = append(p.totals, newTotal(p.dev, task, p.pass.Pieces(task)))
		}
	}
	if err := p.flow(); err != nil {
		return err
	}
	for _, t := range p.totals {
		array, err := t.finish()
		if err != nil {
			return err
		}
		p.arrays[t.task.Node], p.resident[t.task.Node] = array, nodeOf(array)
	}
	return nil
}

// flow takes every chunk through the stages.
func (p *pipeline) flow() error {
	planned := make(chan *chunked.Chunk, chunked.Depth)
	free, loaded, queued := make(chan *slot, chunked.Depth), make(chan *slot, chunked.Depth), make(chan *slot, chunked.Depth)
	for i := range p.slots {
		free <- &p.slots[i]
	}
	files := readers{}
	defer files.close()
	var others sync.WaitGroup
	defer others.Wait()
	ctx, fail := context.WithCancelCause(p.ctx)
	defer fail(nil)
	stage := func(from <-chan *slot, to chan<- *slot, work func(i int, s *slot) error) error {
		for i := range p.pass.Chunks() {
			select {
			case s := <-from:
				if err := work(i, s); err != nil {
					fail(err)
					return err
				}
				to <- s
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	}
	others.Go(func() {
		defer close(planned)
		for i := 0; i < p.pass.Chunks() && ctx.Err() == nil; i++ {
			select {
			case planned <- p.pass.Chunk(i, p.resident):
			case <-ctx.Done():
			}
		}
	})
	others.Go(func() {
		_ = stage(free, loaded, func(_ int, s *slot) error { return p.load(ctx, <-planned, s, files) })
	})
	others.Go(func() { _ = stage(loaded, queued, func(_ int, s *slot) error { return p.compute(ctx, s) }) })
	if stage(queued, free, func(i int, s *slot) error { return p.drain(ctx, i, s) }) == nil {
		return nil
	}
	if err := p.ctx.Err(); err != nil {
		return p.bus.named(err)
	}
	return context.Cause(ctx)
}

func (p *pipeline) release() {
	p.bus.release(p.slots[:])
	for _, t := range p.totals {
		t.close()
	}
}

func (p *pipeline) load(ctx context.Context, chunk *chunked.Chunk, s *slot, files readers) error {
	if s.chunk = chunk; ctx.Err() != nil || chunk.Bytes == 0 {
		return ctx.Err()
	}
	data, err := p.bus.reserve(&s.in, s.chunk.Bytes)
	if err != nil {
		return err
	}
	if err := files.read(ctx, data, s.chunk.Loads); err != nil {
		return err
	}
	return p.bus.upload(ctx, s, data)
}

func (p *pipeline) compute(ctx context.Context, s *slot) error {
	var staging *graph.Node
	if s.chunk.Bytes > 0 {
		staging = nodeOf(s.staging)
	}
	partials := s.chunk.Partials(staging)
	var values []nd.Value
	for _, n := range slices.Concat(partials...) {
		values = append(values, exprOf(n))
	}
	if p.sink != nil && p.pass.ColumnMajor() {
		values[0] = values[0].Expr().T()
	}
	if err := p.bus.await(ctx, s); err != nil {
		return err
	}
	arrays, err := nd.EvalAll(ctx, p.dev, values...)
	if err != nil {
		return err
	}
	if p.sink != nil {
		s.result = arrays[0]
		return p.bus.download(ctx, s)
	}
	for i, t := range p.totals {
		n := len(partials[i])
		err, arrays = t.add(ctx, s.chunk.Box, arrays[:n:n]), arrays[n:]
		if err != nil {
			closeAll(arrays)
			return err
		}
	}
	return p.bus.mark(s)
}

func (p *pipeline) drain(ctx context.Context, i int, s *slot) error {
	if err := p.bus.await(ctx, s); err != nil {
		return err
	}
	if p.sink != nil {
		_ = s.result.Close()
		if err := p.sink(s.out.data); err != nil {
			return err
		}
	}
	p.report(i + 1)
	return nil
}
