package cl

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/clove/clove/internal/driver"
)

// A UserEvent is an event that the host completes. Commands wait for it through
// After(u.Event). Closing or dropping it first fails it, so that they do not
// wait for ever.
type UserEvent struct {
	*Event
	set func(Status) error
}

// abandoned is the status of a user event that was failed.
const abandoned = ExecStatusErrorForEventsInWaitList

// A gate holds the status of a user event, once it has one.
type gate = atomic.Pointer[Status]

// Intel cancels the commands behind a failed user event, yet reports them
// complete. So each command remembers its gates.
type gates []*gate

func (g gates) failure() error {
	for _, one := range g {
		if status := one.Load(); status != nil && *status != 0 {
			return driverError("queued command", *status)
		}
	}
	return nil
}

// with adds those of others that have not been completed.
func (g gates) with(others gates) gates {
	for _, one := range others {
		if status := one.Load(); (status == nil || *status != 0) && !slices.Contains(g, one) {
			g = append(g, one)
		}
	}
	return g
}

// NewUserEvent returns an event that is not complete.
func (c *Context) NewUserEvent() (*UserEvent, error) {
	o, err := c.ref().acquire("Context.NewUserEvent", "context")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	raw, err := create(c.api, driver.CreateUserEvent, o.raw)
	if err != nil {
		return nil, err
	}
	c.unsetEvents.Add(1)
	own := new(gate)
	set := func(status Status) error {
		if !own.CompareAndSwap(nil, &status) {
			return refuse("UserEvent", "the event has already been completed or failed")
		}
		defer c.unsetEvents.Add(-1)
		return call(c.api, driver.SetUserEventStatus, raw, uintptr(status))
	}
	e := &Event{context: c, gates: gates{own}}
	// Those who wait for the event hold it, so failing it cannot wait for them.
	e.handle.own(&object{api: c.api, raw: raw, release: driver.ReleaseEvent, parent: o, closing: func() { _ = set(abandoned) }})
	return &UserEvent{e, set}, nil
}

// Complete lets the commands that wait for the event run.
func (u *UserEvent) Complete() error { return u.finish("UserEvent.Complete", 0) }

// Fail cancels the commands that wait for the event. What else becomes of their
// queues is up to the driver.
func (u *UserEvent) Fail() error { return u.finish("UserEvent.Fail", abandoned) }

func (u *UserEvent) finish(name string, status Status) error {
	if u == nil || u.set == nil {
		return refuse(name, "the event is nil")
	}
	o, err := u.ref().acquire(name, "event")
	if err != nil {
		return err
	}
	defer o.drop()
	return u.set(status)
}

// Close releases the event, after failing it if it is not complete.
func (u *UserEvent) Close() error {
	if u == nil {
		return nil
	}
	return u.Event.Close()
}

// WaitAll waits for each of the events, of any contexts, and returns the first
// error. Unless ctx ends the wait, all the commands have ended when it returns.
func WaitAll(ctx context.Context, events ...*Event) error {
	var failure error
	for _, e := range events {
		if err := e.Wait(ctx); failure == nil {
			failure = err
		}
	}
	return failure
}
