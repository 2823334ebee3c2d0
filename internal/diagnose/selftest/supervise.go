package selftest

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/clove/clove/internal/diagnose/child"
)

const (
	// maxProcesses test a device at once. Nearly all their time goes on compiling, which
	// drivers do on one core.
	maxProcesses = 4
	// fewChecks are not worth a second process.
	fewChecks = 32
	// maxStumbles is how many children in a row may crash or hang without finishing a check.
	// It keeps a dead device from costing the time limit a thousand times.
	maxStumbles = 8
)

// Run tests one device. Its error is never the driver's fault.
func Run(ctx context.Context, d Device, o Options) (Report, error) {
	checks, err := catalogue(o.Only)
	if err != nil {
		return Report{}, err
	}
	var parts []*part
	inProcess := child.Unavailable() != nil
	for i, c := range checks {
		if i == 0 || c.part != checks[i-1].part && len(checks) > fewChecks && !inProcess {
			parts = append(parts, &part{checks: checks, options: o, inProcess: inProcess, order: assignment{Selector: d.Selector, Only: o.Only, Next: i}})
		}
		parts[len(parts)-1].order.End = i + 1
	}

	// The parts run on other goroutines, and progress is reported from this one.
	finished := make(chan int)
	go func() {
		defer close(finished)
		err = runParts(ctx, parts, finished)
	}()
	done := make([]bool, len(checks))
	o.Progress(checks[0].area, 0, len(checks))
	count := 0
	for i := range finished {
		if done[i], count = true, count+1; count < len(checks) {
			o.Progress(checks[slices.Index(done, false)].area, count, len(checks))
		}
	}
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return Report{}, err
	}
	o.Progress("", len(checks), len(checks))

	report := Report{NotRun: len(checks) - count}
	for _, p := range parts {
		report.Passed += p.report.Passed
		report.Findings = append(report.Findings, p.report.Findings...)
		report.Unsupported = append(report.Unsupported, p.report.Unsupported...)
	}
	return report, nil
}

func runParts(ctx context.Context, parts []*part, finished chan<- int) error {
	if len(parts) > 1 {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(min(runtime.GOMAXPROCS(0), maxProcesses))
		for _, p := range parts {
			group.Go(func() error { return p.run(ctx, finished) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	// Some devices admit one process at a time, so a failure to open counts only when alone.
	for _, p := range parts {
		if err := p.run(ctx, finished); err != nil {
			return err
		}
		if p.unopened != nil {
			p.report.Findings = append(p.report.Findings, *p.unopened)
			break
		}
	}
	return nil
}

// A part is a run of checks that one child does, and its successors if it dies.
type part struct {
	checks  []check // all of them
	options Options
	// inProcess says that there are no children. One part then has all the checks.
	inProcess bool
	order     assignment
	report    Report
	stumbles  int
	unopened  *Finding // why the last child could not open the device
}

// run goes on until the checks are done, or the device is given up or cannot be opened. It
// sends the index of each check that has ended.
func (p *part) run(ctx context.Context, finished chan<- int) error {
	options := child.Options{Silence: p.options.Limit}
	if !p.inProcess && p.order.Next < p.order.End {
		// A cached binary would not test the compiler, and processes that share a cache of
		// PoCL 3.1 can crash one another.
		cache, remove, err := child.TempDir("clove-check-")
		if err != nil {
			return err
		}
		defer remove()
		options.Env = []string{"CLOVE_CACHE=off", "POCL_CACHE_DIR=" + cache}
	}
	for p.unopened = nil; p.order.Next < p.order.End && p.stumbles < maxStumbles && p.unopened == nil; {
		if err := p.runChild(ctx, options, finished); err != nil {
			return err
		}
	}
	return nil
}

func (p *part) runChild(ctx context.Context, options child.Options, finished chan<- int) error {
	during, opened := attempt{What: "opening the device"}, false
	var found *Finding
	record := func(name string) {
		if found != nil {
			found.Area, found.Check = p.checks[p.order.Next].area, name
			p.report.Findings, found = append(p.report.Findings, *found), nil
		}
	}
	advance := func() {
		record(p.checks[p.order.Next].name)
		finished <- p.order.Next
		p.order.Next, during = p.order.Next+1, attempt{What: "starting the check"}
	}
	err := testJob.Run(ctx, p.order, options, func(e event) {
		opened = true
		switch {
		case e.Attempt != nil:
			during = *e.Attempt
		case e.Finding != nil:
			found = e.Finding
		case e.Unsupported != "":
			c := p.checks[p.order.Next]
			p.report.Unsupported = append(p.report.Unsupported, Skip{c.area, c.name, e.Unsupported})
			advance()
		case e.Done:
			if p.stumbles = 0; found == nil {
				p.report.Passed++
			}
			advance()
		}
	})
	if p.order.Next == p.order.End {
		return nil
	}
	f := failure(err, during)
	if f == nil {
		return err
	}
	if f.Kind != Refused {
		p.stumbles++
	}
	if f.Kind == Hung && p.inProcess { // the work that hung cannot be killed, and still holds the device
		p.stumbles = maxStumbles
	}
	record(p.checks[p.order.Next].name)
	switch found = f; {
	case !opened:
		f.Area, f.Check, p.unopened = "start-up", during.What, f
	case during.Batch != "":
		// Its operations are now built one by one, which finds the culprit if there is one.
		record(during.Batch)
		p.order.Apart = append(p.order.Apart, during.Batch)
	default:
		advance()
	}
	return nil
}

// failure turns the end of a child into a finding, or into nil if the driver is not to blame.
func failure(err error, during attempt) *Finding {
	f := &Finding{Expected: "success", Reproducer: during.Reproducer, Workaround: cmp.Or(during.Workaround, Untested)}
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
