package cl

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// An object is one reference to something of the driver's. Calls acquire it
// while they use it, and its children hold it while they live, so that Close is
// safe at any time: whoever leaves last gives the reference back.
type object struct {
	api     *driver.Table
	raw     uintptr
	release driver.Func
	parent  *object
	// free, if set, takes the place of calling release.
	free func() error
	// closing, if set, runs at the first Close, while the object still exists.
	closing func()
	// state is twice the number of users, plus one until Close.
	state atomic.Int64
}

// alias returns a second object for the same thing, which holds o.
func (o *object) alias() *object {
	return &object{api: o.api, raw: o.raw, parent: o, free: func() error { return nil }}
}

func (o *object) hold() { o.state.Add(2) }

// drop ends an acquire or a hold.
func (o *object) drop() {
	if o.state.Add(-2) == 0 {
		_ = o.destroy() // Close has already returned, so nobody is left to tell
	}
}

func (o *object) close() error {
	// Adding one turns the open bit into a user, for the time that closing takes.
	for {
		state := o.state.Load()
		if state&1 == 0 {
			return nil
		}
		if o.state.CompareAndSwap(state, state+1) {
			break
		}
	}
	if o.closing != nil {
		o.closing()
	}
	if o.state.Add(-2) == 0 {
		return o.destroy()
	}
	return nil
}

func (o *object) destroy() error {
	if o.parent != nil {
		defer o.parent.drop()
	}
	switch {
	case o.free != nil:
		return o.free()
	case o.raw != 0:
		return call(o.api, o.release, o.raw)
	}
	return nil
}

// A handle is the part of a public type that owns an object. The object is
// closed when the collector finds the handle unreachable.
type handle struct {
	obj     *object
	cleanup runtime.Cleanup
}

// own takes charge of o. The caller has acquired o's parent.
func (h *handle) own(o *object) {
	h.ownUntilClosed(o)
	h.cleanup = runtime.AddCleanup(h, func(o *object) { _ = o.close() }, o)
}

// ownUntilClosed is own for memory that Go slices may still point into after
// the handle itself is unreachable.
func (h *handle) ownUntilClosed(o *object) {
	if o.parent != nil {
		o.parent.hold()
	}
	o.state.Store(1)
	h.obj = o
}

// acquire returns the object, to be dropped after use. The error says that
// what, in call, is nil or closed.
func (h *handle) acquire(call, what string) (*object, error) {
	if h == nil || h.obj == nil {
		return nil, refuse(call, "the %s is nil", what)
	}
	o := h.obj
	for {
		state := o.state.Load()
		if state&1 == 0 {
			return nil, refuseAs(ErrClosed, call, "the %s is closed", what)
		}
		if o.state.CompareAndSwap(state, state+2) {
			runtime.KeepAlive(h)
			return o, nil
		}
	}
}

func (h *handle) open() bool { return h != nil && h.obj != nil && h.obj.state.Load()&1 != 0 }

func (h *handle) close() error {
	if h == nil || h.obj == nil {
		return nil
	}
	h.cleanup.Stop()
	return h.obj.close()
}

// raw returns the driver's handle, or zero after Close.
func (h *handle) raw() uintptr {
	if !h.open() {
		return 0
	}
	return h.obj.raw
}

// orZero lets a nil object, such as a failed constructor returns, describe itself as empty.
func orZero[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

// call calls an entry point that returns a status.
//
//go:uintptrescapes
func call(api *driver.Table, f driver.Func, args ...uintptr) error {
	return check(f, api.Invoke(f, args))
}

// create calls an entry point that returns an object and takes, after args,
// the address of its status.
//
//go:uintptrescapes
func create(api *driver.Table, f driver.Func, args ...uintptr) (uintptr, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	status := new(int32)
	pin.Pin(status)
	raw := api.Invoke(f, append(args, uintptr(unsafe.Pointer(status))))
	return raw, check(f, uintptr(*status))
}

// first returns the address of a slice's elements. For an empty slice it is
// nil, which OpenCL demands of empty lists.
func first[T any](s []T) unsafe.Pointer {
	if len(s) == 0 {
		return nil
	}
	return unsafe.Pointer(&s[0])
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(first(s)), len(s)*sizeOf[T]())
}

func sizeOf[T any]() int {
	var p *T
	return int(unsafe.Sizeof(*p))
}

func cString(s string) *byte { return &append([]byte(s), 0)[0] }

func cBool(b bool) uintptr {
	if b {
		return 1
	}
	return 0
}
