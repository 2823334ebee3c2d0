package check

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/clove/clove/internal/selftest"
)

// SelfTest tests devices against known answers, and against the limits that the OpenCL
// specification sets on error. That takes up to about a minute a device; [OnlyChecks] makes
// it quick enough for a program's start-up.
//
// The selector is as for nd.Open, except that the empty one means every OpenCL device but
// simulators. On "host", only Clove's algorithms are tested.
//
// Each device is tested in child processes, so a driver that crashes or hangs is a [Finding],
// and the remaining checks still run. An error means that the test could not be made: it is
// cl.ErrNoDriver if there is no device to test.
func SelfTest(ctx context.Context, selector string, options ...SelfTestOption) (*SelfTestReport, error) {
	settings := selfTestSettings{limit: time.Minute}
	for _, option := range options {
		if option != nil {
			option(&settings)
		}
	}
	report, err := settings.run(ctx, selector)
	if err != nil {
		return nil, fmt.Errorf("check.SelfTest: %w", err)
	}
	return report, nil
}

// A SelfTestOption adjusts [SelfTest].
type SelfTestOption func(*selfTestSettings)

type selfTestSettings struct {
	only     []string
	limit    time.Duration
	progress func(SelfTestProgress)
}

// ErrUnknownCheck is the cause of the error when a name given to [OnlyChecks] selects nothing.
var ErrUnknownCheck = errors.New("unknown check")

// OnlyChecks runs a part of the test. A name is an area, a check such as "sin(float)", or the
// part of a check's name before its bracket. The areas are transfers, indexing, structs,
// barriers, atomics, images, vectors, integers, floats, math, conversions and algorithms.
func OnlyChecks(names ...string) SelfTestOption {
	return func(s *selfTestSettings) { s.only = append(s.only, names...) }
}

// HangAfter sets how long one step, such as a build or a launch, may take before the driver
// is taken to have hung. It is a minute otherwise.
func HangAfter(limit time.Duration) SelfTestOption {
	return func(s *selfTestSettings) { s.limit = limit }
}

// OnProgress has f called at the start of each device and after each check, on the goroutine
// that called [SelfTest].
func OnProgress(f func(SelfTestProgress)) SelfTestOption {
	return func(s *selfTestSettings) { s.progress = f }
}

// SelfTestProgress says how far the test of one device has come.
type SelfTestProgress struct {
	// Selector and Name identify the device.
	Selector, Name string
	// Area is that of the first check that has not ended. It is empty at the end.
	Area string
	// Done and Total count this device's checks.
	Done, Total int
}

func (s selfTestSettings) run(ctx context.Context, selector string) (*SelfTestReport, error) {
	if ctx == nil {
		return nil, errors.New("the context is nil")
	}
	if s.limit <= 0 {
		return nil, fmt.Errorf("the time limit is %v, but must be positive", s.limit)
	}
	if err := selftest.Validate(s.only); err != nil {
		return nil, fmt.Errorf("%w %w", ErrUnknownCheck, err)
	}
	devices, fault, err := selftest.Devices(ctx, selector, s.limit)
	if err != nil {
		return nil, err
	}
	report := new(SelfTestReport)
	if fault != nil {
		report.add(selftest.Device{Selector: selector, Name: "the OpenCL drivers", Driver: "unknown"}, selftest.Report{Findings: []selftest.Finding{*fault}}, 0)
	}
	for _, d := range devices {
		start := time.Now()
		result, err := selftest.Run(ctx, d, selftest.Options{Only: s.only, Limit: s.limit, Progress: func(area string, done, total int) {
			if s.progress != nil {
				s.progress(SelfTestProgress{Selector: d.Selector, Name: d.Name, Area: area, Done: done, Total: total})
			}
		}})
		if err != nil {
			return nil, err
		}
		report.add(d, result, time.Since(start))
	}
	return report, nil
}
