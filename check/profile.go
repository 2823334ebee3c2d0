package check

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/profile"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/nd"
)

// Bound is what limits the speed of some work. It is empty if that cannot be told.
type Bound string

const (
	// BoundByMemory means that the time goes in reading and writing the device's memory.
	BoundByMemory Bound = "memory"
	// BoundByArithmetic means that it goes in the work on each element, which includes loading
	// the same data again from the caches.
	BoundByArithmetic Bound = "arithmetic"
	// BoundByTransfers means that it goes in uploads and downloads.
	BoundByTransfers Bound = "transfers"
	// BoundByLaunches means that kernels are so short that launching them costs as much.
	BoundByLaunches Bound = "launches"
)

// Profile says where a device's time went. [Profile.String] gives it as text, and package
// encoding/json as JSON, with times in nanoseconds.
type Profile struct {
	Device string `json:"device"`
	// Elapsed is the time from the start of the profile until its last work had run.
	Elapsed time.Duration `json:"elapsed_ns"`
	// Bound is what limits the work, apart from building.
	Bound Bound `json:"bound"`
	// Verdict explains Bound in a few sentences, and says if building took longer than the work.
	Verdict string `json:"verdict"`

	Builds    BuildTotal    `json:"builds"`
	Uploads   TransferTotal `json:"uploads"`
	Downloads TransferTotal `json:"downloads"`
	// Kernels has the longest first.
	Kernels []KernelTotal `json:"kernels"`

	// CopyBandwidth is the bytes read plus the bytes written in a second by a large copy within
	// the device, and LaunchTime the cost of one kernel that does next to nothing. Both are
	// measured once in a process, and are 0 if that failed.
	CopyBandwidth float64       `json:"copy_bytes_per_second"`
	LaunchTime    time.Duration `json:"launch_ns"`
	// Notes say what the profile lacks.
	Notes []string `json:"notes,omitempty"`

	spans []profile.Span
	// recorded is false in a profile that was decoded.
	recorded bool
}

// BuildTotal sums up the building of programs.
type BuildTotal struct {
	// Programs counts them, and Cached those that came from the disk cache.
	Programs int64 `json:"programs"`
	Cached   int64 `json:"cached"`
	// Time counts once what ran in parallel.
	Time time.Duration `json:"time_ns"`
}

// TransferTotal sums up the transfers in one direction.
type TransferTotal struct {
	Count int64         `json:"count"`
	Bytes int64         `json:"bytes"`
	Time  time.Duration `json:"time_ns"`
	// Share is Bytes in Time, as a fraction of the copy bandwidth.
	Share float64 `json:"share_of_copy"`
}

// KernelTotal sums up the runs of one kernel at one size.
type KernelTotal struct {
	// Name is the name of one's own kernel, or the part of a formula that an evaluation fused,
	// as in "sum(a*b + k)". There a, b, … are arrays as they appear, t is any value that it stored, k any
	// scalar and i an index.
	Name string `json:"name"`
	// Size is the global size, or the number and type of the elements.
	Size string `json:"size"`
	// Calls counts the runs. An algorithm may take several Launches for each.
	Calls    int64         `json:"calls"`
	Launches int64         `json:"launches"`
	Time     time.Duration `json:"time_ns"`
	// Bytes is the least that the runs read and wrote. If BytesGuessed is set, as it is for
	// one's own kernels, it is the size of their arguments.
	Bytes        int64 `json:"bytes"`
	BytesGuessed bool  `json:"bytes_guessed"`
	// Share is Bytes in Time, as a fraction of the copy bandwidth. Data that fits in a cache
	// can take it above 1.
	Share float64 `json:"share_of_copy"`
	Bound Bound   `json:"bound"`
}

// Profiler is a profile in progress.
type Profiler struct {
	name     string
	queue    *cl.Queue // nil for the host engine
	slot     *profile.Slot
	recorder *profile.Recorder
}

// StartProfile begins to record a device's builds, transfers and kernels, from all goroutines,
// until [Profiler.Stop]. On an OpenCL device it is [StartQueueProfile] of the device's queue.
func StartProfile(dev *nd.Device) (*Profiler, error) {
	q, err := dev.Queue()
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return startProfile(&Profiler{name: dev.String(), slot: (*handle.Device)(dev).Engine().Recorder()}, 0)
	case err != nil:
		return nil, err
	}
	p, err := StartQueueProfile(q)
	if err == nil {
		p.name = dev.String()
	}
	return p, err
}

// StartQueueProfile begins to record the builds in a queue's context, and the transfers and
// kernels of all of that context's queues on the same device, until [Profiler.Stop]. A context
// has one profile at a time.
//
// Kernels are timed on the device's clock. An in-order queue need not have [cl.Profiling] for
// that, though commands cost less with it; an out-of-order queue does.
func StartQueueProfile(q *cl.Queue) (*Profiler, error) {
	if q.Handle() == 0 {
		return nil, errors.New("check: the queue to profile is nil or closed")
	}
	return startProfile(&Profiler{name: q.Device().String(), queue: q, slot: profile.SlotOf(q.Context())}, q.Device().Handle())
}

func startProfile(p *Profiler, device uintptr) (*Profiler, error) {
	p.recorder = profile.NewRecorder(device)
	if !p.slot.CompareAndSwap(nil, p.recorder) {
		return nil, fmt.Errorf("check: %s is being profiled already; stop that profile first", p.name)
	}
	return p, nil
}

// Stop waits for the recorded work, and returns the profile. The first Stop for a device also
// measures its copy bandwidth and the cost of a launch, which needs the device open and takes
// up to a second. If the context ends first, recording still stops.
func (p *Profiler) Stop(ctx context.Context) (*Profile, error) {
	if p == nil || p.slot == nil || !p.slot.CompareAndSwap(p.recorder, nil) {
		return nil, errors.New("check: the profile was never started, or has been stopped")
	}
	ctx = orBackground(ctx)
	record := p.recorder.Stop(ctx)
	speed, err := deviceSpeedOf(ctx, p.queue)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("check: stopping the profile: %w", ctx.Err())
	}
	result := judgeProfile(p.name, record, speed)
	if err != nil {
		result.Notes = append(result.Notes, fmt.Sprintf("The device's copy bandwidth could not be measured: %v.", err))
	}
	return result, nil
}
