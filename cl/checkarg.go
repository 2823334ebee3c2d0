package cl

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
	raw, err := conv.convert(k.params[i], arg)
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
