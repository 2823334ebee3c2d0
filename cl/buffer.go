package cl

import (
	"math"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// A Buffer is device memory for elements of type T, which must not hold Go
// pointers. All offsets and counts are in elements.
type Buffer[T any] struct {
	_   [0]*T // forbids conversion between buffers of different types
	mem memory
}

// NewBuffer allocates n elements, whose values are undefined. Most drivers put
// off the allocation, and so [ErrOutOfMemory], until the buffer's first use.
func NewBuffer[T any](c *Context, n int, flags ...MemFlags) (*Buffer[T], error) {
	return newBuffer[T]("NewBuffer", c, n, nil, 0, flags)
}

// BufferFrom returns a buffer that holds a copy of data.
func BufferFrom[T any](c *Context, data []T, flags ...MemFlags) (*Buffer[T], error) {
	return newBuffer[T]("BufferFrom", c, len(data), first(data), copyHost, flags)
}

// BufferOver returns a buffer that uses data itself as its storage, and keeps it
// pinned for as long as the driver needs it. The device may work on a copy, so
// touch data only through [Buffer.Map].
func BufferOver[T any](c *Context, data []T, flags ...MemFlags) (*Buffer[T], error) {
	const name = "BufferOver"
	if union(flags)&AllocHost != 0 {
		return nil, refuse(name, "AllocHost cannot be used with the caller's own memory")
	}
	b, err := newBuffer[T](name, c, len(data), first(data), useHost, flags)
	if err != nil || len(data) == 0 {
		return b, err
	}
	b.mem.host = uintptr(first(data))
	if err := b.mem.pinUntilDestroyed(first(data)); err != nil {
		return nil, err
	}
	return b, nil
}

// pinUntilDestroyed closes m if it fails.
func (m *memory) pinUntilDestroyed(host unsafe.Pointer) error {
	pin := new(runtime.Pinner)
	pin.Pin(host)
	status := m.context.api.OnDestroy(m.root, pin.Unpin)
	runtime.KeepAlive(m)
	if status != 0 {
		_ = m.handle.close()
		pin.Unpin()
	}
	return check(driver.SetMemObjectDestructorCallback, uintptr(status))
}

func newBuffer[T any](name string, c *Context, n int, host unsafe.Pointer, use MemFlags, flags []MemFlags) (*Buffer[T], error) {
	o, err := c.ref().acquire(name, "context")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	size, err := allocationSize[T](name, c, n)
	if err != nil {
		return nil, err
	}
	all, err := memFlags(name, flags)
	if err != nil {
		return nil, err
	}
	defer c.recordUpload(use, size)()
	// OpenCL has no empty buffers, so an empty Buffer has no cl_mem.
	var raw uintptr
	// PoCL 3.1 and 7 crash if they cannot allocate at a buffer's first use. With this flag
	// they allocate now, and return an error. To a CPU all memory is the host's.
	if t := &c.devices[0].traits; use == 0 && t.Family == PoCL && t.Kind == CPU && !t.Remote {
		use = AllocHost
	}
	if n > 0 {
		if raw, err = create(c.api, driver.CreateBuffer, o.raw, uintptr(all|use), uintptr(size), uintptr(host)); err != nil {
			return nil, err
		}
	}
	b := new(Buffer[T])
	b.mem.own(c, raw, size, all)
	return b, nil
}

// allocationSize returns the bytes in n elements, if c can allocate them.
func allocationSize[T any](call string, c *Context, n int) (int, error) {
	if err := checkElem[T](call); err != nil {
		return 0, err
	}
	if n < 0 {
		return 0, refuse(call, "the length %d is negative", n)
	}
	var limit int64
	for _, d := range c.devices {
		most := d.info.MaxMemAllocSize
		// NVIDIA states a quarter of its memory, and grants all of it.
		if d.traits.Family == NVIDIA {
			most = d.info.GlobalMemSize
		}
		limit = max(limit, most)
	}
	if int64(n) > min(limit, math.MaxInt)/int64(sizeOf[T]()) {
		return 0, refuseAs(ErrOutOfMemory, call, "%d elements of %s exceed the %d bytes that %s allows in one allocation",
			n, reflect.TypeFor[T](), limit, c.devices[0])
	}
	return n * sizeOf[T](), nil
}

func (b *Buffer[T]) memory() *memory {
	if b == nil {
		return nil
	}
	return &b.mem
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int {
	if b == nil || b.mem.size == 0 {
		return 0
	}
	return b.mem.size / sizeOf[T]()
}

// Origin returns the byte at which a sub-buffer or a view starts in the whole
// buffer. For any other buffer it is zero.
func (b *Buffer[T]) Origin() int { return orZero(b).mem.origin }

// Context returns the buffer's context.
func (b *Buffer[T]) Context() *Context { return orZero(b).mem.context }

// Flags returns the flags that the buffer was made with.
func (b *Buffer[T]) Flags() MemFlags { return orZero(b).mem.flags }

// Handle returns the cl_mem, which is zero for an empty buffer. It is valid
// until Close.
func (b *Buffer[T]) Handle() uintptr { return b.memory().ref().raw() }

// Close releases the buffer. Queued commands, mappings, views and sub-buffers
// keep the memory until they end.
func (b *Buffer[T]) Close() error { return b.memory().ref().close() }

// Bytes returns the same buffer, seen as bytes: closing either closes both.
func (b *Buffer[T]) Bytes() *Buffer[byte] { return (*Buffer[byte])(unsafe.Pointer(b)) }

// Borrow implements [Memory].
func (b *Buffer[T]) Borrow() (Region, error) {
	o, err := b.memory().ref().acquire("Buffer.Borrow", "buffer")
	if err != nil {
		return Region{}, err
	}
	defer o.drop()
	// The borrower gets a Buffer of its own, which closing b leaves open.
	lent := &Buffer[byte]{mem: b.mem}
	lent.mem.handle = handle{}
	lent.mem.handle.ownUntilClosed(o.alias())
	return Region{Buffer: lent, Len: b.Len(), Elem: reflect.TypeFor[T](), Queue: b.mem.owner, Release: func() { _ = lent.Close() }}, nil
}

// Sub returns a sub-buffer: n elements from offset, sharing b's memory. They
// must start at a multiple of [DeviceInfo].MemBaseAddrAlign bits. Flags can only
// narrow b's.
func (b *Buffer[T]) Sub(offset, n int, flags ...MemFlags) (*Buffer[T], error) {
	const name = "Buffer.Sub"
	o, err := b.memory().ref().acquire(name, "buffer")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	if !within(offset, n, b.Len()) {
		return nil, refuse(name, "%d elements from %d do not fit in a buffer of %d", n, offset, b.Len())
	}
	asked, err := memFlags(name, flags)
	if err != nil {
		return nil, err
	}
	all := b.mem.flags
	for _, group := range []MemFlags{kernelAccess, hostAccess, AllocHost} {
		have, want := all&group, asked&group
		if want == 0 {
			continue
		}
		if group == AllocHost || have&^ReadWrite != 0 && want != have && want != HostNoAccess {
			return nil, refuse(name, "a part of a buffer with flags %s cannot have %s", b.mem.flags, want)
		}
		all = all&^group | want
	}
	sub := &Buffer[T]{mem: memory{context: b.mem.context, id: lastID.Add(1), size: n * sizeOf[T](), flags: all,
		root: b.mem.root, host: b.mem.host, origin: b.mem.origin + offset*sizeOf[T](), owner: b.mem.owner}}
	var raw uintptr
	if n > 0 {
		if raw, err = sub.mem.createSub(name, all&^AllocHost); err != nil {
			return nil, err
		}
	}
	sub.mem.handle.own(&object{api: o.api, raw: raw, release: driver.ReleaseMemObject, parent: o})
	return sub, nil
}
