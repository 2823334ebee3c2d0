package cl

import (
	"math/bits"
	"slices"

	"github.com/clove/clove/internal/opencl"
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
	return b.transfer("Buffer.Read", opencl.EnqueueReadBuffer, q, offset, dst, true, options)
}

// Write copies src to the elements that start at offset. When it returns, src
// may be changed.
func (b *Buffer[T]) Write(q *Queue, offset int, src []T, options ...Option) error {
	return b.transfer("Buffer.Write", opencl.EnqueueWriteBuffer, q, offset, src, true, options)
}

// ReadAsync is Read without the wait. Leave dst alone until the event completes;
// it stays pinned that long, even if the event is closed.
func (b *Buffer[T]) ReadAsync(q *Queue, offset int, dst []T, after ...*Event) (*Event, error) {
	var e *Event
	err := b.transfer("Buffer.ReadAsync", opencl.EnqueueReadBuffer, q, offset, dst, false, []Option{After(after...), Record(&e)})
	return e, err
}

// WriteAsync is Write without the wait. Do not change src until the event
// completes; it stays pinned that long, even if the event is closed.
func (b *Buffer[T]) WriteAsync(q *Queue, offset int, src []T, after ...*Event) (*Event, error) {
	var e *Event
	err := b.transfer("Buffer.WriteAsync", opencl.EnqueueWriteBuffer, q, offset, src, false, []Option{After(after...), Record(&e)})
	return e, err
}

func (b *Buffer[T]) transfer(name string, f opencl.Func, q *Queue, offset int, host []T, blocking bool, options []Option) error {
	c := q.begin(name, options)
	defer c.end()
	elem := sizeOf[T]()
	raw := c.useRange(b.memory(), "buffer", offset, len(host), elem)
	c.hostMay(b.memory(), f == opencl.EnqueueReadBuffer, f == opencl.EnqueueWriteBuffer)
	if len(host) == 0 {
		return c.skip()
	}
	if c.blocking = blocking; !blocking {
		c.keep(first(host))
	}
	return c.run(f, raw, cBool(blocking), uintptr(offset*elem), uintptr(len(host)*elem), uintptr(first(host)))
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
	return c.run(opencl.EnqueueCopyBuffer, from, to, uintptr(srcOffset*elem), uintptr(offset*elem), uintptr(n*elem))
}

// Fill queues setting n elements from offset to value.
func (b *Buffer[T]) Fill(q *Queue, offset, n int, value T, options ...Option) error {
	c := q.begin("Buffer.Fill", options)
	defer c.end()
	elem := sizeOf[T]()
	raw := c.useRange(b.memory(), "buffer", offset, n, elem)
	if c.err != nil || n == 0 {
		return c.skip()
	}
	start, size := offset*elem, n*elem
	pattern := fillPattern(bytesOf([]T{value}))
	if pattern == nil {
		return c.fillByDoubling(raw, start, size, bytesOf([]T{value}))
	}
	if q.device.traits.Faults&FaultLargeFill != 0 {
		const piece = 1 << 30
		for ; size > piece; start, size = start+piece, size-piece {
			c.step(opencl.EnqueueFillBuffer, raw, uintptr(first(pattern)), uintptr(len(pattern)), uintptr(start), piece)
		}
	}
	return c.run(opencl.EnqueueFillBuffer, raw, uintptr(first(pattern)), uintptr(len(pattern)), uintptr(start), uintptr(size))
}

// fillPattern returns a pattern that repeats to give value and has a size that
// drivers take (a power of two up to 128), or nil.
func fillPattern(value []byte) []byte {
	size := min(1<<bits.TrailingZeros(uint(len(value))), 128)
	if slices.Equal(value[size:], value[:len(value)-size]) {
		return value[:size]
	}
	return nil
}

// fillByDoubling sets the first element piece by piece, then copies what is
// already filled onto what is not.
func (c *command) fillByDoubling(raw uintptr, start, size int, value []byte) error {
	piece := min(1<<bits.TrailingZeros(uint(len(value))), 128)
	for at := 0; at < len(value); at += piece {
		c.step(opencl.EnqueueFillBuffer, raw, uintptr(first(value[at:])), uintptr(piece), uintptr(start+at), uintptr(piece))
	}
	for done := len(value); done < size; done *= 2 {
		c.step(opencl.EnqueueCopyBuffer, raw, raw, uintptr(start), uintptr(start+done), uintptr(min(done, size-done)))
	}
	return c.skip()
}

// step queues one part of a command that takes several calls. The next part
// waits for it.
//
//go:uintptrescapes
func (c *command) step(f opencl.Func, args ...uintptr) {
	var e *Event
	records, owners := c.records, c.owners
	c.records, c.owners = []**Event{&e}, nil
	c.fail(c.run(f, args...))
	c.records, c.owners, c.wait, c.event = records, owners, nil, 0
	c.waitFor(e)
	_ = e.Close()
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
	return c.run(opencl.EnqueueMigrateMemObjects, 1, uintptr(first(list)), uintptr(flags))
}
