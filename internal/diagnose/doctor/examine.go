package doctor

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/internal/driver"
)

// A Report is the result of [Examine]. Package check documents its fields.
type Report struct {
	Version, System string
	Variables       []string
	Links           []Link
	Device, Reason  string
	InProcess       string
}

// A Link is one thing that a device depends on.
type Link struct {
	Name        string
	State       State
	Detail, Fix string
}

// State is the verdict on a link.
type State string

// The verdicts.
const (
	OK      State = "ok"
	Warning State = "warning"
	Broken  State = "broken"
)

// facts are all that is known of a machine.
type facts struct {
	system
	variables map[string]string
	// overrides are the loaders' variables that are set, and hidden is what they put aside.
	overrides []string
	hidden    []driver.Registration
	drivers   []candidate
	survey    survey
	// inProcess, if not nil, is why the drivers are loaded in this process.
	inProcess error
}

// A driver is a registration, or a known library with none, and what loading it did.
type candidate struct {
	driver.Registration
	probe
}

// reportedVariables bear on which devices a program sees. No other is ever shown.
var reportedVariables = []string{
	"CLOVE_DEVICE", "CLOVE_TUNING", "OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH", "OCL_ICD_FILENAMES", "OPENCL_LAYERS",
	"LD_LIBRARY_PATH", "LD_PRELOAD", "NVIDIA_DRIVER_CAPABILITIES", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
	"GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK", "RUSTICL_ENABLE", "POCL_DEVICES",
}

// Examine diagnoses this machine. It fails only if ctx ends or no child process can be run.
func Examine(ctx context.Context) (*Report, error) {
	// NVIDIA's driver can take ten seconds to wake a machine's GPUs.
	return examine(ctx, readSystem, 30*time.Second)
}

func examine(ctx context.Context, read func() system, patience time.Duration) (*Report, error) {
	f := &facts{variables: map[string]string{}, overrides: driver.Overrides()}
	for _, name := range reportedVariables {
		if value, ok := os.LookupEnv(name); ok {
			f.variables[name] = value
		}
	}
	if driver.Built {
		f.inProcess = child.Unavailable()
		if err := f.loadDrivers(ctx, patience); err != nil {
			return nil, err
		}
	} else {
		f.survey.Unbuilt = true
		_ = takeSurvey(ctx, struct{}{}, func(s survey) { f.survey = s }) // with no driver, nothing can crash
	}
	f.system = read() // last, because loading NVIDIA's driver makes its device nodes
	f.home, _ = os.UserHomeDir()
	return f.report(), nil
}

func (f *facts) loadDrivers(ctx context.Context, patience time.Duration) error {
	registered := driver.Registered()
	f.hidden = slices.DeleteFunc(driver.RegisteredBySystem(), func(r driver.Registration) bool {
		return r.Err != nil || slices.Contains(registered, r)
	})
	var known []driver.Known
	if len(f.overrides) == 0 {
		known = driver.KnownDrivers
	}
	found := make([]candidate, len(registered)+len(known))
	group, probing := errgroup.WithContext(ctx)
	group.SetLimit(16)
	if f.inProcess != nil {
		group.SetLimit(1) // drivers expect to be loaded one after another
	}
	group.Go(func() (err error) {
		f.survey, err = runSurvey(probing, patience)
		return err
	})
	try := func(d *candidate, libraries ...string) {
		group.Go(func() (err error) {
			d.probe, err = runProbe(probing, libraries, patience)
			return err
		})
	}
	for i, r := range registered {
		if found[i].Registration = r; r.Err == nil {
			try(&found[i], r.Library)
		}
	}
	for i, k := range known {
		if f.inProcess == nil {
			try(&found[len(registered)+i], k.Libraries...)
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}

	// Of the known libraries, keep those that a program would really come to.
	f.drivers = slices.Clone(found[:len(registered)])
	for i, d := range found[len(registered):] {
		if f.answered(known[i]) {
			continue
		}
		if f.inProcess != nil { // only now, so that the caller gets no library that it would not load anyway
			var err error
			if d.probe, err = runProbe(ctx, known[i].Libraries, patience); err != nil {
				return err
			}
		}
		d.Library = d.Tried
		repeated := slices.ContainsFunc(f.drivers, func(other candidate) bool {
			return other.Library == d.Library || d.Path != "" && other.Path == d.Path
		})
		if d.Outcome != absent && !repeated {
			f.drivers = append(f.drivers, d)
		}
	}
	return nil
}

// answered reports whether a driver has a platform that makes a known library needless.
func (f *facts) answered(k driver.Known) bool {
	return slices.ContainsFunc(f.drivers, func(d candidate) bool {
		return slices.ContainsFunc(d.Platforms, func(p platform) bool { return k.Vendor == 0 || strings.Contains(p.Name, k.Platform) })
	})
}

func (f *facts) report() *Report {
	c := newChain(f)
	if f.survey.Unbuilt {
		c.add("build", Broken, driver.ErrNotBuilt.Error(), "Build it without -tags noopencl, for Linux, macOS or Windows on amd64 or arm64.")
	} else {
		c.hardware()
		c.loader()
		c.registrations()
		c.missingDrivers()
		c.devices()
	}
	r := &Report{
		Version: fmt.Sprintf("%s, %s, %s/%s", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH),
		System:  f.presentable(f.String()),
	}
	if f.inProcess != nil {
		r.InProcess = f.inProcess.Error()
	}
	device, reason := c.choice()
	r.Device, r.Reason = f.presentable(device), f.presentable(reason)
	for _, name := range reportedVariables {
		if value, ok := f.variables[name]; ok {
			r.Variables = append(r.Variables, name+"="+f.presentable(value))
		}
	}
	for _, l := range c.links {
		r.Links = append(r.Links, Link{l.Name, l.State, f.presentable(l.Detail), f.presentable(l.Fix)})
	}
	return r
}

// presentable takes out the home folder, which has the user's name in it, and whatever in
// a file or a driver's words a terminal would obey.
func (f *facts) presentable(text string) string {
	var b strings.Builder
	for len(f.home) > 1 {
		before, after, found := strings.Cut(text, f.home)
		if !found {
			break
		}
		b.WriteString(before)
		if endsPath(before, len(before)-1) && endsPath(after, 0) {
			b.WriteString("~")
		} else {
			b.WriteString(f.home)
		}
		text = after
	}
	return strings.Map(func(r rune) rune {
		if r != '\n' && !unicode.IsGraphic(r) {
			return '?'
		}
		return r
	}, b.String()+text)
}

// endsPath reports whether a name in a path cannot go on at text[i].
func endsPath(text string, i int) bool {
	return i < 0 || i >= len(text) || strings.IndexByte("/\\:;,=()'\" \n", text[i]) >= 0
}

func version() string {
	const module = "github.com/clove/clove"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
