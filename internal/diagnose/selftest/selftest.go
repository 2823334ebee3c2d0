package selftest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/internal/driver"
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
type Device struct {
	Selector, Name, Driver string
	Faults                 driver.Faults
}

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
	// Neighbours with the same part share a process.
	part string
	// run reports wrong results to the session. Its error is the driver's, or an unsupported.
	run func(s *session) error
}

// unsupported is the error of a check that does not apply to the device.
type unsupported string

func (u unsupported) Error() string { return string(u) }

// Areas lists the areas, in the order in which they run.
var Areas = []string{"transfers", "indexing", "structs", "barriers", "atomics", "images",
	"vectors", "integers", "floats", "math", "conversions", "algorithms"}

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
