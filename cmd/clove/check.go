package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/clove/clove/check"
	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/selftest"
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
	bar := checkBar{to: out.stderr}
	report, err := check.SelfTest(ctx, c.Device, check.OnlyChecks(c.Checks...), check.Timeout(c.Timeout), check.OnProgress(bar.show))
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

// A checkBar names each device as its test starts and, on a terminal, draws its progress.
type checkBar struct {
	to  io.Writer
	bar *progressbar.ProgressBar
}

func (b *checkBar) show(p check.Progress) {
	if p.Done == 0 {
		fmt.Fprintf(b.to, "testing %s %s\n", p.Selector, p.Name)
		if file, ok := b.to.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			b.bar = progressbar.NewOptions(p.Total, progressbar.OptionSetWriter(file), progressbar.OptionShowCount(),
				progressbar.OptionSetPredictTime(false), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(50*time.Millisecond))
		}
	}
	if p.Done == p.Total {
		b.clear()
	} else if b.bar != nil {
		b.bar.Describe(fmt.Sprintf("%-11s", p.Area))
		_ = b.bar.Set(p.Done) // a bar that cannot be drawn is no reason to stop
	}
}

func (b *checkBar) clear() {
	if b.bar != nil {
		_ = b.bar.Finish() // as in show
		// On Windows the bar only returns the cursor, and leaves its text.
		fmt.Fprintf(b.to, "\r%*s\r", utf8.RuneCountInString(b.bar.String()), "")
		b.bar = nil
	}
}
