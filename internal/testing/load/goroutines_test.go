package load

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

var duration = flag.Duration("load.time", time.Second, "how long the goroutines share a device")

const (
	goroutines = 64
	stages     = 5
)

func TestGoroutinesShareADeviceWithCancellationAndClose(t *testing.T) {
	dev := ndtest.Open(t)
	if ndtest.IsSimulator(dev) {
		t.Skip("a simulator is too slow for a load")
	}
	workers := warmWorkers(t, dev)
	var counts tally
	var memory []usage
	for range stages {
		end := time.Now().Add(*duration / stages)
		together(workers, func(w *worker) {
			for more := true; more && !t.Failed(); more = time.Now().Before(end) {
				if err := w.step(t.Context(), &counts); err != nil {
					t.Error(err)
				}
			}
		})
		memory = append(memory, measure(t, dev))
		t.Logf("%d jobs done, %d cancelled; %+v", counts.done.Load(), counts.cancelled.Load(), memory[len(memory)-1])
	}
	if counts.done.Load() == 0 || counts.cancelled.Load() == 0 {
		t.Errorf("%d jobs were done and %d cancelled, want some of each", counts.done.Load(), counts.cancelled.Load())
	}
	// Plans are cached for each length, up to a bound, and the first stage fills that cache.
	first, last := memory[0], memory[stages-1]
	if last.device != first.device || last.heap > first.heap+8<<20 || last.resident > first.resident+128<<20 {
		t.Errorf("memory grew from %+v to %+v", first, last)
	}

	var running sync.WaitGroup
	running.Add(goroutines)
	go func() {
		running.Wait()
		_ = dev.Close() // the test's cleanup gets the same result, and reports it
	}()
	together(workers, func(w *worker) {
		err := w.step(t.Context(), &counts)
		for running.Done(); err == nil; {
			err = w.step(t.Context(), &counts)
		}
		if !errors.Is(err, nd.ErrClosed) {
			t.Errorf("while the device was closed: %v", err)
		}
	})
}

// warmWorkers returns the workers, once every job has run and so built its kernels.
func warmWorkers(t *testing.T, dev *nd.Device) []*worker {
	t.Helper()
	workers, contested := make([]*worker, goroutines), new(atomic.Pointer[filled])
	longest := 2000
	if *duration > time.Minute {
		longest = 1 << 20
	}
	for i := range workers {
		workers[i] = &worker{dev: dev, rng: rand.New(rand.NewPCG(1, uint64(i))), longest: longest, contested: contested}
	}
	for _, job := range slices.Backward(jobs) {
		if err := job(workers[0], t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	return workers
}

func together(workers []*worker, f func(*worker)) {
	var group sync.WaitGroup
	for _, w := range workers {
		group.Go(func() { f(w) })
	}
	group.Wait()
}

type tally struct{ done, cancelled atomic.Int64 }

// step runs a job at random. One in four has a deadline, from nanoseconds to 30 ms away.
func (w *worker) step(ctx context.Context, counts *tally) error {
	if w.rng.IntN(4) == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(w.rng.Int64N(2<<w.rng.IntN(25))))
		defer cancel()
	}
	abandoned := w.abandoned
	err := jobs[w.rng.IntN(len(jobs))](w, ctx)
	switch {
	case slices.ContainsFunc(abandoned, func(v int32) bool { return v != 0 }):
		return errors.New("a slice was written to after its Read had returned")
	case ctx.Err() != nil && errors.Is(err, ctx.Err()):
		counts.cancelled.Add(1)
		return nil
	case err == nil:
		counts.done.Add(1)
	}
	return err
}

// usage is bytes in use. The resident size takes in what a driver leaks, and is known on Linux.
type usage struct{ device, heap, resident int64 }

func measure(t *testing.T, dev *nd.Device) usage {
	t.Helper()
	if err := dev.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	dev.Trim() // the pool holds on to the newest small arrays until it has looked at them once
	debug.FreeOSMemory()
	dev.Trim()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	u := usage{device: dev.Stats().InUse, heap: int64(stats.HeapAlloc)}
	if runtime.GOOS == "linux" {
		pages, err := os.ReadFile("/proc/self/statm")
		if err == nil {
			_, err = fmt.Sscan(string(pages), new(int64), &u.resident)
		}
		if err != nil {
			t.Fatal(err)
		}
		u.resident *= int64(os.Getpagesize())
	}
	return u
}
