package split

import (
	"context"
	"fmt"
	"time"

	"github.com/clove/clove/nd"
)

const (
	// measureBytes is more than the caches of most devices hold.
	measureBytes = 256 << 20
	// measureTime is long beside the round trip to a server.
	measureTime = 50 * time.Millisecond
)

// Measure estimates weights: how many bytes a second each device updates in memory, which is
// what limits most array code. It runs all devices at once, as a layout would, for a
// fraction of a second. The result varies from call to call, and with it the last bits of
// sums; to repeat a run exactly, keep the weights.
func Measure(ctx context.Context, devices []*nd.Device) (Weights, error) {
	weights := make(Weights, len(devices))
	err := together(ctx, len(devices), func(ctx context.Context, i int) (err error) {
		if weights[i], err = measure(ctx, devices[i]); err != nil {
			return fmt.Errorf("split.Measure: %s: %w", devices[i], cause(err))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return weights, nil
}

func measure(ctx context.Context, dev *nd.Device) (float64, error) {
	stats := dev.Stats()
	largest := int(min(measureBytes, (stats.Limit-stats.InUse)/4))
	defer dev.Trim()
	// The work grows until it takes long enough, so a slow device never gets much of it.
	for bytes, passes := 1<<10, 1; ; {
		elapsed, err := timePasses(ctx, dev, bytes, passes)
		switch {
		case err != nil:
			return 0, err
		case elapsed >= measureTime && bytes > 1<<10:
			// The first try may have built a kernel, or met other work.
			again, err := timePasses(ctx, dev, bytes, passes)
			if err != nil || again >= measureTime/2 {
				return float64(bytes) * float64(passes) / min(elapsed, again).Seconds(), err
			}
		}
		if 8*bytes <= largest || bytes == 1<<10 {
			bytes *= 8
		} else {
			passes *= 4
		}
	}
}

func timePasses(ctx context.Context, dev *nd.Device, bytes, passes int) (time.Duration, error) {
	x, err := nd.Eval(ctx, dev, nd.Full(float32(0), bytes/4))
	if err != nil {
		return 0, err
	}
	defer x.Close()
	if err := dev.Wait(ctx); err != nil {
		return 0, err
	}
	start := time.Now()
	for range passes {
		if err := nd.Assign(ctx, x, nd.Add(x, 1)); err != nil {
			return 0, err
		}
	}
	err = dev.Wait(ctx)
	return time.Since(start), err
}
