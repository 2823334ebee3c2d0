package cl

import (
	"bytes"
	"math/bits"

	"github.com/clove/clove/internal/driver"
)

// Fill queues setting n elements from offset to value.
func (b *Buffer[T]) Fill(q *Queue, offset, n int, value T, options ...Option) error {
	c := q.begin("Buffer.Fill", options)
	defer c.end()
	elem := sizeOf[T]()
	raw := c.useRange(b.memory(), "buffer", offset, n, elem)
	if c.err != nil || n == 0 {
		return c.skip()
	}
	c.fills(raw, n*elem)
	c.needsEvent = q.device.traits.Faults&Faults(driver.LostFill) != 0
	start := uintptr(offset * elem)
	return c.fill(bytesOf([]T{value}), n*elem, filler{
		pattern: func(pattern []byte, at, size int) {
			c.step(driver.EnqueueFillBuffer, raw, uintptr(first(pattern)), uintptr(len(pattern)), start+uintptr(at), uintptr(size))
		},
		repeat: func(at, size int) {
			c.step(driver.EnqueueCopyBuffer, raw, raw, start, start+uintptr(at), uintptr(size))
		},
	})
}

// A filler queues the steps of a fill. Places are bytes from the fill's start.
type filler struct {
	// pattern is the driver's fill, which takes powers of two up to 128 bytes.
	pattern func(pattern []byte, at, size int)
	// repeat copies the first size bytes to at.
	repeat func(at, size int)
}

// fill covers size bytes with a value of any size.
func (c *command) fill(value []byte, size int, f filler) error {
	unit := min(1<<bits.TrailingZeros(uint(len(value))), 128)
	if bytes.Equal(value[unit:], value[:len(value)-unit]) {
		piece := size
		if c.queue.device.traits.Faults&FaultLargeFill != 0 {
			piece = 1 << 30
		}
		for at := 0; at < size; at += piece {
			c.more = size-at > piece
			f.pattern(value[:unit], at, min(piece, size-at))
		}
		return c.err
	}
	// Set the first element piece by piece, then keep doubling what is done.
	for at := 0; at < len(value); at += unit {
		c.more = at+unit < size
		f.pattern(value[at:at+unit], at, unit)
	}
	for done := len(value); done < size; done *= 2 {
		c.more = 2*done < size
		f.repeat(done, min(done, size-done))
	}
	return c.err
}

// step queues one of the calls that make up a command. If c.more is set, the
// next step waits for it; otherwise it is the command's last.
//
//go:uintptrescapes
func (c *command) step(f driver.Func, args ...uintptr) {
	if !c.more {
		c.fail(c.run(f, args...))
		return
	}
	var e *Event
	records, owners := c.records, c.owners
	c.records, c.owners = []**Event{&e}, nil
	c.fail(c.run(f, args...))
	c.records, c.owners, c.wait, c.event = records, owners, nil, 0
	c.waitFor(e)
	_ = e.Close()
}
