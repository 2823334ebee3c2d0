package opencl

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/diagnose/profile"
	"github.com/clove/clove/internal/engine"
)

// Engine is an [engine.Engine] on one in-order queue.
type Engine struct {
	// Traits are the device's. A test may take features away before the first plan.
	Traits cl.Traits

	name     string
	queue    *cl.Queue
	owned    bool // whether Close closes the queue and its context
	limits   plan.Limits
	compiler *skeleton.Driver
	pool     *engine.Pool
	counters engine.Counters
	recorder *profile.Slot
	staging  staging
	failure  atomic.Pointer[error]
	// copying is read-locked while a remote device's transfer touches a caller's slice.
	copying sync.RWMutex
	// building is read-locked by each build that its caller may leave behind.
	building sync.RWMutex

	turn engine.Turn // guards run, queued and mark
	run  run
	// queued counts the launches since mark was queued.
	queued int
	mark   *cl.Event
}

// Open returns an engine with a context and a queue of its own.
func Open(d *cl.Device) (*Engine, error) {
	if d.Traits().Remote {
		return openRemote(d)
	}
	return open(d)
}

func open(d *cl.Device) (*Engine, error) {
	c, err := cl.NewContext(d)
	if err != nil {
		return nil, err
	}
	q, err := c.NewQueue(d)
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	e, err := Adopt(q)
	if err != nil {
		return nil, errors.Join(err, q.Close(), c.Close())
	}
	e.owned = true
	return e, nil
}

// Adopt returns an engine on a queue that stays its owner's to close.
func Adopt(q *cl.Queue) (*Engine, error) {
	switch {
	case q.Handle() == 0:
		return nil, errors.New("the queue is nil or closed")
	case q.Flags()&cl.OutOfOrder != 0:
		return nil, errors.New("the queue is out of order, and arrays need one that is in order")
	}
	d := q.Device()
	info, traits := d.Info(), d.Traits()
	if !info.EndianLittle {
		return nil, fmt.Errorf("%s is big-endian: %w", info.Name, errors.ErrUnsupported)
	}
	target, err := skeleton.TargetOf(d)
	if err != nil {
		return nil, err
	}
	e := &Engine{
		Traits: traits, name: d.String(), queue: q, turn: engine.NewTurn(),
		limits: plan.Limits{
			Nodes: 512, ArgumentBytes: min(max(info.MaxParameterSize, 256), 4096), InPlace: target.Tier == skeleton.CPU,
		},
	}
	e.run.engine, e.run.Queue = e, q
	e.recorder = profile.ContextSlot(q.Context())
	var flags []string
	if traits.CorrectlyRoundedDivideSqrt {
		flags = append(flags, "-cl-fp32-correctly-rounded-divide-sqrt")
	}
	e.compiler = skeleton.NewDriver(q.Context(), target, cl.Flags(flags...))
	e.compiler.Built = func(cached bool) {
		e.counters.Builds.Add(1)
		if cached {
			e.counters.DiskHits.Add(1)
		}
	}
	e.pool = e.newPool(info)
	e.staging.init()
	return e, nil
}

// OnBuild has f called in the course of each build, which lets a test hold one up. It must come
// before the first plan.
func (e *Engine) OnBuild(f func()) {
	count := e.compiler.Built
	e.compiler.Built = func(cached bool) {
		count(cached)
		f()
	}
}

// Queue is the queue on which all of the engine's work runs.
func (e *Engine) Queue() *cl.Queue { return e.queue }

// Tier is the shape of kernel that the engine uses.
func (e *Engine) Tier() skeleton.Tier { return e.compiler.Target().Tier }

// Limits implements [engine.Engine].
func (e *Engine) Limits() plan.Limits {
	limits := e.limits
	limits.CheapDouble = e.Tier() == skeleton.CPU && e.Traits.Float64
	return limits
}

// Pool implements [engine.Engine].
func (e *Engine) Pool() *engine.Pool { return e.pool }

// Counters implements [engine.Engine].
func (e *Engine) Counters() *engine.Counters { return &e.counters }

// failed returns the failure after which the device cannot be trusted, if there was one.
func (e *Engine) failed() error {
	if err := e.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// check classes the error of a call to the driver.
func (e *Engine) check(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, cl.ErrOutOfMemory) {
		return fmt.Errorf("%w: %w", engine.ErrOutOfMemory, err)
	}
	if _, fromDriver := errors.AsType[cl.Status](err); fromDriver {
		return e.fail(err)
	}
	return err
}

func (e *Engine) fail(err error) error {
	switch lost := e.queue.Device().Err(); {
	case lost != nil:
		err = lost // whatever else the driver made of it
	case e.Traits.Remote && errors.Is(err, cl.DeviceNotAvailable):
		err = fmt.Errorf("%s is lost: %w", e.name, err)
	default:
		err = fmt.Errorf("%s has failed, and must be opened again: %w", e.name, err)
	}
	e.failure.CompareAndSwap(nil, &err)
	return e.failed()
}

// await waits for an event. Any failure of queued work leaves arrays in doubt.
func (e *Engine) await(ctx context.Context, event *cl.Event) error {
	if e.Traits.Remote {
		// It is [Remote] that abandons the wait, and the driver's own ends sooner than a poll.
		ctx = context.Background()
	}
	err := event.Wait(ctx)
	if err != nil && !errors.Is(err, ctx.Err()) {
		return e.fail(err)
	}
	return err
}

// Wait implements [engine.Engine].
func (e *Engine) Wait(ctx context.Context) error {
	if err := e.failed(); err != nil {
		return err
	}
	marker, err := e.queue.Marker()
	if err != nil {
		return e.check(err)
	}
	defer marker.Close()
	return e.await(ctx, marker)
}

// take gets the turn to queue work.
func (e *Engine) take(ctx context.Context) error {
	if err := e.failed(); err != nil {
		return err
	}
	err := e.turn.Take(ctx)
	if err == nil && e.Traits.Remote {
		// A call that was abandoned must not queue its work after that of later calls.
		if err = ctx.Err(); err != nil {
			e.turn.Give()
		}
	}
	return err
}

// markEvery is the number of launches between marks. At most twice as many are queued,
// beyond those of one evaluation.
const markEvery = 1024

// throttle keeps a loop from running far ahead of the device. It needs the turn.
func (e *Engine) throttle(ctx context.Context) (err error) {
	if e.queued < markEvery {
		return nil
	}
	if e.mark != nil {
		if err := e.await(ctx, e.mark); err != nil {
			return err
		}
		_ = e.mark.Close()
	}
	e.queued = 0
	e.mark, err = e.queue.Marker()
	return e.check(err)
}

// Close implements [engine.Engine].
func (e *Engine) Close() error {
	var err error
	if e.failed() == nil {
		err = e.Wait(context.Background())
	}
	e.pool.Close()
	err = errors.Join(err, e.mark.Close(), e.staging.close())
	if e.building.TryLock() {
		return errors.Join(err, e.release())
	}
	// A build cannot be interrupted, and nobody wants its result.
	go func() {
		e.building.Lock()
		_ = e.release() // nobody is left to tell
	}()
	return err
}

// release closes what a build uses.
func (e *Engine) release() error {
	err := e.compiler.Close()
	if e.owned {
		err = errors.Join(err, e.queue.Close(), e.queue.Context().Close())
	}
	return err
}
