package driver

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// queueLocking is a driver whose calls on one queue hold its lock.
//
// NVIDIA's driver corrupts its memory if one thread flushes a queue while another adds to it,
// and then crashes in a thread of its own. Every call that blocks flushes too, except
// clWaitForEvents. To block with the lock held could deadlock, so such a call is queued without
// blocking, and its event is waited for afterwards.
type queueLocking struct {
	Driver
	// Queues share a few locks, which then need no upkeep.
	locks [61]sync.Mutex
}

func needsQueueLocks(platformName string) bool { return strings.Contains(platformName, "NVIDIA") }

// submits reports whether f adds to, or flushes, the queue that is its first argument.
func (f Func) submits() bool { return f == Flush || strings.HasPrefix(funcNames[f], "clEnqueue") }

// blockingArg returns the place of the argument that makes f block, or 0 if it has none.
func (f Func) blockingArg() int {
	switch f {
	case EnqueueSVMMemcpy, EnqueueSVMMap:
		return 1
	case EnqueueReadBuffer, EnqueueWriteBuffer, EnqueueReadBufferRect, EnqueueWriteBufferRect,
		EnqueueReadImage, EnqueueWriteImage, EnqueueMapBuffer, EnqueueMapImage:
		return 2
	}
	return 0
}

func (d *queueLocking) Call(f Func, args []uintptr) uintptr {
	switch at := f.blockingArg(); {
	case f == Finish:
		if int32(d.callAndWait(EnqueueMarkerWithWaitList, []uintptr{args[0], 0, 0, 0})) == 0 {
			return 0
		}
		// Only the driver knows which failures are clFinish's. This rare call takes no lock.
	case at > 0 && args[at] != 0:
		args = slices.Clone(args)
		args[at] = 0
		return d.callAndWait(f, args)
	case f.submits():
		lock := &d.locks[args[0]%uintptr(len(d.locks))]
		lock.Lock()
		defer lock.Unlock()
	}
	return d.Driver.Call(f, args)
}

// callAndWait queues a command, and waits for it. The arguments end with the place for the
// event, or for a map, with that and the place for the status.
func (d *queueLocking) callAndWait(f Func, args []uintptr) uintptr {
	var pin runtime.Pinner
	defer pin.Unpin()
	event, maps, last := new(uintptr), f == EnqueueMapBuffer || f == EnqueueMapImage, len(args)-1
	pin.Pin(event)

	status := new(int32)
	if maps {
		status = (*int32)(Pointer(args[last]))
		last--
	}
	wanted := (*uintptr)(Pointer(args[last]))
	args[last] = uintptr(unsafe.Pointer(event))
	result := d.Call(f, args)
	if !maps {
		*status = int32(result)
	}
	if *status != 0 {
		return result
	}

	if *status = int32(d.Driver.Call(WaitForEvents, []uintptr{1, args[last]})); *status == 0 && wanted != nil {
		*wanted = *event
	} else {
		d.Driver.Call(ReleaseEvent, []uintptr{*event})
	}
	if maps {
		return result
	}
	return uintptr(*status)
}
