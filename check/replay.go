package check

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/capture"
	"github.com/clove/clove/nd"
)

// ReplayOptions are the conditions of a [Replay]. The zero value asks for equal results.
type ReplayOptions struct {
	// Repeats is the number of launches on each device. Zero means 3.
	Repeats int
	// Timeout bounds each build and each launch. Zero means a minute.
	Timeout time.Duration
	// Two numbers agree if they are floats at most ULP units in the last place apart, or differ
	// by at most Absolute, or by at most Relative times the greater magnitude. All NaNs agree,
	// and so do both zeros.
	ULP                uint64
	Absolute, Relative float64
}

// ReplayReport is the result of [Replay].
type ReplayReport struct {
	Kernel string `json:"kernel"`
	// Runs has an entry for each device, in order.
	Runs []ReplayRun `json:"devices"`

	failed bool
}

// ReplayRun is what one device made of a launch.
type ReplayRun struct {
	Device string `json:"device"`
	// Printed is what the first launch wrote with printf.
	Printed  string          `json:"printed,omitempty"`
	Problems []ReplayProblem `json:"problems"`

	outputs map[string]*capture.Array
}

// ReplayProblem is one thing that went wrong on a device.
type ReplayProblem struct {
	Cause ReplayCause `json:"cause"`
	// Argument is the name of the parameter concerned, where that can be known.
	Argument string `json:"argument,omitempty"`
	// Message names the kernel, and gives the elements and their values.
	Message string `json:"message"`
}

// ReplayCause is the sort of a [ReplayProblem].
type ReplayCause string

// The causes.
const (
	CauseDiffers     ReplayCause = "differs"       // from the captured results, or another device's
	CauseUnstable    ReplayCause = "unstable"      // results change between repeats
	CauseOutOfBounds ReplayCause = "out-of-bounds" // the kernel went outside a buffer
	CauseCrash       ReplayCause = "crash"         // the child process died
	CauseTimeout     ReplayCause = "timeout"       // a build or a launch passed the time limit
	CauseBuild       ReplayCause = "build"         // the source does not build, or has other types there
	CauseDriver      ReplayCause = "driver"        // the driver refused the launch
	CauseSimulator   ReplayCause = "simulator"     // Oclgrind found a fault, such as a data race
	CauseUnsupported ReplayCause = "unsupported"   // the device lacks a feature, which is no fault
)

// Replay runs a file from [Capture] on each device, in a child process and with guard zones round
// its buffers. It compares the results with the captured ones, or if the file has none, with those
// of the first device that ran it. [cl.Devices] lists all devices.
//
// What goes wrong on a device is in the report; see [ReplayReport.Err]. An error means that there
// was no replay. A capture is a program: replay only those that you would trust as one.
func Replay(ctx context.Context, devices []*cl.Device, path string, options ReplayOptions) (*ReplayReport, error) {
	if ctx == nil {
		ctx = context.Background()
	}
	launch, err := capture.Load(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("check.Replay: %w", err)
	}
	runs, err := capture.Replay(ctx, devices, launch, capture.Options{
		Repeats: options.Repeats, Timeout: options.Timeout,
		Tolerance: capture.Tolerance{ULP: options.ULP, Absolute: options.Absolute, Relative: options.Relative},
	})
	if err != nil {
		return nil, fmt.Errorf("check.Replay: %w", err)
	}
	report := &ReplayReport{Kernel: launch.Kernel, failed: capture.Failed(runs)}
	for _, run := range runs {
		entry := ReplayRun{Device: run.Device, Printed: run.Printed, Problems: []ReplayProblem{}, outputs: map[string]*capture.Array{}}
		for _, p := range run.Problems {
			entry.Problems = append(entry.Problems, ReplayProblem{ReplayCause(p.Cause), p.Argument, p.Message})
		}
		for i, result := range run.Results {
			entry.outputs[launch.Args[i].Name] = result
		}
		report.Runs = append(report.Runs, entry)
	}
	return report, nil
}

// Err is nil if a device ran the launch, and none had a problem other than [CauseUnsupported].
// Otherwise it lists the problems.
func (r *ReplayReport) Err() error {
	var all []error
	for _, run := range r.Runs {
		for _, p := range run.Problems {
			all = append(all, fmt.Errorf("on %s: %s", run.Device, p.Message))
		}
	}
	if !r.failed {
		return nil
	}
	return errors.Join(all...)
}

// Output returns what the first launch left in a buffer or an image that the kernel can write,
// by the parameter's name, as a new array on any device.
func (r ReplayRun) Output(ctx context.Context, dev *nd.Device, name string) (*nd.Array, error) {
	if r.outputs[name] == nil {
		return nil, fmt.Errorf("check: the run on %s has no output %q: the kernel failed, or can write no such parameter", r.Device, name)
	}
	return r.outputs[name].Upload(ctx, dev)
}
