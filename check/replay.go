package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/capture"
	"github.com/clove/clove/nd"
)

// A ReplayReport is the outcome of [Replay].
type ReplayReport struct {
	Kernel string `json:"kernel"`
	// Devices has an entry for each device, in order.
	Devices []ReplayDevice `json:"devices"`
	// InProcess is empty if the launch ran in child processes. Otherwise it says why it ran in the
	// caller's, and how to change that.
	InProcess string `json:"in_process,omitempty"`
}

// A ReplayDevice is what one device made of a launch.
type ReplayDevice struct {
	// Selector names the device for nd.Open, such as "0:0".
	Selector string `json:"selector"`
	// Name is the device's, with its driver's.
	Name string `json:"name"`
	// Printed is what the first launch wrote with printf.
	Printed string `json:"printed,omitempty"`
	// Findings has what was wrong.
	Findings []ReplayFinding `json:"findings"`
	// Unsupported says what the device lacks, if it could not take the launch. That is no fault.
	Unsupported string `json:"unsupported,omitempty"`

	outputs map[string]*capture.Array
}

// A ReplayFinding is one thing that went wrong with a launch on a device.
type ReplayFinding struct {
	Kind FindingKind `json:"kind"`
	// Argument is the name of the parameter concerned, where that can be known.
	Argument string `json:"argument,omitempty"`
	// Summary names the kernel, and gives the elements and their values.
	Summary string `json:"summary"`
}

// Replay runs a file from [Capture] on each device, in a child process and with guard zones round
// its buffers. It compares the results with the captured ones, or if the file has none, with those
// of the first device that ran it. [cl.Devices] lists all devices.
//
// Without the clove command the launch runs in this process, and [ReplayReport.InProcess] says so.
// The guard zones are then as on a GPU, and the kernel's printf goes to standard output.
//
// Results must be equal, unless [ULP], [ATol] or [RTol] accepts them. All NaNs are equal, and so
// are both zeros.
//
// What goes wrong on a device is in the report; see [ReplayReport.Err]. An error means that there
// was no replay. A capture is a program: replay only those that you would trust as one.
func Replay(ctx context.Context, devices []*cl.Device, path string, options ...ReplayOption) (*ReplayReport, error) {
	report, err := replay(orBackground(ctx), devices, path, options)
	if err != nil {
		return nil, fmt.Errorf("check.Replay: %w", err)
	}
	return report, nil
}

func replay(ctx context.Context, devices []*cl.Device, path string, options []ReplayOption) (*ReplayReport, error) {
	var settings capture.Options
	for _, option := range options {
		if option == nil {
			continue
		}
		if err := option.applyReplay(&settings); err != nil {
			return nil, err
		}
	}
	launch, err := capture.Load(ctx, path)
	if err != nil {
		return nil, err
	}
	runs, err := capture.Replay(ctx, devices, launch, settings)
	if err != nil {
		return nil, err
	}
	report := &ReplayReport{Kernel: launch.Kernel, InProcess: inProcess()}
	for _, run := range runs {
		d := ReplayDevice{Selector: run.Selector, Name: run.Device, Printed: run.Printed, Unsupported: run.Unsupported,
			Findings: []ReplayFinding{}, outputs: map[string]*capture.Array{}}
		for _, f := range run.Findings {
			d.Findings = append(d.Findings, ReplayFinding{FindingKind(f.Kind), f.Argument, f.Summary})
		}
		for i, result := range run.Results {
			d.outputs[launch.Args[i].Name] = result
		}
		report.Devices = append(report.Devices, d)
	}
	return report, nil
}

// Err is nil if a device ran the launch, and none has a finding. Otherwise it lists the findings,
// or what the devices lack.
func (r *ReplayReport) Err() error {
	if r == nil || len(r.Devices) == 0 {
		return errNoReport
	}
	var found, lacking []error
	for _, d := range r.Devices {
		for _, f := range d.Findings {
			found = append(found, fmt.Errorf("on %s: %s", d.Name, f.Summary))
		}
		if d.Unsupported != "" {
			lacking = append(lacking, fmt.Errorf("on %s: %s", d.Name, d.Unsupported))
		}
	}
	if len(lacking) == len(r.Devices) {
		found = append(found, lacking...)
	}
	return errors.Join(found...)
}

// Output returns what the first launch left in a buffer or an image that the kernel can write,
// by the parameter's name, as a new array on any device.
func (d ReplayDevice) Output(ctx context.Context, dev *nd.Device, name string) (*nd.Array, error) {
	if d.outputs[name] == nil {
		return nil, fmt.Errorf("check: the replay on %s has no output %q: the kernel failed, or can write no such parameter", d.Name, name)
	}
	return d.outputs[name].Upload(ctx, dev)
}
