package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clove/clove/check"
	"github.com/clove/clove/internal/diagnose/capture"
	"github.com/clove/clove/nd"
)

// runReport is what --json prints.
type runReport struct {
	Kernel  string       `json:"kernel"`
	OK      bool         `json:"ok"`
	Devices []runDevice  `json:"devices"`
	Outputs []*runOutput `json:"outputs"`
}

type runDevice struct {
	*capture.Run
	KernelTime time.Duration  `json:"kernel_ns,omitempty"`
	Profile    *check.Profile `json:"profile,omitempty"`
}

// announce says that a device is done, with what its kernel printed.
func (r *kernelRun) announce(run *capture.Run) {
	note := ""
	if run.Results != nil && run.Time > 0 {
		note = fmt.Sprintf(": kernel %s took %.3g ms", r.launch.Kernel, run.Time.Seconds()*1e3)
	}
	if run.Unsupported != "" {
		note = ": skipped: " + run.Unsupported
	}
	fmt.Fprintf(r.out.stderr, "device: %s %s%s\n", run.Selector, run.Device, note)
	if !r.JSON && run.Printed != "" {
		fmt.Fprintln(r.out.stdout, strings.TrimSuffix(run.Printed, "\n"))
	}
}

// conclude saves and prints the results of the first device that has some, and all findings.
func (r *kernelRun) conclude(ctx context.Context) error {
	report := runReport{Kernel: r.launch.Kernel, OK: !capture.Failed(r.runs), Outputs: []*runOutput{}}
	var troubles []error // of the command, which must not hide the kernel's
	if i := slices.IndexFunc(r.runs, func(run *capture.Run) bool { return run.Results != nil }); i >= 0 {
		var err error
		if report.Outputs, err = r.outputs(ctx, r.runs[i]); err != nil {
			return err
		}
		for _, t := range r.saves {
			troubles = append(troubles, r.save(ctx, t, report.Outputs))
		}
		if r.Capture != "" {
			troubles = append(troubles, r.launch.WithResults(r.runs[i].Device, r.runs[i].Results).Save(ctx, r.Capture))
		}
	}
	for _, run := range r.runs {
		device := runDevice{Run: run, KernelTime: run.Time}
		if r.wanted() && run.Results != nil {
			var err error
			device.Profile, err = r.profile(ctx, run.Selector)
			troubles = append(troubles, err)
		}
		report.Devices = append(report.Devices, device)
	}
	if r.JSON {
		troubles = append(troubles, r.printJSON(ctx, report))
	} else {
		troubles = append(troubles, r.printText(ctx, report))
	}
	if err := errors.Join(troubles...); report.OK {
		return err
	} else if err != nil {
		fmt.Fprintln(r.out.stderr, "clove:", err)
	}
	return r.failure()
}

func (r *kernelRun) printJSON(ctx context.Context, report runReport) (err error) {
	for _, o := range report.Outputs {
		if len(r.saves) > 0 {
			break
		}
		if o.Values, err = capture.Download(ctx, r.host, o.array); err != nil {
			return err
		}
	}
	return r.out.printJSON(report)
}

func (r *kernelRun) printText(ctx context.Context, report runReport) error {
	var text strings.Builder
	for _, o := range report.Outputs {
		if len(r.saves) > 0 {
			break
		}
		printed, err := nd.Format(ctx, r.host, o.array)
		if err != nil {
			return err
		}
		note := ""
		if !o.Changed {
			note = ", unchanged"
		}
		fmt.Fprintf(&text, "%s: %s%s\n%s\n", o.Name, summary(o.array), note, printed)
	}
	for _, d := range report.Devices {
		for _, p := range d.Findings {
			if p.Difference != nil {
				fmt.Fprintf(&text, "on %s: %s\n", d.Device, strings.ReplaceAll(p.Summary, "\n", "\n  "))
			}
		}
		if d.Reference != "" && len(d.Findings) == 0 {
			fmt.Fprintf(&text, "%s agrees with %s\n", d.Device, d.Reference)
		}
		if d.Profile != nil && r.Profile {
			fmt.Fprintln(r.out.stderr, d.Profile)
		}
	}
	_, err := fmt.Fprint(r.out.stdout, text.String())
	return err
}

// failure has a line for each finding that is not in the results, and one for those that are.
func (r *kernelRun) failure() error {
	var lines []string
	var differs, unstable bool
	for _, run := range r.runs {
		for _, p := range run.Findings {
			differs, unstable = differs || p.Kind == capture.Differs, unstable || p.Kind == capture.Unstable
			if p.Kind == capture.Hang {
				p.Summary += "; --timeout sets the limit"
			}
			if p.Difference == nil {
				lines = append(lines, fmt.Sprintf("on %s: %s", run.Device, p.Summary))
			}
		}
	}
	if unstable {
		lines = append(lines, fmt.Sprintf("the results of kernel %s change between repeats; suspect a race, "+
			"memory that is read before it is written, or the order of atomics", r.launch.Kernel))
	}
	if differs {
		lines = append(lines, fmt.Sprintf("the results of kernel %s differ between devices; "+
			"if that is only rounding, --ulp, --rtol or --atol accepts it", r.launch.Kernel))
	}
	if len(lines) == 0 {
		return fmt.Errorf("no device can run kernel %s", r.launch.Kernel)
	}
	return errors.New(strings.Join(lines, "\nclove: "))
}
