package stream_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/driver"
	"github.com/clove/clove/internal/engine/opencl"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/stream"
)

// asCard opens a device whose transfers go through pinned memory, as a card's do.
func asCard(t *testing.T) *nd.Device {
	t.Helper()
	if ndtest.Driver(t); os.Getenv("CLOVE_TUNING") != "" {
		t.Skip("does not depend on the tier")
	}
	dev := ndtest.Open(t)
	e, local := (*handle.Device)(dev).Engine().(*opencl.Engine)
	if !local {
		t.Skip("a remote device's transfers go through package nd")
	}
	e.Traits.UnifiedMemory = false
	return dev
}

// setUpCounter is a driver that counts the queues that are made and the memory that is mapped.
type setUpCounter struct {
	driver.Driver
	calls *atomic.Int32
}

func (c setUpCounter) Call(f driver.Func, args []uintptr) uintptr {
	if f == driver.CreateCommandQueue || f == driver.EnqueueMapBuffer {
		c.calls.Add(1)
	}
	return c.Driver.Call(f, args)
}

func TestLaterEvaluationsMakeNoQueuesAndPinNothing(t *testing.T) {
	dev, calls := asCard(t), new(atomic.Int32)
	tables, err := driver.Load()
	ndtest.Check(t, err)
	for _, table := range tables {
		defer table.SetDriver(table.Driver())
		table.SetDriver(setUpCounter{table.Driver(), calls})
	}
	setUps := func(seed uint64) int32 {
		xs := wholeNumbers(4096, seed)
		if !slices.Equal(read[float32](t, dev, stream.From(xs), stream.ChunkBytes(4<<10)), xs) {
			t.Errorf("evaluation %d gave other elements", seed)
		}
		return calls.Swap(0)
	}
	first, second := setUps(1), setUps(2)
	dev.Trim()
	if trimmed := setUps(3); first == 0 || second != 0 || trimmed == 0 {
		t.Errorf("the set-up took %d calls, then %d, and after Trim %d", first, second, trimmed)
	}
}

func TestAStalledDeviceEndsAtTheDeadlineAndWorksAfterwards(t *testing.T) {
	dev, small := asCard(t), stream.ChunkBytes(4<<10)
	if ndtest.IsSimulator(dev) {
		t.Skip("a simulator runs nothing while a user event is open")
	}
	q, err := dev.Queue()
	ndtest.Check(t, err)
	gate := cltest.Keep(q.Context().NewUserEvent())(t)
	watchdog := time.AfterFunc(time.Minute, func() { _ = gate.Complete() })
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	xs, chunks := wholeNumbers(1<<14, 1), 0
	err = stream.Read(ctx, dev, make([]float32, len(xs)), stream.From(xs), small, stream.Progress(func(stream.Status) {
		if chunks++; chunks == 6 {
			ndtest.Check(t, q.Barrier(cl.After(gate.Event)))
			time.AfterFunc(200*time.Millisecond, cancel)
		}
	}))
	if !watchdog.Stop() {
		t.Fatal("the evaluation waited for the device")
	}
	ndtest.Check(t, gate.Complete())
	if ndtest.WantError(t, err, dev.String()); !errors.Is(err, context.Canceled) || dev.Stats().InUse != 0 {
		t.Errorf("got %v, with %+v", err, dev.Stats())
	}
	if ys := wholeNumbers(1<<14, 2); !slices.Equal(read[float32](t, dev, stream.From(ys), small), ys) {
		t.Error("the next evaluation gave other elements")
	}
}

func TestAPanicInTheProgressFunctionReachesTheCaller(t *testing.T) {
	dev := onHost(t)
	defer func() {
		if got := recover(); got != "stop" || dev.Stats().InUse != 0 {
			t.Errorf("recovered %v, with %+v", got, dev.Stats())
		}
	}()
	read[float32](t, dev, stream.From(make([]float32, 1<<14)), stream.ChunkBytes(4<<10), stream.Progress(func(stream.Status) { panic("stop") }))
}
