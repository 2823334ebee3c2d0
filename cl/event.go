package cl

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// An Event tells how far a command has come.
type Event struct {
	handle  handle
	context *Context
	queue   *Queue // nil for a user event
	// unpin lets go of the command's Go memory; nil if it has none.
	unpin func()

	// gates are the user events that the command waited for, directly or not.
	gates gates

	watch sync.Once
	done  chan struct{}
}

// EventState is a stage in the life of a command.
type EventState uint32

// A command goes from Queued to Complete.
const (
	Complete EventState = iota
	Running
	Submitted
	Queued
)

// String names the state.
func (s EventState) String() string {
	return enumName(s, Complete, "complete", "running", "submitted", "queued")
}

// ownEvent wraps an event. The memory in pin stays pinned until the command
// ends, however early the event is closed.
func ownEvent(c *Context, q *Queue, raw uintptr, pin *runtime.Pinner) *Event {
	e := &Event{context: c, queue: q}
	o := &object{api: c.api, raw: raw, release: driver.ReleaseEvent, parent: c.handle.obj}
	if q != nil {
		o.parent = q.handle.obj
	}
	if pin != nil {
		unpin := sync.OnceFunc(pin.Unpin)
		release := func() error {
			unpin()
			return call(c.api, driver.ReleaseEvent, raw)
		}
		e.unpin = unpin
		o.free = func() error {
			if state, _ := eventState(o); state == Complete {
				return release()
			}
			o.parent.hold()
			go func() {
				defer o.parent.drop()
				_ = poll(context.Background(), o, q, 0) // a failed command has ended too
				_ = release()
			}()
			return nil
		}
	}
	e.handle.own(o)
	return e
}

func (e *Event) ref() *handle {
	if e == nil {
		return nil
	}
	return &e.handle
}

// Handle returns the cl_event. It is valid until Close.
func (e *Event) Handle() uintptr { return e.ref().raw() }

// Close releases the event. The command is not affected.
func (e *Event) Close() error { return e.ref().close() }

// State returns how far the command has come. One that failed is Complete,
// with its error.
func (e *Event) State() (EventState, error) {
	o, err := e.ref().acquire("Event.State", "event")
	if err != nil {
		return Complete, err
	}
	defer o.drop()
	state, err := eventState(o)
	if state == Complete && err == nil {
		err = cmp.Or(e.queue.lost(), e.gates.failure())
	}
	return state, e.explain(err)
}

func (e *Event) explain(err error) error {
	if e.queue == nil {
		return err
	}
	return e.queue.device.blameWatchdog(err)
}

// queuedCommand is the Call of an error that an event reports.
const queuedCommand = "queued command"

func eventState(o *object) (EventState, error) { return newStateQuery(o).ask() }

// A stateQuery asks for an event's state any number of times without allocating, since a
// wait on a GPU asks thousands of times.
type stateQuery struct {
	api    *driver.Table
	frame  [5]uintptr
	status int32
}

// newStateQuery is not inlined, so that the status, whose address the frame holds, is on the heap.
//
//go:noinline
func newStateQuery(event *object) *stateQuery {
	const executionStatus = 0x11D3
	q := &stateQuery{api: event.api}
	q.frame = [...]uintptr{event.raw, executionStatus, 4, uintptr(unsafe.Pointer(&q.status)), 0}
	return q
}

func (q *stateQuery) ask() (EventState, error) {
	if err := check(driver.GetEventInfo, q.api.Invoke(driver.GetEventInfo, q.frame[:])); err != nil {
		return Complete, err
	}
	if q.status < 0 {
		return Complete, driverError(queuedCommand, Status(q.status))
	}
	return EventState(q.status), nil
}

// Command names the kind of command that the event belongs to, such as
// "ndrange-kernel" or "read-buffer".
func (e *Event) Command() (string, error) {
	o, err := e.ref().acquire("Event.Command", "event")
	if err != nil {
		return "", err
	}
	defer o.drop()
	const commandType, firstCommand = 0x11D1, 0x11F0
	kind, err := ask(o.api, driver.GetEventInfo, o.raw).number(commandType)
	if err != nil {
		return "", err
	}
	return enumName(uint32(kind), firstCommand, commandNames...), nil
}

var commandNames = strings.Fields(`ndrange-kernel task native-kernel read-buffer write-buffer copy-buffer read-image
	write-image copy-image copy-image-to-buffer copy-buffer-to-image map-buffer map-image unmap-mem-object marker
	acquire-gl-objects release-gl-objects read-buffer-rect write-buffer-rect copy-buffer-rect user barrier
	migrate-mem-objects fill-buffer fill-image svm-free svm-memcpy svm-memfill svm-map svm-unmap svm-migrate-mem`)

// Wait returns when the command has ended, with its error, or when ctx is done,
// with ctx's. The command goes on in that case.
func (e *Event) Wait(ctx context.Context) error {
	o, err := e.ref().acquire("Event.Wait", "event")
	if err != nil {
		return err
	}
	defer o.drop()
	// A simulator's blocking wait would keep every other goroutine out of it.
	if device := e.context.devices[0]; ctx != nil && ctx.Done() != nil || device.traits.Simulator {
		if ctx == nil {
			ctx = context.Background()
		}
		// A sleep can last a millisecond, which is long beside a GPU's kernel. A
		// CPU driver needs the core more than the waiter does.
		spin := 4 * time.Millisecond
		if device.traits.Kind == CPU {
			spin = 100 * time.Microsecond
		}
		err = poll(ctx, o, e.queue, spin)
	} else if err = call(o.api, driver.WaitForEvents, 1, uintptr(unsafe.Pointer(&o.raw))); err != nil {
		if _, cause := eventState(o); cause != nil {
			err = cause
		}
	}
	if errors.Is(err, DeviceNotAvailable) {
		return cmp.Or(e.queue.lost(), e.explain(err)) // the driver does not name the server
	} else if err != nil {
		return e.explain(err)
	}
	e.ended()
	return cmp.Or(e.queue.lost(), e.gates.failure())
}

func (e *Event) ended() {
	if e.unpin != nil {
		e.unpin()
	}
	if e.queue != nil {
		e.queue.flushOutput()
	}
}

// poll watches an event's state: without pause for a while, then between sleeps
// that grow with the time already spent.
func poll(ctx context.Context, event *object, q *Queue, spin time.Duration) error {
	start, query := time.Now(), newStateQuery(event)
	for flushed := q == nil; ; {
		if !flushed && !q.stalled() {
			if err := q.flush(); err != nil {
				return err
			}
			flushed = true
		}
		if state, err := query.ask(); state == Complete {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		// A wait that cannot be abandoned guards memory, which the driver may yet use.
		if ctx.Done() != nil {
			if err := q.lost(); err != nil {
				return err
			}
		}
		// Yielding while it spins would move the goroutine between threads, which
		// costs tens of microseconds. The driver's call already frees the processor.
		if waited := time.Since(start); waited >= spin {
			time.Sleep(min(max(waited/32, 20*time.Microsecond), 2*time.Millisecond))
		}
	}
}

// Done returns a channel that is closed when the command has ended; [Event.Wait]
// then returns its error at once. If the event is already closed, so is the
// channel.
func (e *Event) Done() <-chan struct{} {
	if e == nil {
		e = new(Event)
	}
	e.watch.Do(func() {
		e.done = make(chan struct{})
		o, err := e.handle.acquire("Event.Done", "event")
		if err != nil {
			close(e.done)
			return
		}
		go func() {
			defer close(e.done)
			defer o.drop()
			if poll(context.Background(), o, e.queue, 0) == nil {
				e.ended()
			}
		}()
	})
	return e.done
}

// Profile holds a command's times, on the device's clock.
type Profile struct {
	Queued    time.Duration `cl:"CL_PROFILING_COMMAND_QUEUED,0x1280"`
	Submitted time.Duration `cl:"CL_PROFILING_COMMAND_SUBMIT,0x1281"`
	Started   time.Duration `cl:"CL_PROFILING_COMMAND_START,0x1282"`
	Ended     time.Duration `cl:"CL_PROFILING_COMMAND_END,0x1283"`
}

// Duration returns how long the command ran.
func (p Profile) Duration() time.Duration { return p.Ended - p.Started }

// Profile returns the times of a completed command from a queue with [Profiling].
func (e *Event) Profile() (Profile, error) {
	const name = "Event.Profile"
	var p Profile
	o, err := e.ref().acquire(name, "event")
	if err != nil {
		return p, err
	}
	defer o.drop()
	if e.queue == nil || e.queue.flags&Profiling == 0 {
		return p, refuse(name, "the event has no times; make its queue with cl.Profiling")
	}
	state, err := eventState(o)
	if err != nil {
		return p, err
	}
	if state != Complete {
		return p, refuse(name, "the command is still %s; wait for it first", state)
	}
	return e.queue.device.times(o)
}

// times reads the times of a completed command of the device.
func (d *Device) times(event *object) (p Profile, err error) {
	err = ask(event.api, driver.GetEventProfilingInfo, event.raw).fill(&p, nil)
	if d.traits.Faults&Faults(driver.MachTicks) != 0 {
		for _, t := range []*time.Duration{&p.Queued, &p.Submitted, &p.Started, &p.Ended} {
			*t = *t/3*125 + *t%3*125/3
		}
	}
	return p, err
}
