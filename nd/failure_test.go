package nd_test

import (
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func TestDeviceKeepsReturningADriversFailure(t *testing.T) {
	for _, call := range []string{"clEnqueueNDRangeKernel", "clGetEventInfo", "clEnqueueReadBuffer"} {
		t.Run(call, func(t *testing.T) {
			ctx := t.Context()
			dev, err := nd.OpenQueue(cltest.Queue(t))
			ndtest.Check(t, err)
			x := ndtest.From(t, dev, []float32{1, 2})
			sum := nd.Add(x, x)
			expect[float32](t, dev, sum, 2, 4)

			repair := cltest.Fail(t, call, cl.OutOfResources)
			if _, err = nd.Get[float32](ctx, dev, sum); err == nil {
				err = dev.Wait(ctx)
			}
			expectCause(t, err, cl.OutOfResources)
			repair()

			_, evalErr := nd.Eval(ctx, dev, sum)
			_, getErr := nd.Get[float32](ctx, dev, x)
			_, fromErr := nd.From(dev, []float32{3})
			for _, err := range []error{evalErr, getErr, fromErr, nd.Assign(ctx, x, sum), nd.Write(ctx, x, []float32{5, 6}), dev.Wait(ctx)} {
				expectCause(t, err, cl.OutOfResources)
			}
			ndtest.Check(t, x.Close())
			ndtest.Check(t, dev.Close())
			expectCause(t, dev.Wait(ctx), nd.ErrClosed)
		})
	}
}
