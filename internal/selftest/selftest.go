package selftest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/child"
)

// Kinds of finding.
const (
	Wrong   = "wrong"
	Refused = "error"
	Crashed = "crash"
	Hung    = "hang"
)

// Whether Clove's own operation is right where the driver's is wrong.
const (
	WorkedAround    = "yes"
	NotWorkedAround = "no"
	Untested        = "untested"
)

// A Finding is one fault. Package check documents the fields.
type Finding struct {
	Area, Check, Kind string
	Summary           string
	Expected, Actual  string
	Reproducer        string
	Reproduced        bool
	Workaround        string
}

// A Skip is a check that needs something which the device lacks.
type Skip struct{ Area, Check, Reason string }

// A Device is what the test is run on.
type Device struct{ Selector, Name, Driver string }

// A Report is the outcome on one device.
type Report struct {
	Passed, NotRun int
	Findings       []Finding
	Unsupported    []Skip
}

// Options are the conditions of a test.
type Options struct {
	// Only selects checks by area, by name, or by the name before its bracket. Nil is all.
	Only []string
	// Limit is how long one step of a check may take.
	Limit time.Duration
	// Progress is called before each check, and with an empty area after the last.
	Progress func(area string, done, total int)
}

// A check is the unit that passes or fails.
type check struct {
	area, name string
	// run reports wrong results to the session. Its error is the driver's, or an unsupported.
	run func(s *session) error
}

// unsupported is the error of a check that does not apply to the device.
type unsupported string

func (u unsupported) Error() string { return string(u) }

// Areas lists the areas, in the order in which they run.
var Areas = []string{"transfers", "indexing", "structs", "barriers", "atomics", "images",
	"integers", "floats", "math", "vectors", "conversions", "algorithms"}

// catalogue returns the checks that only selects. Parent and child get the same list.
func catalogue(only []string) ([]check, error) {
	used := map[string]bool{}
	wanted := func(area, name string) bool {
		stem, _, _ := strings.Cut(name, "(")
		found := len(only) == 0
		for _, word := range only {
			if strings.EqualFold(word, area) || strings.EqualFold(word, name) || strings.EqualFold(word, stem) {
				used[word], found = true, true
			}
		}
		return found
	}
	checks := slices.DeleteFunc(slices.Concat(transferChecks(), launchChecks(), imageChecks(), algorithmChecks()),
		func(c check) bool { return !wanted(c.area, c.name) })
	checks = append(checks, operationChecks(slices.DeleteFunc(operations(),
		func(op *operation) bool { return !wanted(op.area, op.name) }))...)
	for _, word := range only {
		if !used[word] {
			return nil, fmt.Errorf("%q; give a function such as sin, or an area: %s", word, strings.Join(Areas, ", "))
		}
	}
	slices.SortStableFunc(checks, func(a, b check) int { return slices.Index(Areas, a.area) - slices.Index(Areas, b.area) })
	return checks, nil
}

// Validate returns an error if a name selects no check.
func Validate(only []string) error {
	_, err := catalogue(only)
	return err
}

// A listing is the devices that a selector names, or why there are none.
type listing struct {
	Devices  []Device
	NoDriver string
}

type noDriver string

func (e noDriver) Error() string { return string(e) }
func (e noDriver) Unwrap() error { return cl.ErrNoDriver }

var (
	listJob = child.NewJob("selftest-list", listDevices)
	testJob = child.NewJob("selftest", runChecks)
)

func init() {
	listJob.Serve()
	testJob.Serve()
}

// Devices returns the device that a selector names or, for an empty one, all but simulators.
// If a driver crashes or hangs when it is asked, that is the finding.
func Devices(ctx context.Context, selector string, limit time.Duration) ([]Device, *Finding, error) {
	var got listing
	err := listJob.Run(ctx, selector, child.Options{Silence: limit}, func(l listing) { got = l })
	if f := failure(err, attempt{What: "listing the devices"}); f != nil && f.Kind != Refused {
		f.Area, f.Check = "start-up", "listing the devices"
		return nil, f, nil
	}
	if got.NoDriver != "" {
		err = noDriver(got.NoDriver)
	}
	return got.Devices, nil, err
}

// failure turns the end of a child into a finding, or into nil if the driver is not to blame.
func failure(err error, during attempt) *Finding {
	f := &Finding{Expected: "success", Reproducer: during.Reproducer, Workaround: Untested}
	if _, ok := errors.AsType[*child.Crash](err); ok {
		f.Kind, f.Summary = Crashed, "the process crashed while "
	} else if _, ok := errors.AsType[*child.Hang](err); ok {
		f.Kind, f.Summary = Hung, "the driver hung while "
	} else if _, ok := errors.AsType[*child.Failure](err); ok {
		f.Kind, f.Summary = Refused, "there was an error while "
	} else {
		return nil
	}
	f.Summary, f.Actual = f.Summary+during.What, err.Error()
	return f
}

// maxStumbles is how many children in a row may crash or hang without finishing a check. It
// keeps a dead device from costing the time limit a thousand times.
const maxStumbles = 8

// Run tests one device. Its error is never the driver's fault.
func Run(ctx context.Context, d Device, o Options) (Report, error) {
	checks, err := catalogue(o.Only)
	if err != nil {
		return Report{}, err
	}
	// A cached binary would not test the compiler, and processes that share a cache of
	// PoCL 3.1 can crash one another.
	env := []string{"CLOVE_CACHE=off"}
	if os.Getenv("POCL_CACHE_DIR") == "" {
		cache, err := os.MkdirTemp("", "clove-check-")
		if err != nil {
			return Report{}, err
		}
		defer os.RemoveAll(cache)
		env = append(env, "POCL_CACHE_DIR="+cache)
	}

	var report Report
	order := assignment{Selector: d.Selector, Only: o.Only}
	o.Progress(checks[0].area, 0, len(checks))
	for stumbles := 0; order.Next < len(checks) && stumbles < maxStumbles; {
		during, opened := attempt{What: "opening the device"}, false
		var found *Finding
		finish := func() {
			if found != nil {
				found.Area, found.Check = checks[order.Next].area, checks[order.Next].name
				report.Findings, found = append(report.Findings, *found), nil
			}
		}
		advance := func() {
			finish()
			if order.Next++; order.Next < len(checks) {
				during = attempt{What: "starting the check"}
				o.Progress(checks[order.Next].area, order.Next, len(checks))
			}
		}
		err := testJob.Run(ctx, order, child.Options{Silence: o.Limit, Env: env}, func(e event) {
			opened = true
			switch {
			case e.Attempt != nil:
				during = *e.Attempt
			case e.Finding != nil:
				found = e.Finding
			case e.Unsupported != "":
				report.Unsupported = append(report.Unsupported, Skip{checks[order.Next].area, checks[order.Next].name, e.Unsupported})
				advance()
			case e.Done:
				if stumbles = 0; found == nil {
					report.Passed++
				}
				advance()
			}
		})
		if err == nil || order.Next == len(checks) && ctx.Err() == nil {
			break
		}
		f := failure(err, during)
		if f == nil {
			return report, err
		}
		if f.Kind != Refused {
			stumbles++
		}
		finish()
		switch {
		case !opened:
			f.Area, f.Check, stumbles = "start-up", during.What, maxStumbles
			report.Findings = append(report.Findings, *f)
		case during.Batch != "":
			// Its operations are now built one by one, which finds the culprit if there is one.
			f.Area, f.Check = checks[order.Next].area, during.Batch
			report.Findings, order.Apart = append(report.Findings, *f), append(order.Apart, during.Batch)
		default:
			found = f
			advance()
		}
	}
	report.NotRun = len(checks) - order.Next
	o.Progress("", len(checks), len(checks))
	return report, nil
}
