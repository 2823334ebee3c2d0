package cl

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clove/clove/internal/driver"
)

// QueueFlags are the properties of a queue.
type QueueFlags uint64

const (
	// OutOfOrder lets commands run in any order that [After] and barriers allow.
	OutOfOrder QueueFlags = 1 << iota
	// Profiling makes events record their times.
	Profiling
)

// String lists the flags that are set.
func (f QueueFlags) String() string {
	return bitNames(f, "out-of-order-exec-mode", "profiling", "on-device", "on-device-default")
}

// A Queue sends commands to one device. They run in order, unless it was made
// with [OutOfOrder].
type Queue struct {
	handle  handle
	context *Context
	device  *Device
	index   int // of device in the context
	flags   QueueFlags
	// gated is set once a command may have been made to wait for a user event.
	gated atomic.Bool
	// prints is set once a kernel that may call printf has been launched.
	prints atomic.Bool
	// commands counts what a simulator's queue has been given.
	commands atomic.Uint32
	twin     *twinQueue
}

// NewQueue makes a queue for one of the context's devices; nil is the first.
func (c *Context) NewQueue(d *Device, flags ...QueueFlags) (*Queue, error) {
	const name = "Context.NewQueue"
	o, err := c.ref().acquire(name, "context")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	index, err := c.deviceIndex(name, d)
	if err != nil {
		return nil, err
	}
	d = c.devices[index]
	all := union(flags)
	if missing := all &^ d.info.QueueProperties; missing != 0 {
		return nil, unsupported(name, "%s has no queues with %s", d, missing)
	}
	raw, err := create(c.api, driver.CreateCommandQueue, o.raw, d.handle.obj.raw, uintptr(all))
	if err != nil {
		return nil, err
	}
	return c.ownQueue(raw, index, all), nil
}

func (c *Context) ownQueue(raw uintptr, index int, flags QueueFlags) *Queue {
	api, twin := c.api, new(twinQueue)
	q := &Queue{context: c, device: c.devices[index], index: index, flags: flags, twin: twin}
	q.handle.own(&object{api: api, raw: raw, parent: c.handle.obj, free: func() error {
		err := call(api, driver.ReleaseCommandQueue, raw)
		if twin.raw != 0 {
			err = cmp.Or(err, call(api, driver.ReleaseCommandQueue, twin.raw))
		}
		return err
	}})
	return q
}

func union[T ~uint64](flags []T) (all T) {
	for _, f := range flags {
		all |= f
	}
	return all
}

func (q *Queue) ref() *handle {
	if q == nil {
		return nil
	}
	return &q.handle
}

// Context returns the queue's context.
func (q *Queue) Context() *Context { return orZero(q).context }

// Device returns the queue's device.
func (q *Queue) Device() *Device { return orZero(q).device }

// Flags returns the queue's properties.
func (q *Queue) Flags() QueueFlags { return orZero(q).flags }

// Handle returns the cl_command_queue. It is valid until Close.
func (q *Queue) Handle() uintptr { return q.ref().raw() }

// Close releases the queue. Commands that are already in it still run.
func (q *Queue) Close() error {
	o, err := q.ref().acquire("Queue.Close", "queue")
	if err != nil {
		return nil
	}
	if q.stalled() {
		// Releasing the queue would run it.
		go func() {
			q.awaitUserEvents()
			o.drop()
		}()
		return q.handle.close()
	}
	// Events may put off the release, and with it the driver's own flush.
	err = q.flush()
	o.drop()
	return cmp.Or(q.handle.close(), err)
}

// Flush starts the queued commands without waiting for them.
func (q *Queue) Flush() error {
	o, err := q.ref().acquire("Queue.Flush", "queue")
	if err != nil {
		return err
	}
	defer o.drop()
	return q.flush()
}

// flush needs the queue to be acquired or held.
func (q *Queue) flush() error {
	if q.stalled() {
		return nil
	}
	if err := call(q.context.api, driver.Flush, q.handle.obj.raw); err != nil {
		return cmp.Or(q.lost(), q.device.blameWatchdog(err))
	}
	return nil
}

// Finish waits for all queued commands. For a wait that can be cancelled, use
// [Queue.Marker] and [Event.Wait].
func (q *Queue) Finish() error {
	o, err := q.ref().acquire("Queue.Finish", "queue")
	if err != nil {
		return err
	}
	defer o.drop()
	return q.finish()
}

// finish needs the queue to be acquired or held.
func (q *Queue) finish() error {
	q.awaitUserEvents()
	defer q.flushOutput()
	err := call(q.context.api, driver.Finish, q.handle.obj.raw)
	return cmp.Or(q.lost(), q.device.blameWatchdog(err))
}

// Marker returns an event that completes when the given events have, or with
// none, when all earlier commands of the queue have.
func (q *Queue) Marker(after ...*Event) (*Event, error) {
	var e *Event
	c := q.begin("Queue.Marker", []Option{After(after...), Record(&e)})
	defer c.end()
	err := c.run(driver.EnqueueMarkerWithWaitList)
	return e, err
}

// Barrier holds back later commands until the events given with [After] have
// completed, or with none, until all earlier commands have.
func (q *Queue) Barrier(options ...Option) error {
	c := q.begin("Queue.Barrier", options)
	defer c.end()
	return c.run(driver.EnqueueBarrierWithWaitList)
}

// stalled reports whether running the queue could spin for a user event.
// Oclgrind runs commands inside the call that flushes them, and so would hold
// the lock that the event's owner needs.
func (q *Queue) stalled() bool {
	return q.device.traits.Simulator && q.gated.Load() && q.context.unsetEvents.Load() > 0
}

// queued follows each command. Oclgrind runs nothing before a flush, and then
// takes time that grows with the square of the queue's length.
func (q *Queue) queued() {
	if q.device.traits.Simulator && q.commands.Add(1)%256 == 0 {
		_ = q.flush() // the next wait reports a failure
	}
}

func (q *Queue) awaitUserEvents() {
	for q.stalled() {
		time.Sleep(time.Millisecond)
	}
}

func (q *Queue) flushOutput() {
	if q.prints.Load() {
		driver.FlushOutput()
	}
}

// A queueSet holds the queues that have used something which the driver would
// free under their commands.
type queueSet struct {
	lock   sync.Mutex
	queues []*Queue
}

// add needs the queue to be acquired.
func (s *queueSet) add(q *Queue) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if !slices.Contains(s.queues, q) {
		q.handle.obj.hold()
		s.queues = append(s.queues, q)
	}
}

// finish waits for the queues and lets go of them. No add may follow.
func (s *queueSet) finish() error {
	var errs []error
	for _, q := range s.queues {
		errs = append(errs, q.finish())
		q.handle.obj.drop()
	}
	return errors.Join(errs...)
}

// outlastKernels is for a sampler or an image in a buffer, which PoCL frees under
// a queued kernel. There it puts off o's release until the queues in the result
// have finished. Elsewhere it returns nil.
func (c *Context) outlastKernels(o *object) *queueSet {
	if c.devices[0].traits.Family != PoCL {
		return nil
	}
	users := new(queueSet)
	o.free = func() error {
		if len(users.queues) == 0 {
			return call(o.api, o.release, o.raw)
		}
		// Close must not wait: its caller may be the one to complete a user event.
		o.parent.hold()
		go func() {
			defer o.parent.drop()
			_ = users.finish() // a failed command has ended too
			_ = call(o.api, o.release, o.raw)
		}()
		return nil
	}
	return users
}
