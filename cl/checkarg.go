package cl

import "github.com/clove/clove/internal/driver/cdecl"

// CheckArg checks an argument for parameter i, counted from 0, as [Kernel.Launch] would on a
// queue. For a scalar, a vector or a struct it returns the Bytes of a [RawArg], so that
// what is checked once can go to [Kernel.LaunchRaw] many times.
func (k *Kernel) CheckArg(q *Queue, i int, arg any) ([]byte, error) {
	o, err := k.ref().acquire("Kernel.CheckArg", "kernel")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	queue, err := k.acquireQueue(q)
	if err != nil {
		return nil, err
	}
	defer queue.drop()
	if i < 0 || i >= len(k.params) {
		return nil, refuse("kernel "+k.name, "there is no parameter %d among %d", i, len(k.params))
	}
	if m, ok := arg.(Memory); ok {
		if _, whole := arg.(typedBuffer); !whole {
			arg = unplaced{m}
		}
	}
	conv := converter{kernel: k, queue: q}
	defer conv.end()
	raw, err := conv.convert(i, arg)
	if err != nil {
		return nil, k.blame(i, err)
	}
	return raw.Bytes, nil
}

// unplaced is memory for its type alone, whatever alignment its offset has.
type unplaced struct{ memory Memory }

func (u unplaced) Borrow() (Region, error) {
	r, err := borrow("", u.memory)
	r.Offset = 0
	return r, err
}

// ParamSize returns the size in bytes, on q's device, of the type that parameter i has or
// points to. It is 0 for void, and where the type cannot be told.
func (k *Kernel) ParamSize(q *Queue, i int) (int, error) {
	t, err := k.paramType(q, i)
	return t.Size, err
}

func (k *Kernel) paramType(q *Queue, i int) (cdecl.Type, error) {
	o, err := k.ref().acquire("Kernel.ParamSize", "kernel")
	if err != nil {
		return cdecl.Type{}, err
	}
	defer o.drop()
	queue, err := k.acquireQueue(q)
	if err != nil {
		return cdecl.Type{}, err
	}
	defer queue.drop()
	if i < 0 || i >= len(k.params) {
		return cdecl.Type{}, refuse("kernel "+k.name, "there is no parameter %d among %d", i, len(k.params))
	}
	types, err := k.types(q)
	if err != nil {
		return cdecl.Type{}, err
	}
	return types[i].Type, nil
}

// Overlaps reports whether two regions share a byte, also through sub-buffers, views, and
// buffers over the same slice.
func (r Region) Overlaps(other Region) bool {
	root, start, end := r.extent()
	otherRoot, otherStart, otherEnd := other.extent()
	if root != otherRoot && root != 0 && otherRoot != 0 && r.Buffer.mem.host != 0 && other.Buffer.mem.host != 0 {
		shift := int(other.Buffer.mem.host - r.Buffer.mem.host)
		otherRoot, otherStart, otherEnd = root, otherStart+shift, otherEnd+shift
	}
	return root == otherRoot && max(start, otherStart) < min(end, otherEnd)
}

// extent places a region's bytes in the cl_mem that is not a sub-buffer.
func (r Region) extent() (root uintptr, start, end int) {
	if r.Buffer == nil || r.Elem == nil {
		return 0, 0, 0
	}
	start = r.Buffer.mem.origin + r.Offset*int(r.Elem.Size())
	return r.Buffer.mem.root, start, start + r.Len*int(r.Elem.Size())
}
