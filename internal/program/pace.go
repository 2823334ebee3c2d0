package program

import (
	"context"
	"time"
)

// Pace keeps a loop from queueing much more work than the device has done, so that it stops soon
// after its context ends, and its progress is true.
type Pace struct {
	queued, stride int
	began          time.Time
}

// Step counts one pass, and after some tens of milliseconds' worth waits for the device.
func (p *Pace) Step(ctx context.Context, wait func(context.Context) error) error {
	const first, most, short, long = 16, 4096, 10 * time.Millisecond, 50 * time.Millisecond
	if p.stride == 0 {
		p.stride = first
	}
	if p.queued == 0 {
		p.began = time.Now()
	}
	if p.queued++; p.queued < p.stride {
		return nil
	}
	err := wait(ctx)
	switch took := time.Since(p.began); {
	case took < short:
		p.stride = min(4*p.stride, most)
	case took > long:
		p.stride = max(p.stride/int(1+took/long), 1)
	}
	p.queued = 0
	return err
}
