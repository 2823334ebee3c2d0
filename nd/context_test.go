package nd_test

import (
	"context"
	"testing"
	"time"

	"github.com/clove/clove/internal/engine/opencl"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func TestDeadlineEndsAnAssignOnTheHost(t *testing.T) {
	dev := must(nd.Open("host"))
	defer dev.Close()
	x := ndtest.From(t, dev, []float64{0})
	for _, n := range []float64{3e8, 1e15} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		expectCause(t, nd.Assign(ctx, x.Reshape(), nd.Sum(nd.Sin(nd.Arange(nd.Float64, 0, n, 1)))), context.DeadlineExceeded)
		expectCause(t, nd.Assign(ctx, x, 1), context.DeadlineExceeded)
		cancel()
	}
	total := ndtest.Eval(t, dev, nd.Sum(x))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	expectCause(t, nd.Assign(ctx, total, nd.Sum(nd.Sin(nd.Arange(nd.Float64, 0, 1e15, 1)))), context.DeadlineExceeded)
}

func TestContextEndsTheWaitForABuild(t *testing.T) {
	ndtest.Driver(t)
	for _, closeAtOnce := range []bool{false, true} {
		dev := ndtest.Open(t)
		e, ok := (*handle.Device)(dev).Engine().(*opencl.Engine)
		if !ok {
			t.Skip("a remote device's Close waits for its builds")
		}
		x := ndtest.From(t, dev, []int32{1, 2})
		ctx, cancel := context.WithCancel(t.Context())
		resume := make(chan struct{})
		e.OnBuild(func() {
			cancel()
			<-resume
		})
		expectCause(t, nd.Assign(ctx, x, nd.Neg(x)), context.Canceled)
		if closeAtOnce {
			ndtest.Check(t, dev.Close())
			close(resume)
			continue
		}
		close(resume)
		ndtest.Check(t, nd.Assign(t.Context(), x, nd.Neg(x)))
		if expect[int32](t, dev, x, -1, -2); dev.Stats().Builds != 1 {
			t.Errorf("%d builds; the one that was left behind should serve", dev.Stats().Builds)
		}
	}
}
