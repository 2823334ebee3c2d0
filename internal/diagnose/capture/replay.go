package capture

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/child"
)

// What zero means in Options.
const (
	DefaultRepeats = 3
	DefaultTimeout = time.Minute
)

// Options are the conditions of a replay.
type Options struct {
	// Repeats is the number of launches on each device.
	Repeats int
	// Timeout bounds each build and each launch.
	Timeout   time.Duration
	Tolerance Tolerance
	// Stderr, if not nil, gets what drivers print there.
	Stderr io.Writer
	// Done, if not nil, is called as each device is done with.
	Done func(*Run)
}

// A Run is what one device made of a launch.
type Run struct {
	// Selector is "platform:device".
	Selector string `json:"selector"`
	Device   string `json:"name"`
	// Reference is the device whose results these were compared with, if any.
	Reference string `json:"reference,omitempty"`
	// Time is the kernel's shortest.
	Time time.Duration `json:"-"`
	// Printed is the start of what the first launch wrote with printf.
	Printed  string    `json:"printed,omitempty"`
	Findings []Finding `json:"findings"`
	// Unsupported says what the device lacks, if it could not take the launch. That is no fault.
	Unsupported string `json:"unsupported,omitempty"`
	// Results has an entry for each argument, nil for those that the kernel cannot write.
	// It is nil itself if the kernel failed.
	Results []*Array `json:"-"`

	// padding is as in [news].
	padding [][]bool
}

// Failed reports whether a device got the launch wrong, or none could run it.
func Failed(runs []*Run) bool {
	ran := false
	for _, run := range runs {
		if len(run.Findings) > 0 {
			return true
		}
		ran = ran || run.Results != nil
	}
	return !ran
}

// Replay runs a launch on each device in turn. It compares their results with those that the
// launch holds, or else with the first device's that has some.
func Replay(ctx context.Context, devices []*cl.Device, l *Launch, o Options) ([]*Run, error) {
	t := o.Tolerance
	switch {
	case len(devices) == 0 || slices.Contains(devices, nil):
		return nil, errors.New("a replay needs at least one device, and none may be nil")
	case o.Repeats < 0 || o.Timeout < 0 || t.ATol < 0 || t.RTol < 0 || math.IsNaN(t.ATol+t.RTol):
		return nil, errors.New("the repeats, the time limit and the tolerances cannot be negative or NaN")
	}
	order := order{Repeats: cmp.Or(o.Repeats, DefaultRepeats), Tolerance: t, launch: l}
	if child.Unavailable() == nil {
		path, remove, err := l.Stage(ctx)
		if err != nil {
			return nil, err
		}
		defer remove()
		order.Path = path
	}

	var reference *Run
	if slices.ContainsFunc(l.results(), func(a *Array) bool { return a != nil }) {
		reference = &Run{Device: "the capture from " + cmp.Or(l.Device, "an unknown device"), Results: l.results()}
	}
	var runs []*Run
	for i, d := range devices {
		order.Device, order.Log = selector(d), fmt.Sprint(order.Path, ".log", i)
		run := &Run{Selector: order.Device, Device: DeviceName(d), Findings: []Finding{}}
		if err := run.perform(ctx, l, order, o); err != nil {
			return nil, err
		}
		switch {
		case run.Results == nil:
		case reference == nil:
			reference = run
		default:
			run.Reference = reference.Device
			run.Findings = append(run.Findings, t.differences(l, run.Results, run.withOwnPadding(l, reference.Results), Differs, "differs from "+reference.Device)...)
		}
		if runs = append(runs, run); o.Done != nil {
			o.Done(run)
		}
	}
	return runs, nil
}

// withOwnPadding returns another's results with the padding that the run's have, so that it is not compared.
func (r *Run) withOwnPadding(l *Launch, results []*Array) []*Array {
	results = slices.Clone(results)
	for i, padding := range r.padding {
		if a := results[i]; a != nil && slices.Contains(padding, true) {
			results[i] = &Array{a.DType, a.Shape, slices.Clone(a.Bytes)}
			results[i].keepPadding(padding, l.Args[i].Data)
		}
	}
	return results
}

// Stage saves the launch, without results, for a child to load. The file lies in a temporary
// folder of its own until remove is called.
func (l *Launch) Stage(ctx context.Context) (path string, remove func(), err error) {
	folder, remove, err := child.TempDir("clove-run-")
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(folder, "launch")
	if err := l.WithResults("", nil).save(ctx, path, zip.Store); err != nil {
		remove()
		return "", nil, err
	}
	return path, remove, nil
}

// differences has a finding for each argument whose results differ.
func (t Tolerance) differences(l *Launch, got, want []*Array, kind FindingKind, what string) []Finding {
	var findings []Finding
	for i, a := range l.Args {
		if got[i] == nil || want[i] == nil {
			continue
		}
		if d := t.compare(got[i], want[i]); d != nil {
			message := fmt.Sprintf("kernel %s: %s %s: %s", l.Kernel, a.Name, what, d.describe(a.Name))
			findings = append(findings, Finding{kind, a.Name, message, d})
		}
	}
	return findings
}

// selector names a device to another process. A sub-device stands for the whole.
func selector(d *cl.Device) string {
	for d.Parent() != nil {
		d = d.Parent()
	}
	platforms, _ := cl.Platforms() // they have been found, since there is a device
	for i, p := range platforms {
		devices, _ := p.Devices()
		if j := slices.IndexFunc(devices, func(other *cl.Device) bool { return other.Handle() == d.Handle() }); j >= 0 {
			return fmt.Sprintf("%d:%d", i, j)
		}
	}
	return d.Info().Name
}

// perform fills in the run from what a child reports.
func (r *Run) perform(ctx context.Context, l *Launch, order order, o Options) error {
	var printed firstOutput
	results, during := make([]*Array, len(l.Args)), starting
	options := child.Options{
		Silence: cmp.Or(o.Timeout, DefaultTimeout), Env: []string{"OCLGRIND_LOG=" + order.Log}, Stdout: &printed, Stderr: o.Stderr,
	}
	err := replayJob.Run(ctx, order, options, func(n news) {
		during, r.Unsupported = cmp.Or(n.Phase, during), cmp.Or(n.Unsupported, r.Unsupported)
		r.Findings = append(r.Findings, n.Findings...)
		if n.Padding != nil {
			r.padding = n.Padding
		}
		if n.Time > 0 {
			r.Time = min(cmp.Or(r.Time, n.Time), n.Time)
		}
		if piece := n.Piece; piece != nil {
			if results[piece.Arg] == nil {
				results[piece.Arg] = l.Args[piece.Arg].Data.blank()
			}
			copy(results[piece.Arg].Bytes[piece.Offset:], piece.Bytes)
		}
	})
	if p := ending(err, during, l.Kernel); p != nil {
		// A kernel that is known to have strayed explains whatever came after.
		if !slices.ContainsFunc(r.Findings, Finding.spoilsResults) {
			r.Findings = append(r.Findings, *p)
		}
	} else if err != nil {
		return err
	}
	if r.Printed = printed.String(); r.Unsupported == "" && !slices.ContainsFunc(r.Findings, Finding.spoilsResults) {
		r.Results = results
	}
	return nil
}

const (
	// endOfOutput follows the first launch on a child's standard output.
	endOfOutput = "\x00\x01clove: end of the first launch\x01\x00"
	maxPrinted  = 16 << 20
)

// firstOutput keeps the start of a child's standard output.
type firstOutput struct{ kept []byte }

func (f *firstOutput) Write(p []byte) (int, error) {
	f.kept = append(f.kept, p[:min(len(p), maxPrinted+len(endOfOutput)-len(f.kept))]...)
	return len(p), nil
}

func (f *firstOutput) String() string {
	text, _, _ := bytes.Cut(f.kept, []byte(endOfOutput))
	if len(text) > maxPrinted {
		return fmt.Sprintf("%s\n[cut at %d MiB]\n", text[:maxPrinted], maxPrinted>>20)
	}
	return string(text)
}
