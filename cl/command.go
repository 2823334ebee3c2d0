package cl

import (
	"cmp"
	"runtime"
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// An Option ties a command to events. Commands take options, except those that
// return an event, which take the events to wait for.
type Option struct {
	after  []*Event
	record **Event
}

// After makes a command wait for events, which may come from any queue of the
// context.
func After(events ...*Event) Option { return Option{after: events} }

// Record stores the command's event in *event, for the caller to close. Without
// it no event is made.
func Record(event **Event) Option { return Option{record: event} }

// A command collects what one clEnqueue… call uses, and keeps it alive. The
// first error sticks, and run returns it.
type command struct {
	name    string
	queue   *Queue
	err     error
	held    []*object
	wait    []uintptr
	gates   gates
	records []**Event
	// owners are other queues, which order the work on borrowed memory.
	owners []*Queue
	// pin holds Go memory that the driver uses after run has returned.
	pin *runtime.Pinner
	// blocking says that the driver's call waits for the command.
	blocking bool
	// needsEvent makes the driver give an event although nobody uses it.
	needsEvent bool
	// recording is set if the command is profiled.
	recording *recording
	// more says that further steps follow.
	more   bool
	event  uintptr
	status int32
}

// begin starts a command, which the caller must end.
//
//go:noinline
func (q *Queue) begin(name string, options []Option) *command {
	c := &command{name: name, queue: q}
	o, err := q.ref().acquire(name, "queue")
	if err != nil {
		c.err = err
		return c
	}
	c.held = append(c.held, o)
	for _, option := range options {
		if option.record != nil {
			c.records = append(c.records, option.record)
		}
		for _, e := range option.after {
			c.waitFor(e)
		}
	}
	return c
}

// async starts a command for transfer, which must end it, and returns its event.
func (q *Queue) async(name string, after []*Event, transfer func(*command) error) (*Event, error) {
	var e *Event
	err := transfer(q.begin(name, []Option{After(after...), Record(&e)}))
	return e, err
}

func (c *command) end() {
	if c.pin != nil {
		c.pin.Unpin()
	}
	for _, o := range c.held {
		o.drop()
	}
}

func (c *command) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *command) refuse(format string, args ...any) { c.fail(refuse(c.name, format, args...)) }

// use acquires an object for the command and reports whether all is well so far.
func (c *command) use(h *handle, what string) bool {
	if c.err != nil {
		return false
	}
	o, err := h.acquire(c.name, what)
	if err != nil {
		c.err = err
		return false
	}
	c.held = append(c.held, o)
	return true
}

// inContext checks that something belongs to the queue's context.
func (c *command) inContext(context *Context, what string) bool {
	if !context.same(c.queue.context) {
		c.refuse("the %s belongs to another context than the queue", what)
	}
	return c.err == nil
}

func (c *command) waitFor(e *Event) {
	if !c.use(e.ref(), "event to wait for") || !c.inContext(e.context, "event to wait for") {
		return
	}
	if c.queue.context.unsetEvents.Load() > 0 {
		c.queue.gated.Store(true)
	}
	// A command that was never flushed may never start.
	if e.queue != nil && e.queue != c.queue {
		c.fail(e.queue.flush())
	}
	c.gates = c.gates.with(e.gates)
	c.fail(c.gates.failure())
	c.wait = append(c.wait, e.handle.obj.raw)
}

// useMemory acquires a memory object and returns its cl_mem.
func (c *command) useMemory(m *memory, what string) uintptr {
	if !c.use(m.ref(), what) || !c.inContext(m.context, what) {
		return 0
	}
	c.follow(m.owner)
	return m.handle.obj.raw
}

// follow puts the command between the earlier and the later work of owner.
func (c *command) follow(owner *Queue) {
	if c.err != nil || owner == nil || owner == c.queue || slices.Contains(c.owners, owner) {
		return
	}
	marker, err := owner.Marker()
	if err != nil {
		c.err = err
		return
	}
	defer marker.Close()
	c.waitFor(marker)
	c.owners = append(c.owners, owner)
}

// host prepares a transfer with the Go memory at p, and returns its cl_bool. If
// the call does not block, the memory stays pinned until the command ends.
func (c *command) host(p unsafe.Pointer, blocking bool) uintptr {
	if c.blocking = blocking; !blocking {
		c.pin = new(runtime.Pinner)
		c.pin.Pin(p)
	}
	return cBool(blocking)
}

// skip stands in for a command with nothing to do, which some drivers refuse.
func (c *command) skip() error {
	if c.err != nil || len(c.records) == 0 && len(c.wait) == 0 {
		return c.err
	}
	return c.run(driver.EnqueueMarkerWithWaitList)
}

// run calls f with the queue, args, the wait list and the place for the event.
//
//go:uintptrescapes
func (c *command) run(f driver.Func, args ...uintptr) error {
	if c.err != nil {
		return c.err
	}
	result := c.queue.context.api.Invoke(f, c.frame(args))
	return c.finish(c.queue.device.blameWatchdog(check(f, result)))
}

// runMap is run for the calls that return an address.
//
//go:uintptrescapes
func (c *command) runMap(f driver.Func, args ...uintptr) (unsafe.Pointer, error) {
	if c.err != nil {
		return nil, c.err
	}
	address := c.queue.context.api.Invoke(f, append(c.frame(args), uintptr(unsafe.Pointer(&c.status))))
	if err := check(f, uintptr(c.status)); err != nil {
		if c.recording != nil {
			c.endRecording(true)
		}
		return nil, c.queue.device.blameWatchdog(err)
	}
	return driver.Pointer(address), c.finish(nil)
}

// frame holds addresses inside c, which is safe because begin, never being
// inlined, always puts c on the heap.
func (c *command) frame(args []uintptr) []uintptr {
	if c.blocking {
		c.queue.awaitUserEvents()
	}
	var event uintptr
	if len(c.records) > 0 || len(c.owners) > 0 || c.pin != nil || c.recording != nil || c.needsEvent {
		event = uintptr(unsafe.Pointer(&c.event))
	}
	queue := c.queue.handle.obj.raw
	if c.recording != nil {
		queue = c.beginRecording()
	}
	frame := append(make([]uintptr, 0, len(args)+5), queue)
	return append(append(frame, args...), uintptr(len(c.wait)), uintptr(first(c.wait)), event)
}

func (c *command) finish(err error) error {
	if c.recording != nil {
		c.endRecording(err != nil)
	}
	c.queue.queued()
	if c.blocking {
		c.queue.flushOutput()
		if err == nil {
			c.fail(cmp.Or(c.queue.lost(), c.gates.failure()))
		}
	}
	if err != nil || c.event == 0 {
		return cmp.Or(err, c.err)
	}
	e := ownEvent(c.queue.context, c.queue, c.event, c.pin)
	e.gates, c.pin = slices.Clip(c.gates), nil
	for _, owner := range c.owners {
		c.fail(owner.Barrier(After(e)))
	}
	if c.err != nil || len(c.records) == 0 {
		return cmp.Or(c.err, e.Close())
	}
	for _, record := range c.records {
		*record = e
	}
	return nil
}
