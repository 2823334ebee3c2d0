package cl

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// A RawArg is an argument for [Kernel.LaunchRaw]. Set one field; with none it is
// a null pointer.
type RawArg struct {
	// Bytes is a value, such as a scalar or a packed struct. It is copied.
	Bytes []byte
	// Buffer is for a global or constant pointer of any type.
	Buffer *Buffer[byte]
	// Local is a number of bytes of local memory.
	Local int

	// other is for what only Launch passes.
	other *otherArg
}

func (a *RawArg) owner() *Queue {
	switch {
	case a.other != nil:
		return a.other.owner
	case a.Buffer != nil:
		return a.Buffer.mem.owner
	}
	return nil
}

// An otherArg is an image, a pipe, a sampler or shared virtual memory.
type otherArg struct {
	handle  *handle
	context *Context
	what    string
	owner   *Queue    // as in memory
	users   *queueSet // if not nil, gets the launch's queue
	svm     bool
	address uintptr // of shared memory
	size    int     // bytes of an image or of shared memory
}

// A boundArg is an argument as the driver last got it.
type boundArg struct {
	kind  argKind
	id    uint64 // of a buffer, or the size of local memory
	value []byte
}

type argKind uint8

const (
	argUnknown argKind = iota
	argValue
	argBuffer
	argLocal
)

// Launch queues the kernel over r. It checks each argument against the kernel's
// declaration:
//
//   - A scalar takes any Go number that fits, and converts it.
//   - A vector or a struct takes a Go value of the same layout, field by field;
//     cfloat_t and cdouble_t take complex numbers.
//   - A global or constant pointer takes a [Memory] or an [SVM] of its element
//     type, or nil.
//   - A local pointer takes the result of [Local].
//   - An image, a sampler or a pipe takes an [Image], a [Sampler] or a [Pipe].
//   - A [RawArg] is for a type that is known only at run time, which is not checked.
//     Nothing else passes for a parameter whose type cannot be told: see [DeclaredBy].
//
// Options, such as [After] and [Record], follow the arguments. The arguments may
// be closed or dropped as soon as Launch returns.
func (k *Kernel) Launch(q *Queue, r Range, args ...any) error {
	o, err := k.ref().acquire("Kernel.Launch", "kernel")
	if err != nil {
		return err
	}
	defer o.drop()
	queue, err := k.acquireQueue(q)
	if err != nil {
		return err
	}
	defer queue.drop()

	var options []Option
	for ; len(args) > 0; args = args[:len(args)-1] {
		option, ok := args[len(args)-1].(Option)
		if !ok {
			break
		}
		options = append(options, option)
	}
	if err := k.checkCount(len(args)); err != nil {
		return err
	}
	info := &k.groups[k.deviceIndex(q)]
	if r.local.dims == 0 && len(info.RequiredSize) == 3 {
		r = r.Local(info.RequiredSize[:min(r.global.dims, 3)]...)
	}
	fault := r.fault()
	if fault == "" && !r.empty() {
		fault = r.misfit(q.device, info, k.program.uniformGroups(q.device))
	}
	if fault != "" {
		return refuse("kernel "+k.name, "%s: %s", r, fault)
	}

	conv := converter{kernel: k, queue: q, local: info.LocalMemSize}
	defer conv.end()
	raw := make([]RawArg, len(args))
	for i, arg := range args {
		if raw[i], err = conv.convert(i, arg); err != nil {
			return k.blame(i, err)
		}
	}
	return k.launch(q, &r, raw, options)
}

// LaunchRaw is Launch for inner loops. It checks the number of arguments but not
// their types, hands the driver only those that differ from the last launch,
// and without options allocates nothing.
func (k *Kernel) LaunchRaw(q *Queue, r Range, args []RawArg, options ...Option) error {
	o, err := k.ref().acquire("Kernel.LaunchRaw", "kernel")
	if err != nil {
		return err
	}
	defer o.drop()
	queue, err := k.acquireQueue(q)
	if err != nil {
		return err
	}
	defer queue.drop()
	if err := k.checkCount(len(args)); err != nil {
		return err
	}
	if fault := r.fault(); fault != "" {
		return refuse("kernel "+k.name, "%s: %s", r.String(), fault)
	}
	return k.launch(q, &r, args, options)
}

func (k *Kernel) acquireQueue(q *Queue) (*object, error) {
	o, err := q.ref().acquire("launch", "queue")
	if err == nil && !q.context.same(k.program.context) {
		o.drop()
		return nil, refuse("kernel "+k.name, "the queue belongs to another context")
	}
	return o, err
}

func (k *Kernel) deviceIndex(q *Queue) int {
	if q.context == k.program.context {
		return q.index
	}
	i, _ := k.program.context.deviceIndex("", q.device) // the contexts are the same one
	return i
}

func (k *Kernel) checkCount(n int) error {
	if n == len(k.params) {
		return nil
	}
	list := make([]string, len(k.params))
	for i, p := range k.params {
		list[i] = p.String()
	}
	return refuse("kernel "+k.name, "got %d arguments for %d parameters (%s)", n, len(list), strings.Join(list, ", "))
}

// blame makes err say which argument it is about, counting from 1.
func (k *Kernel) blame(i int, err error) error {
	call := fmt.Sprintf("kernel %s, argument %d (%s)", k.name, i+1, k.params[i])
	if e, ok := errors.AsType[*Error](err); ok {
		return &Error{Call: call, Status: e.Status, Advice: e.Advice, cause: e.cause}
	}
	return refuseAs(err, call, "%v", err)
}

// uniformGroups reports whether the local size must divide the global size.
func (p *Program) uniformGroups(d *Device) bool {
	if !d.info.NonUniformWorkGroupSupport && d.info.NumericVersion.Major != 2 {
		return true
	}
	return p.source != "" && !slices.ContainsFunc(p.flags, func(f string) bool {
		return strings.HasPrefix(f, "-cl-std=") && !strings.HasPrefix(f, "-cl-std=CL1")
	})
}

// launch needs the kernel and the queue to be acquired.
func (k *Kernel) launch(q *Queue, r *Range, args []RawArg, options []Option) error {
	k.lock.Lock()
	defer k.unlock()
	recorder := q.recorder()
	plain := len(options) == 0 && recorder == nil
	for i := range args {
		if err := k.bind(i, &args[i]); err != nil {
			return k.blame(i, err)
		}
		if owner := args[i].owner(); owner != nil && owner != q {
			plain = false
		}
		if other := args[i].other; other != nil && other.users != nil {
			other.users.add(q)
		}
	}
	for _, block := range k.indirect {
		block.users.add(q)
	}
	if k.prints {
		q.prints.Store(true)
	}

	api := k.handle.obj.api
	k.frame = [...]uintptr{q.handle.obj.raw, k.handle.obj.raw, uintptr(r.global.dims),
		k.address(0, &r.offset), k.address(1, &r.global), k.address(2, &r.local), 0, 0, 0}
	var err error
	switch {
	case !plain:
		c := q.begin("kernel "+k.name, options)
		defer c.end()
		for i := range args {
			c.follow(args[i].owner())
		}
		if r.empty() {
			return c.skip()
		}
		if recorder != nil {
			c.launches(recorder, k, r.global, args)
		}
		err = c.run(driver.EnqueueNDRangeKernel, k.frame[1:6]...)
	case !r.empty():
		err = check(driver.EnqueueNDRangeKernel, api.Invoke(driver.EnqueueNDRangeKernel, k.frame[:]))
		q.queued()
	}
	if err != nil {
		return k.explain(err, q, *r)
	}
	return nil
}

func (k *Kernel) explain(err error, q *Queue, r Range) error {
	if e, ok := errors.AsType[*Error](err); ok && e.Status != 0 {
		e.Call = fmt.Sprintf("kernel %s, %s: %s", k.name, r, e.Call)
		if e.Status == InvalidWorkGroupSize {
			e.Advice += fmt.Sprintf(", which is %d", k.groups[k.deviceIndex(q)].MaxSize)
		}
	}
	return q.device.blameWatchdog(err)
}

func (k *Kernel) unlock() {
	for _, o := range k.held {
		o.drop()
	}
	clear(k.held)
	k.held = k.held[:0]
	k.lock.Unlock()
}

// address copies e to one of the kernel's own arrays, which are on the heap.
func (k *Kernel) address(slot int, e *extent) uintptr {
	if e.dims == 0 {
		return 0
	}
	for i, n := range e.size {
		k.sizes[slot][i] = uintptr(n)
	}
	return uintptr(unsafe.Pointer(&k.sizes[slot]))
}

// bind gives the driver argument i, unless it has it already.
func (k *Kernel) bind(i int, arg *RawArg) error {
	last, space := &k.bound[i], k.params[i].Space
	switch {
	case arg.other != nil:
		return k.bindOther(i, arg.other)

	case len(arg.Bytes) > 0:
		// A driver would take these bytes for the address of an object.
		if space != PrivateSpace && space != 0 {
			return refuse("", "got a value")
		}
		if last.kind == argValue && bytes.Equal(last.value, arg.Bytes) {
			return nil
		}
		last.value = append(last.value[:0], arg.Bytes...)
		return k.set(i, argValue, 0, len(last.value), first(last.value))

	case arg.Local != 0:
		if arg.Local < 0 || space != LocalSpace && space != 0 {
			return refuse("", "got %d bytes of local memory", arg.Local)
		}
		if last.kind == argLocal && last.id == uint64(arg.Local) {
			return nil
		}
		return k.set(i, argLocal, uint64(arg.Local), arg.Local, nil)
	}

	if space == PrivateSpace || space == LocalSpace {
		return refuse("", "got a buffer or a null pointer")
	}
	var id uint64
	k.word = 0
	if arg.Buffer != nil {
		m := &arg.Buffer.mem
		if err := k.hold("", &m.handle, m.context, "buffer"); err != nil {
			return err
		}
		id = m.id
	}
	if last.kind == argBuffer && last.id == id {
		return nil
	}
	return k.set(i, argBuffer, id, sizeOf[uintptr](), unsafe.Pointer(&k.word))
}

func (k *Kernel) bindOther(i int, arg *otherArg) error {
	if err := k.hold("", arg.handle, arg.context, arg.what); err != nil {
		return err
	}
	if arg.svm {
		k.bound[i].kind = argUnknown
		return call(k.handle.obj.api, driver.SetKernelArgSVMPointer, k.handle.obj.raw, uintptr(i), arg.address)
	}
	return k.set(i, argUnknown, 0, sizeOf[uintptr](), unsafe.Pointer(&k.word))
}

// hold acquires an argument until unlock, and puts its handle in k.word.
func (k *Kernel) hold(call string, h *handle, c *Context, what string) error {
	o, err := h.acquire(call, what)
	if err != nil {
		return err
	}
	k.held = append(k.held, o)
	if !c.same(k.program.context) {
		return refuse(call, "the %s belongs to another context", what)
	}
	k.word = o.raw
	return nil
}

// set calls clSetKernelArg. The value must be reachable from k.
func (k *Kernel) set(i int, kind argKind, id uint64, size int, value unsafe.Pointer) error {
	k.frame[0], k.frame[1], k.frame[2], k.frame[3] = k.handle.obj.raw, uintptr(i), uintptr(size), uintptr(value)
	err := check(driver.SetKernelArg, k.handle.obj.api.Invoke(driver.SetKernelArg, k.frame[:4]))
	if err != nil {
		kind = argUnknown
	}
	k.bound[i].kind, k.bound[i].id = kind, id
	return err
}
