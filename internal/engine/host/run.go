package host

import (
	"context"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine"
)

// run is the state of the plan in progress, and the workers that carry it out.
type run struct {
	ctx   context.Context
	plan  *plan.Plan
	frame *engine.Frame
	pool  *engine.Pool

	temporaries []*engine.Block
	workerPool
}

// address is where an access to memory starts.
func (r *run) address(a ir.Access) unsafe.Pointer {
	return unsafe.Add(r.base(a.Buffer, 0), a.Start(r.frame.Offsets))
}

// base is where a buffer starts, with the Shift of an [ir.Access]. It is nil for an empty array.
func (r *run) base(buffer, shift int) unsafe.Pointer {
	block := r.frame.Blocks[buffer]
	if block == nil {
		return nil
	}
	return unsafe.Add(block.Memory.(*memory).start, ir.Access{Shift: shift}.Start(r.frame.Offsets))
}

// temporary lends memory, with undefined contents, until the step ends. Tasks
// must not call it.
func (r *run) temporary(bytes int) (unsafe.Pointer, error) {
	block, err := r.pool.Get(bytes)
	if err != nil {
		return nil, err
	}
	r.temporaries = append(r.temporaries, block)
	return block.Memory.(*memory).start, nil
}

// fault is the error for one of the plan's failures on data.
func (r *run) fault(number int, a, b int64) error {
	return &engine.Fault{Message: graph.FormatFault(r.plan.Faults[number], a, b)}
}

func (r *run) endStep() {
	for _, block := range r.temporaries {
		r.pool.Put(block)
	}
	clear(r.temporaries)
	r.temporaries = r.temporaries[:0]
	for _, w := range r.workers {
		w.unbind()
		w.lent = nil
	}
}

func (r *run) end() { r.ctx, r.plan, r.frame = nil, nil, nil }

// ownScratch is the most scratch memory that a worker keeps outside the pool.
const ownScratch = 1 << 20

// eachWithScratch is [run.each] for tasks whose [worker.scratch] may be large. It then comes from
// the pool, which can refuse it.
func (r *run) eachWithScratch(tasks, bytes int, do func(w *worker, task int) error) error {
	count := r.hire(tasks)
	for i := 0; i < count && bytes > ownScratch; i++ {
		var err error
		if r.workers[i].lent, err = r.temporary(bytes); err != nil {
			return err
		}
	}
	return r.share(count, tasks, do)
}

// worker is what one goroutine needs to run tasks.
type worker struct {
	run *run
	membership
	task int
	// calling is the user's function that is running, if any.
	calling *graph.Func
	own     []uint64
	// lent takes the place of own until the step ends; see [run.eachWithScratch].
	lent unsafe.Pointer
	registers
}

func (w *worker) panicked(cause any) error {
	f := w.calling
	if f == nil {
		return fmt.Errorf("internal error in the host engine: %v", cause)
	}
	w.calling = nil
	return &engine.Fault{Message: fmt.Sprintf("function %s panicked: %v", f.Name, cause)}
}

// errOvertaken never leaves each, which prefers the lower task's error.
var errOvertaken = errors.New("an earlier task failed")

// interrupted returns an error if the task should be given up. A long task that
// evaluates no tiles must call it now and then.
func (w *worker) interrupted() error {
	if w.run.failed.Load() < int64(w.task) {
		return errOvertaken
	}
	return w.run.ctx.Err()
}

// scratch returns the worker's own memory for an algorithm's use, with undefined
// contents, until the next call. A large size needs [run.eachWithScratch].
func (w *worker) scratch(bytes int) unsafe.Pointer {
	if w.lent != nil {
		return w.lent
	}
	return grow(&w.own, bytes)
}

// callsAtOnce is how many calls of a function to make between two looks at the context. One
// that may loop can take any time.
func callsAtOnce(f *graph.Func) int {
	if f.Cost < loopingCost {
		return math.MaxInt32
	}
	return 16
}

// call runs a user's function. Only a task may call it, because it may panic.
func (w *worker) call(f *graph.Func, n int, args, results []unsafe.Pointer) error {
	w.calling = f
	err := f.Loop(n, args, results)
	w.calling = nil
	if err != nil {
		return &engine.Fault{Message: err.Error()}
	}
	return nil
}

// checkLoop refuses a function that the host cannot run.
func checkLoop(f *graph.Func) error {
	if f.Loop == nil {
		return fmt.Errorf("function %s has only OpenCL C, which the host engine cannot run; give it a Go loop, or open an OpenCL device", f.Name)
	}
	return nil
}

// grow makes *words hold at least the given bytes from the start of a cache line, and returns that.
func grow(words *[]uint64, bytes int) unsafe.Pointer {
	if n := (bytes+cacheLine)/8 + 1; len(*words) < n {
		*words = make([]uint64, n)
	}
	return aligned(*words)
}

// aligned is the first start of a cache line among some words.
func aligned(words []uint64) unsafe.Pointer {
	start := unsafe.Pointer(&words[0])
	return unsafe.Add(start, -uintptr(start)%cacheLine)
}

func ceilDiv(n, unit int) int { return (n + unit - 1) / unit }
