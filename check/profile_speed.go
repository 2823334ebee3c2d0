package check

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/nd"
)

// deviceSpeed is the yardstick of a profile.
type deviceSpeed struct {
	copy   float64 // bytes read and written in a second
	launch time.Duration
	// wake is what a launch may take beyond that if the device was idle.
	wake time.Duration
}

// deviceSpeeds has what was measured, by the device's name and number of compute units, which
// tells a sub-device from its parent.
var deviceSpeeds sync.Map

type deviceSpeedKey struct {
	name  string
	units int
}

// deviceSpeedOf measures the device of a queue, or for nil the host engine. It works on a queue
// and a pool of its own, so the program's statistics and memory limit play no part.
func deviceSpeedOf(ctx context.Context, q *cl.Queue) (deviceSpeed, error) {
	if err := ctx.Err(); err != nil {
		return deviceSpeed{}, err
	}
	var key deviceSpeedKey
	if q != nil {
		key = deviceSpeedKey{q.Device().String(), q.Device().Info().MaxComputeUnits}
	}
	if speed, ok := deviceSpeeds.Load(key); ok {
		return speed.(deviceSpeed), nil
	}
	var (
		dev *nd.Device
		err error
	)
	// Each of the two arrays is well beyond the caches.
	bytes := 64 << 20
	if q == nil {
		dev, err = nd.Open("host")
	} else {
		if q, err = q.Context().NewQueue(q.Device()); err != nil {
			return deviceSpeed{}, err
		}
		defer q.Close()
		switch traits := q.Device().Traits(); {
		case traits.Simulator:
			bytes = 4 << 10
		case !traits.UnifiedMemory:
			bytes = 256 << 20
		}
		bytes = min(bytes, int(q.Device().Info().MaxMemAllocSize/2))
		dev, err = nd.OpenQueue(q)
	}
	if err != nil {
		return deviceSpeed{}, err
	}
	defer dev.Close()

	took, err := timeCopies(ctx, dev, bytes/4, 4)
	for errors.Is(err, nd.ErrOutOfMemory) && bytes > 16<<20 {
		bytes /= 4
		took, err = timeCopies(ctx, dev, bytes/4, 4)
	}
	if err != nil {
		return deviceSpeed{}, err
	}
	speed := deviceSpeed{copy: 2 * float64(bytes) / took.Seconds()}
	if speed.launch, err = timeCopies(ctx, dev, 16, min(bytes>>10, 200)); err != nil {
		return deviceSpeed{}, err
	}
	if q != nil && q.Device().Traits().Kind == cl.CPU {
		speed.wake = 100 * time.Microsecond // its threads sleep between launches
	}
	deviceSpeeds.Store(key, speed)
	return speed, nil
}

// timeCopies returns the time for one copy of n float32, in the best of a few batches.
func timeCopies(ctx context.Context, dev *nd.Device, n, batch int) (time.Duration, error) {
	src, err := nd.Ones(dev, nd.Float32, n)
	if err != nil {
		return 0, err
	}
	defer src.Close()
	dst, err := nd.Empty(dev, nd.Float32, n)
	if err != nil {
		return 0, err
	}
	defer dst.Close()
	best := time.Duration(math.MaxInt64)
	for range 3 {
		start := time.Now()
		for range batch {
			if err := nd.Assign(ctx, dst, src); err != nil {
				return 0, err
			}
		}
		if err := dev.Wait(ctx); err != nil {
			return 0, err
		}
		best = min(best, time.Since(start)/time.Duration(batch))
	}
	return max(best, 1), nil
}
