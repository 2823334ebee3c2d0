package stream_test

import (
	"errors"
	"slices"
	"syscall"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/internal/testing/remotetest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/stream"
)

func TestRemoteDeviceStreamsUntilItsServerIsKilled(t *testing.T) {
	if !remotetest.Isolate(t) {
		return
	}
	server := remotetest.Start(t, 1)[0]
	dev, xs, small := remotetest.Open(t, server.Port)[0], wholeNumbers(1<<15, 1), stream.ChunkBytes(16<<10)
	x, top := stream.From(xs), slices.Max(xs)
	shifted := nd.Sub(x, nd.Max(x))
	for i, got := range read[float32](t, dev, shifted, small) {
		if got != xs[i]-top {
			t.Fatalf("element %d is %v, want %v", i, got, xs[i]-top)
		}
	}
	killed := false
	err := stream.Read(t.Context(), dev, make([]float32, len(xs)), shifted, small, stream.Progress(func(p stream.Status) {
		if p.Fraction > 0.5 && !killed {
			server.Signal(t, syscall.SIGKILL)
			killed = true
		}
	}))
	if ndtest.WantError(t, err, remotetest.Address(server.Port)); !errors.Is(err, cl.DeviceNotAvailable) {
		t.Errorf("%v is not cl.DeviceNotAvailable", err)
	}
}
