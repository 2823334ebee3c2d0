package cl

import (
	"github.com/clove/clove/internal/driver"
)

// useRange acquires a buffer, checks n elements from offset against it, and
// returns its cl_mem.
func (c *command) useRange(m *memory, what string, offset, n, elem int) uintptr {
	raw := c.useMemory(m, what)
	if c.err == nil && !within(offset, n, m.size/elem) {
		c.refuse("%d elements from %d do not fit in a %s of %d", n, offset, what, m.size/elem)
	}
	return raw
}

// Read fills dst from the elements that start at offset, and waits for that.
func (b *Buffer[T]) Read(q *Queue, offset int, dst []T, options ...Option) error {
	return b.transfer(q.begin("Buffer.Read", options), driver.EnqueueReadBuffer, offset, dst, true)
}

// Write copies src to the elements that start at offset. When it returns, src
// may be changed.
func (b *Buffer[T]) Write(q *Queue, offset int, src []T, options ...Option) error {
	return b.transfer(q.begin("Buffer.Write", options), driver.EnqueueWriteBuffer, offset, src, true)
}

// ReadAsync is Read without the wait. Leave dst alone until the event completes;
// it stays pinned that long, even if the event is closed.
func (b *Buffer[T]) ReadAsync(q *Queue, offset int, dst []T, after ...*Event) (*Event, error) {
	return q.async("Buffer.ReadAsync", after, func(c *command) error { return b.transfer(c, driver.EnqueueReadBuffer, offset, dst, false) })
}

// WriteAsync is Write without the wait. Do not change src until the event
// completes; it stays pinned that long, even if the event is closed.
func (b *Buffer[T]) WriteAsync(q *Queue, offset int, src []T, after ...*Event) (*Event, error) {
	return q.async("Buffer.WriteAsync", after, func(c *command) error { return b.transfer(c, driver.EnqueueWriteBuffer, offset, src, false) })
}

// transfer ends c.
func (b *Buffer[T]) transfer(c *command, f driver.Func, offset int, host []T, blocking bool) error {
	defer c.end()
	elem := sizeOf[T]()
	raw := c.useRange(b.memory(), "buffer", offset, len(host), elem)
	c.hostMay(b.memory(), f == driver.EnqueueReadBuffer, f == driver.EnqueueWriteBuffer)
	if len(host) == 0 {
		return c.skip()
	}
	c.transfers(f == driver.EnqueueReadBuffer, raw, len(host)*elem)
	return c.run(f, raw, c.host(first(host), blocking), uintptr(offset*elem), uintptr(len(host)*elem), uintptr(first(host)))
}

// Copy queues a copy of n elements, from src at srcOffset to b at offset. The
// two runs must not overlap.
func (b *Buffer[T]) Copy(q *Queue, offset int, src *Buffer[T], srcOffset, n int, options ...Option) error {
	c := q.begin("Buffer.Copy", options)
	defer c.end()
	elem := sizeOf[T]()
	to := c.useRange(b.memory(), "destination", offset, n, elem)
	from := c.useRange(src.memory(), "source", srcOffset, n, elem)
	if c.err != nil || n == 0 {
		return c.skip()
	}
	distance := b.mem.origin + offset*elem - src.mem.origin - srcOffset*elem
	if b.mem.root == src.mem.root && max(distance, -distance) < n*elem {
		return refuseAs(MemCopyOverlap, c.name, "%s", advice[MemCopyOverlap])
	}
	c.copies(n * elem)
	return c.run(driver.EnqueueCopyBuffer, from, to, uintptr(srcOffset*elem), uintptr(offset*elem), uintptr(n*elem))
}

// MigrateFlags modify [Buffer.Migrate].
type MigrateFlags uint64

const (
	// MigrateToHost moves the memory to the host instead of the queue's device.
	MigrateToHost MigrateFlags = 1 << iota
	// MigrateDiscard says that the contents need not survive the move.
	MigrateDiscard
)

// Migrate queues moving the buffer to q's device, ahead of its use there.
func (b *Buffer[T]) Migrate(q *Queue, flags MigrateFlags, options ...Option) error {
	return b.memory().migrate("Buffer.Migrate", q, flags, options)
}

func (m *memory) migrate(name string, q *Queue, flags MigrateFlags, options []Option) error {
	c := q.begin(name, options)
	defer c.end()
	list := []uintptr{c.useMemory(m, "memory")}
	if list[0] == 0 {
		return c.skip()
	}
	return c.run(driver.EnqueueMigrateMemObjects, 1, uintptr(first(list)), uintptr(flags))
}
