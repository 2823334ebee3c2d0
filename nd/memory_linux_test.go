package nd_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// underLimits runs a test once for each limit of the process, set to 700 MB beyond what it has
// already. The device is opened first, so that only the limit of the moment can protect it.
func underLimits(t *testing.T, test func(t *testing.T, dev *nd.Device)) {
	shared := ndtest.Device(t)
	if q, err := shared.Queue(); err == nil && (q.Device().Traits().Kind != cl.CPU || ndtest.IsSimulator(shared)) {
		t.Skip("the device's memory is not the process's")
	}
	for name, resource := range map[string]int{"data": unix.RLIMIT_DATA, "address space": unix.RLIMIT_AS} {
		t.Run(name, func(t *testing.T) {
			shared.Trim()
			dev := ndtest.Open(t)
			// The driver loads its compiler and starts its threads.
			expect[float32](t, dev, nd.Sum(nd.Full(float32(1), 1<<20)), 1<<20)
			var size, data, other uint64
			_, err := fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &size, &other, &other, &other, &other, &data)
			ndtest.Check(t, err)
			if resource == unix.RLIMIT_DATA {
				size = data
			}
			var old unix.Rlimit
			ndtest.Check(t, unix.Getrlimit(resource, &old))
			ndtest.Check(t, unix.Setrlimit(resource, &unix.Rlimit{Cur: min(size*uint64(os.Getpagesize())+700e6, old.Cur), Max: old.Max}))
			defer func() { ndtest.Check(t, unix.Setrlimit(resource, &old)) }()
			test(t, dev)
		})
	}
}

func TestProcessLimitGivesErrOutOfMemory(t *testing.T) {
	underLimits(t, func(t *testing.T, dev *nd.Device) {
		_, err := nd.Ones(dev, nd.Float64, 1<<28)
		expectCause(t, err, nd.ErrOutOfMemory)
		_, err = nd.Scalar[float64](t.Context(), dev, nd.Sort(nd.Arange(nd.Float64, 0, 2e8, 1)).Slice("0"))
		expectCause(t, err, nd.ErrOutOfMemory)

		// The array fits, but not with the sort's working memory, nor with a slice of its size.
		x := must(nd.Empty(dev, nd.Int64, 45e6))
		expectCause(t, nd.Assign(t.Context(), x, nd.Sort(nd.Arange(nd.Int64, 45e6, 0, -1))), nd.ErrOutOfMemory)
		_, err = nd.Get[int64](t.Context(), dev, x)
		expectCause(t, err, nd.ErrOutOfMemory)
		ndtest.WantError(t, err, "ulimit", "Read")
		ndtest.Check(t, x.Close())

		if limit := ndtest.Open(t).Stats().Limit; limit > 1<<30 {
			t.Errorf("a device that is opened under the limit states %d bytes", limit)
		}
		expect[float32](t, dev, nd.Sum(nd.Full(float32(2), 1<<20)), 2<<20)
	})
}

func TestDriverReportsABufferBeyondTheProcessLimit(t *testing.T) {
	ndtest.Driver(t)
	underLimits(t, func(t *testing.T, dev *nd.Device) {
		q := must(dev.Queue())
		b, err := cl.NewBuffer[byte](q.Context(), 1<<30)
		if err == nil {
			defer b.Close()
			err = errors.Join(b.Fill(q, 0, b.Len(), 1), q.Finish())
		}
		expectCause(t, err, cl.ErrOutOfMemory)
	})
}

func TestMemoryThatRanOutCanBeUsedAgain(t *testing.T) {
	underLimits(t, func(t *testing.T, dev *nd.Device) {
		// The devices share the limit, and each gives up what it keeps for reuse.
		host := must(nd.Open("host"))
		defer host.Close()
		for i, on := range []*nd.Device{dev, host, dev} {
			bytes := (3 + 10*i) << 20
			var held []*nd.Array
			var err error
			for err == nil && len(held)*bytes < 2e9 {
				var a *nd.Array
				if a, err = nd.Empty(on, nd.Uint8, bytes); err == nil {
					held = append(held, a)
				}
			}
			if expectCause(t, err, nd.ErrOutOfMemory); len(held)*bytes < 250e6 {
				t.Errorf("round %d: only %d arrays of %d bytes fit: %v", i, len(held), bytes, err)
			}
			for _, a := range held {
				ndtest.Check(t, a.Close())
			}
		}
	})
}

func TestForgottenArraysFitUnderAProcessLimit(t *testing.T) {
	underLimits(t, func(t *testing.T, dev *nd.Device) {
		for range 200 {
			must(nd.Ones(dev, nd.Float32, 2<<20))
			ndtest.Check(t, dev.Wait(t.Context()))
		}
		// No size comes twice, so nothing can be reused.
		for size := 40 << 20; size < 200<<20; size += size / 8 {
			must(nd.Empty(dev, nd.Uint8, size))
		}
	})
}
