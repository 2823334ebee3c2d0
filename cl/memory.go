package cl

import (
	"math/bits"
	"reflect"
	"sync/atomic"

	"github.com/clove/clove/internal/driver"
)

// MemFlags say who may touch a buffer or an image, and where it lies. With none,
// kernels and the host may both read and write it.
type MemFlags uint64

// The flags. CL_MEM_COPY_HOST_PTR and CL_MEM_USE_HOST_PTR are the functions
// [BufferFrom] and [BufferOver].
const (
	ReadWrite     MemFlags = 1 << 0 // kernels read and write
	WriteOnly     MemFlags = 1 << 1 // kernels only write
	ReadOnly      MemFlags = 1 << 2 // kernels only read
	AllocHost     MemFlags = 1 << 4 // in host memory that the device can reach
	HostWriteOnly MemFlags = 1 << 7 // the host only writes
	HostReadOnly  MemFlags = 1 << 8 // the host only reads
	HostNoAccess  MemFlags = 1 << 9 // the host neither reads nor writes

	useHost  MemFlags = 1 << 3
	copyHost MemFlags = 1 << 5

	kernelAccess = ReadWrite | WriteOnly | ReadOnly
	hostAccess   = HostWriteOnly | HostReadOnly | HostNoAccess
)

// String lists the flags that are set.
func (f MemFlags) String() string {
	return bitNames(f, "ReadWrite", "WriteOnly", "ReadOnly", "UseHost", "AllocHost", "CopyHost", "",
		"HostWriteOnly", "HostReadOnly", "HostNoAccess")
}

// memFlags joins a caller's flags and checks that they agree.
func memFlags(call string, flags []MemFlags) (MemFlags, error) {
	all := union(flags)
	if all&^(kernelAccess|hostAccess|AllocHost) != 0 ||
		bits.OnesCount64(uint64(all&kernelAccess)) > 1 || bits.OnesCount64(uint64(all&hostAccess)) > 1 {
		return 0, refuse(call, "the flags %s do not go together", all)
	}
	return all, nil
}

// memory is what buffers, images and pipes have in common.
type memory struct {
	handle  handle
	context *Context
	// id is never used twice, unlike the driver's handles.
	id    uint64
	size  int // bytes
	flags MemFlags
	// root is the cl_mem that a sub-buffer starts origin bytes into; otherwise
	// the object's own.
	root   uintptr
	origin int
	// host is the address of the caller's memory that root uses as its storage, or 0.
	host uintptr
	// owner is the queue of the Region that this is a view of, or nil.
	owner *Queue
}

var lastID atomic.Uint64

// own takes charge of a new cl_mem. The caller has acquired the context.
func (m *memory) own(c *Context, raw uintptr, size int, flags MemFlags) {
	m.context, m.id, m.size, m.flags, m.root = c, lastID.Add(1), size, flags, raw
	m.handle.own(&object{api: c.api, raw: raw, release: driver.ReleaseMemObject, parent: c.handle.obj})
}

func (m *memory) ref() *handle {
	if m == nil {
		return nil
	}
	return &m.handle
}

// hostMay checks the host's access against the flags.
func (c *command) hostMay(m *memory, read, write bool) {
	if c.err == nil && (read && m.flags&(HostWriteOnly|HostNoAccess) != 0 || write && m.flags&(HostReadOnly|HostNoAccess) != 0) {
		c.refuse("the memory was made with %s", m.flags&hostAccess)
	}
}

// Memory is a run of elements in a buffer: a [Buffer], or an array of package
// nd. A kernel takes one for a pointer, and [View] turns one into a Buffer.
type Memory interface {
	// Borrow says where the elements are, and keeps them there, even past a
	// Close, until the Region's Release is called.
	Borrow() (Region, error)
}

// A Region is the place of a [Memory]'s elements.
type Region struct {
	// Buffer holds the elements. The borrower must not close it.
	Buffer *Buffer[byte]
	// Offset and Len count elements.
	Offset, Len int
	// Elem is the elements' Go type.
	Elem reflect.Type
	// Queue, if not nil, is the in-order queue on which the owner does its own
	// work. A command on another queue is then made to run after what Queue
	// already has, and before what it gets later.
	Queue *Queue
	// Release, if not nil, is called once, when all commands have been queued.
	Release func()
}

func (r Region) release() {
	if r.Release != nil {
		r.Release()
	}
}

func borrow(call string, m Memory) (Region, error) {
	if v := reflect.ValueOf(m); m == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return Region{}, refuse(call, "the memory is nil")
	}
	r, err := m.Borrow()
	if err != nil {
		return Region{}, err
	}
	if r.Elem == nil || r.Elem.Size() == 0 || r.Buffer == nil || !within(r.Offset, r.Len, r.Buffer.Len()/int(r.Elem.Size())) {
		r.release()
		return Region{}, refuse(call, "%T lent a region that is not inside a buffer", m)
	}
	return r, nil
}

// within reports whether n elements from offset fit in length, without overflow.
func within(offset, n, length int) bool { return offset >= 0 && n >= 0 && offset <= length-n }

// View returns the bytes of m as elements of type T, without copying. They stay
// valid, even if m is closed, until the view is closed.
func View[T any](m Memory) (*Buffer[T], error) {
	const name = "View"
	if err := checkElem[T](name); err != nil {
		return nil, err
	}
	r, err := borrow(name, m)
	if err != nil {
		return nil, err
	}
	if size := r.Len * int(r.Elem.Size()); size%sizeOf[T]() != 0 {
		r.release()
		return nil, refuse(name, "%d bytes are not a whole number of %s", size, reflect.TypeFor[T]())
	}
	view := new(Buffer[T])
	if err := view.mem.view(name, r); err != nil {
		return nil, err
	}
	return view, nil
}

// view makes m stand for r, and releases r when m is closed or cannot be made.
func (m *memory) view(name string, r Region) error {
	whole, elem := r.Buffer.memory(), int(r.Elem.Size())
	o, err := whole.ref().acquire(name, "buffer")
	if err != nil {
		r.release()
		return err
	}
	defer o.drop()
	*m = memory{context: whole.context, id: whole.id, size: r.Len * elem, flags: whole.flags,
		root: whole.root, host: whole.host, origin: whole.origin + r.Offset*elem, owner: whole.owner}
	if r.Queue != nil {
		m.owner = r.Queue
	}
	raw, ownsRaw := o.raw, r.Offset != 0 && r.Len != 0
	if ownsRaw {
		if raw, err = m.createSub(name, 0); err != nil {
			r.release()
			return err
		}
		m.id = lastID.Add(1)
	}
	m.handle.own(&object{api: o.api, raw: raw, parent: o, free: func() error {
		defer r.release()
		if ownsRaw {
			return call(o.api, driver.ReleaseMemObject, raw)
		}
		return nil
	}})
	return nil
}

// createSub makes the cl_mem for m's part of its root.
func (m *memory) createSub(call string, flags MemFlags) (uintptr, error) {
	for _, d := range m.context.devices {
		if align := max(d.info.MemBaseAddrAlign/8, 1); m.origin%align != 0 {
			return 0, refuseAs(MisalignedSubBufferOffset, call,
				"the part starts at byte %d, and %s needs a multiple of %d", m.origin, d, align)
		}
	}
	const typeRegion = 0x1220
	region := []int{m.origin, m.size}
	return create(m.context.api, driver.CreateSubBuffer, m.root, uintptr(flags), typeRegion, uintptr(first(region)))
}

// copyEnd returns the cl_mem for a rectangular or an image copy, and the byte of it
// at which m starts. PoCL 3.1 crashes if such a copy is given a sub-buffer.
func (m *memory) copyEnd() (raw uintptr, start int) {
	if m.context.oldPoCL() {
		return m.root, m.origin
	}
	return m.handle.obj.raw, 0
}

// checkElem refuses types whose bytes mean nothing on a device.
func checkElem[T any](call string) error {
	t := reflect.TypeFor[T]()
	if part := pointerIn(t); part != nil {
		return refuse(call, "%s cannot live on a device, because %s holds a Go pointer", t, part)
	}
	if t.Size() == 0 {
		return refuse(call, "%s has no size", t)
	}
	return nil
}

// pointerIn returns the part of t that holds a pointer, or nil.
func pointerIn(t reflect.Type) reflect.Type {
	switch kind := t.Kind(); {
	case kind >= reflect.Bool && kind <= reflect.Complex128:
		return nil
	case kind == reflect.Array:
		return pointerIn(t.Elem())
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if part := pointerIn(field.Type); part != nil {
				return part
			}
		}
		return nil
	}
	return t
}
