package load

import (
	"errors"
	"flag"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

var memoryLimit = flag.Int64("load.memory", 1<<20, "the bytes of memory that the device may use, or 0 for all it has")

// openLimited returns a device, and a number of int32 elements that take 1/50 of its memory.
func openLimited(t *testing.T) (dev *nd.Device, n int) {
	t.Helper()
	var options []nd.OpenOption
	if *memoryLimit != 0 {
		options = append(options, nd.MemoryLimit(*memoryLimit))
	}
	dev = ndtest.Open(t, options...)
	if ndtest.IsSimulator(dev) {
		t.Skip("a simulator is too slow for a load")
	}
	return dev, int(dev.Stats().Limit / 50 / 4)
}

func expectFilled(t *testing.T, dev *nd.Device, x *nd.Array, value int) {
	t.Helper()
	if got := ndtest.Scalar[int](t, dev, nd.CountNonzero(nd.Equal(x, value))); got != x.Size() {
		t.Errorf("%d of %d elements are %d", got, x.Size(), value)
	}
}

func TestLoopThatClosesNothingPassesTwentyTimesTheMemory(t *testing.T) {
	dev, n := openLimited(t)
	x, err := nd.Zeros(dev, nd.Int32, n)
	rounds := 0
	for ; err == nil && dev.Stats().Allocated < 20*dev.Stats().Limit; rounds++ {
		x, err = nd.Eval(t.Context(), dev, nd.Add(x, 1))
	}
	if err != nil {
		t.Fatalf("round %d: %v", rounds, err)
	}
	expectFilled(t, dev, x, rounds)
	t.Logf("%d rounds: %+v", rounds, dev.Stats())
}

func TestRunningOutOfMemoryLeavesDeviceAndArraysWhole(t *testing.T) {
	dev, n := openLimited(t)
	var arrays []*nd.Array
	for {
		x, err := nd.Eval(t.Context(), dev, nd.Full(int32(len(arrays)), n))
		if errors.Is(err, nd.ErrOutOfMemory) {
			t.Logf("after %d arrays: %v", len(arrays), err)
			break
		}
		if err != nil || len(arrays) == 50 {
			t.Fatalf("array %d of 1/50 of the memory each: %v", len(arrays)+1, err)
		}
		arrays = append(arrays, x)
	}
	if len(arrays) < 40 {
		t.Fatalf("memory ran out after %d arrays of 1/50 of it", len(arrays))
	}
	if err := arrays[0].Close(); err != nil {
		t.Fatal(err)
	}
	for i := 1; i < len(arrays); i++ {
		expectFilled(t, dev, arrays[i], i)
	}
	expectFilled(t, dev, ndtest.Eval(t, dev, nd.Add(arrays[1].Slice(":?", n/2), 6)), 7)
}
