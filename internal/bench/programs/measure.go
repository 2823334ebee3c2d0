package programs

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/clove/clove/check"
	"github.com/clove/clove/formula"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/internal/interpreter"
	"github.com/clove/clove/nd"
)

// Options says what to measure besides the time.
type Options struct {
	Size Size
	// Explain asks for the steps and their code, and Profile for each kernel's time.
	Explain, Profile bool
	// FirstResult asks for the times of new processes, which open the device by Selector.
	FirstResult bool
	Selector    string
}

// Measurement is what one program did.
type Measurement struct {
	Name string `json:"name"`
	// Digest identifies the program's text.
	Digest string `json:"digest"`
	// Error says why the rest is missing.
	Error string `json:"error,omitempty"`

	Ms       float64 `json:"ms"`
	Launches int64   `json:"launches"`
	// Temporary is the bytes of the largest one. Its target is those of the largest input or
	// result, or 64 MiB if that is more.
	Temporary       int `json:"temporary"`
	TemporaryTarget int `json:"temporary_target"`
	// FirstMs is the time of a process's first run with empty caches, and LaterMs that of the next process's.
	FirstMs float64   `json:"first_ms,omitempty"`
	LaterMs float64   `json:"later_ms,omitempty"`
	Results []Summary `json:"results"`

	// Details has the explanation and the profile, for people.
	Details string `json:"-"`
}

// Run reports each measurement as soon as it is made. It goes on after a program that fails.
func Run(ctx context.Context, dev *nd.Device, programs []Program, o Options, report func(Measurement)) error {
	o.build(ctx, dev, programs)
	var failed []string
	for _, p := range programs {
		m := Measurement{Name: p.Name, Digest: p.digest}
		err := guarded(func() error { return o.measure(ctx, dev, p, &m) })
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			m.Error, failed = err.Error(), append(failed, p.Name)
		}
		report(m)
	}
	if failed != nil {
		return errors.New("these programs failed: " + strings.Join(failed, ", "))
	}
	return nil
}

func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return work()
}

// build runs the programs several at a time, since most of a first run is waiting for the compiler.
// An error comes again when its program is measured, unless it was for want of memory.
func (o Options) build(ctx context.Context, dev *nd.Device, programs []Program) {
	const bytesEach = 6 << 30
	workers := min(runtime.GOMAXPROCS(0)-1, int(dev.Stats().Limit/bytesEach))
	if _, err := dev.Queue(); err != nil || workers < 2 {
		return
	}
	var group errgroup.Group
	group.SetLimit(workers)
	for _, p := range programs {
		group.Go(func() error {
			return guarded(func() error {
				in, err := p.instantiate(ctx, dev, o.Size)
				if err != nil {
					return err
				}
				defer in.close()
				_, _, err = in.summaries()
				return err
			})
		})
	}
	_ = group.Wait()
}

func (o Options) measure(ctx context.Context, dev *nd.Device, p Program, m *Measurement) error {
	defer dev.Trim()
	in, err := p.instantiate(ctx, dev, o.Size)
	if err != nil {
		return err
	}
	defer in.close()
	if err := in.inspect(o.Explain, m); err != nil {
		return err
	}
	var largest int
	if m.Results, largest, err = in.summaries(); err != nil {
		return err
	}
	m.TemporaryTarget = max(64<<20, largest, largestOf(in.inputs))
	if m.Ms, m.Launches, err = in.median(); err != nil {
		return err
	}
	if o.Profile {
		profile, err := in.profile()
		if err != nil {
			return err
		}
		m.Details += profile.String() + "\n"
	}
	if o.FirstResult {
		m.FirstMs, m.LaterMs, err = o.firstResults(p, in)
	}
	return err
}

func largestOf(arrays []*nd.Array) (bytes int) {
	for _, a := range arrays {
		bytes = max(bytes, a.Size()*a.DType().Size())
	}
	return bytes
}

// summaries runs the program, and also returns the bytes of its largest result.
func (in *instance) summaries() (all []Summary, largest int, err error) {
	results, err := in.run()
	if err != nil {
		return nil, 0, err
	}
	defer closeAll(results)
	for _, a := range results {
		s, err := summarise(in.ctx, in.dev, a)
		if err != nil {
			return nil, 0, err
		}
		all = append(all, s)
	}
	return all, largestOf(results), nil
}

// inspect looks at the plans of the program's evaluations.
func (in *instance) inspect(explain bool, m *Measurement) error {
	if explain {
		text, err := formula.Explain(in.ctx, in.dev, in.text, in.vars)
		if m.Details += text + "\n"; err != nil {
			return err
		}
	}
	return interpreter.Inspect(in.ctx, in.dev, in.text, in.vars, interpreter.Options{Several: true}, func(e interpreter.Evaluation) error {
		outputs := make([]plan.Output, len(e.Values))
		for i, v := range e.Values {
			outputs[i].Value = handle.Expr(v.Expr()).Node()
		}
		var walk plan.Walk
		walk.Visit(outputs)
		p, err := (*handle.Device)(in.dev).Plan(in.ctx, &walk)
		if err != nil {
			return err
		}
		for _, step := range p.Steps {
			for _, buffer := range step.Allocate {
				if !slices.Contains(p.Results, buffer) {
					m.Temporary = max(m.Temporary, p.Bytes[buffer])
				}
			}
		}
		return nil
	})
}

// timed runs the program and waits for it.
func (in *instance) timed() (time.Duration, error) {
	start := time.Now()
	results, err := in.run()
	if err == nil {
		err = in.dev.Wait(in.ctx)
	}
	took := time.Since(start)
	closeAll(results)
	return took, err
}

// median times 11 runs after one to warm up, or fewer once there are three that total half a second.
func (in *instance) median() (ms float64, launches int64, err error) {
	const runs, enough, patience = 11, 3, 500 * time.Millisecond
	runtime.GC()
	before := in.dev.Stats().Launches
	if _, err := in.timed(); err != nil {
		return 0, 0, err
	}
	launches = in.dev.Stats().Launches - before
	var times []time.Duration
	for total := time.Duration(0); len(times) < runs && (len(times) < enough || total < patience); {
		took, err := in.timed()
		if err != nil {
			return 0, 0, err
		}
		times, total = append(times, took), total+took
	}
	slices.Sort(times)
	return milliseconds(times[len(times)/2]), launches, nil
}

func milliseconds(d time.Duration) float64 { return float64(max(d, 1)) / 1e6 }

func (in *instance) profile() (*check.Profile, error) {
	profiler, err := check.StartProfile(in.dev)
	if err != nil {
		return nil, err
	}
	_, err = in.timed()
	profile, stopErr := profiler.Stop(in.ctx)
	return profile, errors.Join(err, stopErr)
}
