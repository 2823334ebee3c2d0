// Package engine is the narrow interface between nd and the two engines that run
// plans, with what they share: the memory pool, the limits on the process's memory,
// the lock on the queue and the counters.
package engine

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// Engine runs plans and transfers in the order in which they are given. It is
// safe for concurrent use. A context ends a wait, and a caller's slice is never
// touched after the call returns.
type Engine interface {
	// Limits are what one kernel may hold.
	Limits() plan.Limits
	// Pool holds all of the engine's memory.
	Pool() *Pool
	// Counters counts the engine's work.
	Counters() *Counters
	// Prepare makes a plan ready to run any number of times, from any goroutine. If the
	// context ends first, a build that has begun goes on, and serves a later call.
	Prepare(ctx context.Context, p *plan.Plan) (Program, error)
	// Source returns the code that would run one step, or nothing if there is none
	// to show.
	Source(p *plan.Plan, step int) (string, error)
	// Write copies src into a block, from a byte offset.
	Write(ctx context.Context, dst *Block, offset int, src []byte) error
	// Read fills dst from a block, from a byte offset.
	Read(ctx context.Context, dst []byte, src *Block, offset int) error
	// Wait returns when all that was queued has run.
	Wait(ctx context.Context) error
	// Close waits for queued work and frees everything. No other call is in
	// progress, and none follows.
	Close() error
}

// Program is a prepared plan.
type Program interface {
	// Run queues the plan's steps, through [Pool.Run] and with no other work
	// between them. If the plan can fail on data, it waits, and returns a [*Fault]
	// for a failure.
	Run(ctx context.Context, frame *Frame) error
}

// Frame holds what one run of a plan works on.
type Frame struct {
	// Blocks has the memory of each of the plan's buffers. The arrays' blocks are
	// there from the start, and are nil for an empty array.
	Blocks  []*Block
	Scalars []graph.Value
}

// ErrOutOfMemory is the cause of a failure to allocate.
var ErrOutOfMemory = errors.New("out of memory")

// ErrStreamed is the refusal of an array that is not on a device.
var ErrStreamed = errors.New("the array is a streamed file or slice, which only package stream can read")

// ErrData is the cause of every [Fault].
var ErrData = errors.New("bad data")

// Fault is a failure on data, such as an index out of range.
type Fault struct{ Message string }

// Error returns the message.
func (f *Fault) Error() string { return f.Message }

// Unwrap returns [ErrData].
func (f *Fault) Unwrap() error { return ErrData }

// Counters counts an engine's work.
type Counters struct {
	// Launches counts kernels on a driver, and steps on the host.
	Launches atomic.Int64
	// Builds counts programs that the engine did not have in memory, and DiskHits
	// those of them that the disk cache had.
	Builds, DiskHits     atomic.Int64
	Uploaded, Downloaded atomic.Int64
}

// Turn is a lock for which a wait can be abandoned.
type Turn chan struct{}

// NewTurn returns an unlocked Turn.
func NewTurn() Turn { return make(Turn, 1) }

// Take locks the turn, unless the context ends first.
func (t Turn) Take(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case t <- struct{}{}:
		return nil
	default:
	}
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Give unlocks the turn.
func (t Turn) Give() { <-t }
