package cl

import (
	"context"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// MapMode says what the host will do with mapped memory.
type MapMode uint64

// The modes.
const (
	MapRead      MapMode = 1
	MapWrite     MapMode = 2
	MapReadWrite         = MapRead | MapWrite
	// MapOverwrite is for writing all of it: the old contents are not fetched.
	MapOverwrite MapMode = 4
)

func (c *command) mayMap(m *memory, mode MapMode) {
	if mode < MapRead || mode > MapOverwrite {
		c.refuse("the mode must be MapRead, MapWrite, MapReadWrite or MapOverwrite")
	}
	if m != nil {
		c.hostMay(m, mode&MapRead != 0, mode != MapRead)
	}
}

// A Mapping is the driver's memory, seen as a Go slice. The collector cannot see
// who uses that slice, so only Close ends a Mapping.
type Mapping[T any] struct {
	handle handle
	data   []T
}

// Map waits until n elements from offset can be used as a slice. No command may
// touch them until the mapping is closed.
func (b *Buffer[T]) Map(q *Queue, offset, n int, mode MapMode, options ...Option) (*Mapping[T], error) {
	c := q.begin("Buffer.Map", options)
	defer c.end()
	elem := sizeOf[T]()
	raw := c.useRange(b.memory(), "buffer", offset, n, elem)
	c.mayMap(b.memory(), mode)
	if c.err != nil || n == 0 {
		if err := c.skip(); err != nil {
			return nil, err
		}
		return new(Mapping[T]), nil
	}
	c.blocking = true
	upload := c.maps(mode, b.mem.flags, raw, n*elem)
	address, err := c.runMap(driver.EnqueueMapBuffer, raw, cBool(true), uintptr(mode), uintptr(offset*elem), uintptr(n*elem))
	if address == nil {
		return nil, err
	}
	m := newMapping[T](q, b.mem.handle.obj, address, n, upload, driver.EnqueueUnmapMemObject, raw, uintptr(address))
	if err != nil {
		_ = m.Close()
		return nil, err
	}
	return m, nil
}

// newMapping holds q and the mapped object until it has called unmap with args, which
// a profile counts as an upload of so many bytes.
func newMapping[T any](q *Queue, mapped *object, address unsafe.Pointer, n, upload int, unmap driver.Func, args ...uintptr) *Mapping[T] {
	m := &Mapping[T]{data: unsafe.Slice((*T)(address), n)}
	q.handle.obj.hold()
	m.handle.ownUntilClosed(&object{parent: mapped, free: func() error {
		var e *Event
		c := q.beginHeld()
		defer c.end()
		c.records = []**Event{&e}
		if upload > 0 {
			c.transfers(false, mapped.raw, upload)
		}
		if err := c.run(unmap, args...); err != nil {
			return err
		}
		defer e.Close()
		return e.Wait(context.Background())
	}})
	return m
}

// beginHeld starts a command on a queue that the caller holds, and that may be
// closed. The command takes over the hold.
//
//go:noinline
func (q *Queue) beginHeld() *command {
	return &command{queue: q, held: []*object{q.handle.obj}}
}

// NewPinned allocates n elements of page-locked host memory, which a GPU reads
// and writes several times faster than Go's. Use its slice with [Buffer.Read],
// [Buffer.Write] and their asynchronous forms, and close it after they complete.
func NewPinned[T any](q *Queue, n int) (*Mapping[T], error) {
	o, err := q.ref().acquire("NewPinned", "queue")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	b, err := newBuffer[T]("NewPinned", q.context, n, nil, 0, []MemFlags{AllocHost})
	if err != nil {
		return nil, err
	}
	defer b.Close()
	return b.Map(q, 0, n, MapReadWrite)
}

// Slice returns the mapped elements, or nil after Close. The slice must not be
// used after Close.
func (m *Mapping[T]) Slice() []T {
	if m == nil || !m.handle.open() {
		return nil
	}
	return m.data
}

// Close ends the mapping, and waits until every queue can see what was written.
func (m *Mapping[T]) Close() error {
	if m == nil {
		return nil
	}
	return m.handle.close()
}
