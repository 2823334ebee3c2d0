package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/clove/clove/check"
	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/selftest"
)

type checkCommand struct {
	Checks  []string      `arg:"" optional:"" name:"check" help:"Run only these areas or checks."`
	Device  string        `placeholder:"SEL" help:"Test one device: gpu, cpu, host, platform:device, or part of a name. The default is all."`
	Timeout time.Duration `default:"1m" help:"How long a build or a launch may take before it counts as a hang."`
	JSON    bool          `help:"Print JSON."`
}

func (*checkCommand) Help() string {
	return `Tests every OpenCL device against known answers, in up to about a minute each, and
exits with 1 if it finds a wrong result, an error, a crash or a hang.

The areas are transfers, indexing, structs, barriers, atomics, images, vectors,
integers, floats, math, conversions and algorithms.

Examples:

	clove check
	clove check --device gpu --json
	clove check images sin 'pow(double)'`
}

func (c *checkCommand) Run(ctx context.Context, out console) error {
	if c.Timeout <= 0 {
		return usagef("--timeout is %v, but must be positive", c.Timeout)
	}
	if err := selftest.Validate(c.Checks); err != nil {
		return usagef("unknown check %w", err)
	}
	if strings.EqualFold(c.Device, "all") {
		c.Device = ""
	}
	bar := newProgress(out.stderr, progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false))
	show := func(s check.SelfTestStatus) {
		if s.Done == 0 {
			fmt.Fprintf(out.stderr, "testing %s %s\n", s.Selector, s.Name)
		}
		bar.show(fmt.Sprintf("%-11s", s.Area), s.Done, s.Total)
	}
	report, err := check.SelfTest(ctx, c.Device, check.OnlyChecks(c.Checks...), check.Timeout(c.Timeout), check.Progress(show))
	bar.clear()
	switch {
	case errors.Is(err, cl.ErrNoDriver):
		return fmt.Errorf("there is no device to test: %w", errors.Unwrap(err))
	case err != nil:
		return err
	case c.JSON:
		err = out.printJSON(report)
	default:
		_, err = fmt.Fprint(out.stdout, report)
	}
	if err == nil && report.Err() != nil {
		return errors.New("the self-test found faults")
	}
	return err
}
