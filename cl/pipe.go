package cl

import (
	"math"
	"reflect"

	"github.com/clove/clove/internal/driver"
)

// A Pipe is a first-in, first-out store of packets that one kernel writes and
// another reads. The kernels need Flags("-cl-std=CL2.0") or later.
type Pipe[T any] struct {
	_        [0]*T
	mem      memory
	capacity int
}

// NewPipe makes a pipe with room for that many packets. On a device without
// pipes the error is [errors.ErrUnsupported].
func NewPipe[T any](c *Context, capacity int) (*Pipe[T], error) {
	const name = "NewPipe"
	o, err := c.ref().acquire(name, "context")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	size, err := allocationSize[T](name, c, capacity)
	if err != nil {
		return nil, err
	}
	for _, d := range c.devices {
		switch {
		case !c.api.Has(driver.CreatePipe) || !d.info.PipeSupport:
			return nil, unsupported(name, "%s has no pipes", d)
		case sizeOf[T]() > d.info.PipeMaxPacketSize:
			return nil, refuseAs(InvalidPipeSize, name, "a packet on %s has at most %d bytes, not %d", d, d.info.PipeMaxPacketSize, sizeOf[T]())
		}
	}
	if capacity == 0 || int64(capacity) > math.MaxUint32 {
		return nil, refuseAs(InvalidPipeSize, name, "a pipe cannot hold %d packets", capacity)
	}
	raw, err := create(c.api, driver.CreatePipe, o.raw, 0, uintptr(sizeOf[T]()), uintptr(capacity), 0)
	if err != nil {
		return nil, err
	}
	p := &Pipe[T]{capacity: capacity}
	p.mem.own(c, raw, size, 0)
	return p, nil
}

// PipeFromHandle returns a Pipe for another library's cl_mem in c.
func PipeFromHandle[T any](c *Context, pipe uintptr) (*Pipe[T], error) {
	const name = "PipeFromHandle"
	p := new(Pipe[T])
	err := adoptMemory[T](name, c, pipe, &p.mem, func(mem memInfo) error {
		if mem.Type != memPipe {
			return refuse(name, "the handle is not a pipe")
		}
		var info struct {
			PacketSize int `cl:"CL_PIPE_PACKET_SIZE,0x1120"`
			Capacity   int `cl:"CL_PIPE_MAX_PACKETS,0x1121"`
		}
		if err := ask(c.api, driver.GetPipeInfo, pipe).fill(&info, nil); err != nil {
			return err
		}
		if p.capacity = info.Capacity; info.PacketSize != sizeOf[T]() {
			return refuse(name, "the packets have %d bytes, and %s has %d", info.PacketSize, reflect.TypeFor[T](), sizeOf[T]())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Pipe[T]) ref() *handle {
	if p == nil {
		return nil
	}
	return &p.mem.handle
}

// Cap returns the number of packets that the pipe can hold.
func (p *Pipe[T]) Cap() int { return orZero(p).capacity }

// Handle returns the cl_mem. It is valid until Close.
func (p *Pipe[T]) Handle() uintptr { return p.ref().raw() }

// Close releases the pipe. Queued kernels keep it until they end.
func (p *Pipe[T]) Close() error { return p.ref().close() }

func (p *Pipe[T]) argument(param Param, t cType) (*otherArg, error) {
	elem := reflect.TypeFor[T]()
	if param.Space != 0 && !param.isPipe() {
		return nil, mismatch("Pipe[%s]", elem)
	}
	if err := t.holds(elem); err != nil {
		return nil, mismatch("Pipe[%s]%v", elem, err)
	}
	return &otherArg{handle: &p.mem.handle, context: p.mem.context, what: "pipe"}, nil
}
