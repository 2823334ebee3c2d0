package check

import (
	"context"
	"fmt"
	"time"

	"github.com/clove/clove/internal/diagnose/selftest"
)

// SelfTest tests devices against known answers, and against the limits that the OpenCL
// specification sets on error. That takes up to about a minute a device; [OnlyChecks] makes
// it quick enough for a program's start-up.
//
// The selector is as for nd.Open, except that the empty one means every OpenCL device but
// simulators. On "host", only Clove's algorithms are tested.
//
// Each device is tested in child processes, so a driver that crashes or hangs is a finding,
// and the remaining checks still run; see [SelfTestReport.Err]. Without the clove command it is
// tested in this process, up to the first hang, and [SelfTestReport.InProcess] says so. An error
// means that the test could not be made: it is cl.ErrNoDriver if there is no device to test.
func SelfTest(ctx context.Context, selector string, options ...SelfTestOption) (*SelfTestReport, error) {
	report, err := selfTest(orBackground(ctx), selector, options)
	if err != nil {
		return nil, fmt.Errorf("check.SelfTest: %w", err)
	}
	return report, nil
}

type selfTestSettings struct {
	only     []string
	limit    time.Duration
	progress Progress
}

// SelfTestStatus says how far the test of one device has come.
type SelfTestStatus struct {
	// Selector and Name identify the device.
	Selector, Name string
	// Area is that of the first check that has not ended. It is empty at the end.
	Area string
	// Done and Total count this device's checks.
	Done, Total int
}

func selfTest(ctx context.Context, selector string, options []SelfTestOption) (*SelfTestReport, error) {
	s := selfTestSettings{limit: time.Minute}
	for _, option := range options {
		if option == nil {
			continue
		}
		if err := option.applySelfTest(&s); err != nil {
			return nil, err
		}
	}
	if err := selftest.Validate(s.only); err != nil {
		return nil, fmt.Errorf("unknown check %w", err)
	}
	devices, fault, err := selftest.Devices(ctx, selector, s.limit)
	if err != nil {
		return nil, err
	}
	report := &SelfTestReport{InProcess: inProcess()}
	if fault != nil {
		report.add(selftest.Device{Selector: selector, Name: "the OpenCL drivers", Driver: "unknown"}, selftest.Report{Findings: []selftest.Finding{*fault}}, 0)
	}
	for _, d := range devices {
		start := time.Now()
		result, err := selftest.Run(ctx, d, selftest.Options{Only: s.only, Limit: s.limit, Progress: func(area string, done, total int) {
			if s.progress != nil {
				s.progress(SelfTestStatus{Selector: d.Selector, Name: d.Name, Area: area, Done: done, Total: total})
			}
		}})
		if err != nil {
			return nil, err
		}
		report.add(d, result, time.Since(start))
	}
	return report, nil
}
