package check

import (
	"context"
	"fmt"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/capture"
)

// Capture is k.Launch(q, r, args...) that also writes the launch to a file, which [Replay] and
// the command clove run repeat on any device. The file has the source with its headers, the
// compiler's flags, the range, the arguments with their data and their overlaps, and the results.
// By convention its name ends in ".clove".
//
// Capture waits for the queue before the launch and after it. It writes the file before the
// launch too, without results, so that a kernel which ends the program still leaves one.
//
// The kernel must have been built from source. Shared virtual memory, pipes and [cl.Option]
// values cannot be captured, nor more than 4 GiB of data. If the arguments are refused or the
// file cannot be made, the kernel is not launched.
func Capture(ctx context.Context, q *cl.Queue, path string, k *cl.Kernel, r cl.Range, args ...any) error {
	ctx = orBackground(ctx)
	recording, err := capture.Record(ctx, q, k, r, args)
	if err != nil {
		return fmt.Errorf("check.Capture: %w", err)
	}
	defer recording.Close()
	if err := recording.Save(ctx, path); err != nil {
		return fmt.Errorf("check.Capture: %w", err)
	}
	if err = k.Launch(q, r, args...); err == nil {
		err = recording.Finish(ctx)
	}
	if err == nil {
		err = recording.Save(ctx, path)
	}
	if err != nil {
		return fmt.Errorf("check.Capture: %s has the launch without its results: %w", path, err)
	}
	return nil
}
