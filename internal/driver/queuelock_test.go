package driver

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"
)

// fragileDriver notes what would crash NVIDIA's. Its commands give the event 7.
type fragileDriver struct {
	inside, overlaps, blocked atomic.Int32
	waitStatus                int32
	onWait                    func()

	mu    sync.Mutex
	calls []Func
}

func (*fragileDriver) Has(Func) bool     { return true }
func (*fragileDriver) Callback() uintptr { return 0 }

func (d *fragileDriver) Call(f Func, args []uintptr) uintptr {
	if f == GetPlatformInfo {
		copy(unsafe.Slice((*byte)(Pointer(args[3])), args[2]), "NVIDIA CUDA")
		return 0
	}
	d.mu.Lock()
	d.calls = append(d.calls, f)
	d.mu.Unlock()
	switch f {
	case WaitForEvents:
		if d.onWait != nil {
			d.onWait()
		}
		return uintptr(d.waitStatus)
	case ReleaseEvent:
		return 0
	}
	if d.inside.Add(1) > 1 {
		d.overlaps.Add(1)
	}
	defer d.inside.Add(-1)
	runtime.Gosched()
	if f == Finish || (f == EnqueueReadBuffer || f == EnqueueMapBuffer) && args[2] != 0 {
		d.blocked.Add(1)
	}
	if at := map[Func]int{EnqueueMarkerWithWaitList: 3, EnqueueReadBuffer: 8, EnqueueMapBuffer: 8}[f]; at > 0 && args[at] != 0 {
		*(*uintptr)(Pointer(args[at])) = 7
	}
	if f == EnqueueMapBuffer {
		return 4096
	}
	return 0
}

const someQueue = 1600

func TestCallsOnAnNVIDIAQueueExcludeEachOther(t *testing.T) {
	d := new(fragileDriver)
	table := NewTable(d, 1)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 200 {
				table.Call(EnqueueMigrateMemObjects, someQueue, 0, 0, 0, 0, 0, 0)
				table.Call(Flush, someQueue)
				table.Call(EnqueueReadBuffer, someQueue, 0, 1, 0, 0, 0, 0, 0, 0)
				table.Call(Finish, someQueue)
			}
		})
	}
	group.Wait()
	if d.overlaps.Load() > 0 || d.blocked.Load() > 0 {
		t.Errorf("%d calls overlapped, and %d blocked in the driver", d.overlaps.Load(), d.blocked.Load())
	}
}

func TestABlockingCallOnNVIDIAWaitsWithoutTheLock(t *testing.T) {
	const failed = -14
	for _, c := range []struct {
		f          Func
		wantsEvent bool
		waitStatus int32
		event      uintptr
		calls      []Func
	}{
		{EnqueueReadBuffer, false, 0, 0, []Func{EnqueueReadBuffer, WaitForEvents, Flush, ReleaseEvent}},
		{EnqueueReadBuffer, true, 0, 7, []Func{EnqueueReadBuffer, WaitForEvents, Flush}},
		{EnqueueReadBuffer, true, failed, 0, []Func{EnqueueReadBuffer, WaitForEvents, Flush, ReleaseEvent}},
		{EnqueueMapBuffer, true, 0, 7, []Func{EnqueueMapBuffer, WaitForEvents, Flush}},
		{EnqueueMapBuffer, false, failed, 0, []Func{EnqueueMapBuffer, WaitForEvents, Flush, ReleaseEvent}},
	} {
		d := &fragileDriver{waitStatus: c.waitStatus}
		table := NewTable(d, 1)
		d.onWait = func() { table.Call(Flush, someQueue) }
		var status int32
		var event uintptr
		var place *uintptr
		if c.wantsEvent {
			place = &event
		}
		if c.f == EnqueueReadBuffer {
			status = int32(table.Call(c.f, someQueue, 0, 1, 0, 0, 0, 0, 0, uintptr(unsafe.Pointer(place))))
		} else if address := table.Call(c.f, someQueue, 0, 1, 0, 0, 0, 0, 0,
			uintptr(unsafe.Pointer(place)), uintptr(unsafe.Pointer(&status))); address != 4096 {
			t.Errorf("%+v: the address is %d", c, address)
		}
		if status != c.waitStatus || event != c.event || !slices.Equal(d.calls, c.calls) {
			t.Errorf("%+v: got status %d, event %d and the calls %v", c, status, event, d.calls)
		}
	}
}
