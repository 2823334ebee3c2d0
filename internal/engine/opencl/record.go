package opencl

import (
	"context"

	"github.com/clove/clove/internal/diagnose/profile"
	"github.com/clove/clove/internal/engine"
)

// recordTransfer times a transfer on the host, until the result is called. That takes in the
// copies through slabs, which the device's clock would miss.
func (e *Engine) recordTransfer(ctx context.Context, r *profile.Recorder, kind profile.Kind, block *engine.Block, bytes int) func() {
	if bytes == 0 {
		return func() {}
	}
	// The wait for earlier kernels is their time. A small upload does not wait for them.
	if kind == profile.Download || bytes > smallBytes {
		_ = e.Wait(ctx) // the transfer meets the same failure
	}
	unmute, start := r.Mute(block.Buffer().Handle()), r.Now()
	return func() {
		r.Since(start, profile.Work{Kind: kind, Bytes: int64(bytes)})
		unmute()
	}
}
