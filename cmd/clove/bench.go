package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/nd"
)

type benchCommand struct {
	Device    string   `help:"The device: gpu, cpu, host, PLATFORM:DEVICE or part of a name." placeholder:"SEL"`
	Log2n     int      `name:"log2n" help:"Work on 2^N elements. The default is 28 on a GPU that has room (30 for the sweep), and 24 elsewhere." placeholder:"N"`
	JSON      bool     `name:"json" help:"Print a list of {name, ms, gbps}."`
	Plain     bool     `help:"Time the plain single-goroutine Go loop for each workload instead." xor:"mode"`
	Sweep     bool     `help:"Time hundreds of other lengths, types, shapes and formulas instead." xor:"mode"`
	List      bool     `help:"Print the names of the workloads, and time nothing."`
	Workloads []string `arg:"" optional:"" name:"workload" help:"The workloads to run, or the sweep's families or cases. The default is all."`
}

func (*benchCommand) Help() string {
	return "Each time is the median of 11 calls and waits, after one to warm up, on random data that is already on the " +
		"device. Each result is checked against plain Go, or in the sweep against the host engine. The workloads are " +
		workloadNames() + `.

Examples:

	clove bench
	clove bench --device host --log2n 20 axpby sum
	clove bench --sweep sum-axis0 softmax`
}

// measurement is the result of one workload.
type measurement struct {
	Name string  `json:"name"`
	Ms   float64 `json:"ms"`
	// Gbps counts the bytes that must be read and written, in units of 10^9 a second.
	Gbps float64 `json:"gbps"`
	// The sweep says what it timed.
	Formula string  `json:"formula,omitempty"`
	Inputs  []input `json:"inputs,omitempty"`
}

const (
	timedRuns          = 11
	timedProcesses     = 3
	minLog2n, maxLog2n = 4, 31
)

func workloadNames() string {
	var names []string
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return strings.Join(names, ", ")
}

func chooseWorkloads(names []string) (chosen []workload, err error) {
	if len(names) == 0 {
		return workloads, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
		if i < 0 {
			return nil, usagef("there is no workload %q; there are %s", name, workloadNames())
		}
		chosen = append(chosen, workloads[i])
	}
	return chosen, nil
}

func (c *benchCommand) Run(ctx context.Context, out console) error {
	if c.Log2n != 0 && (c.Log2n < minLog2n || c.Log2n > maxLog2n) {
		return usagef("--log2n must be from %d to %d, not %d", minLog2n, maxLog2n, c.Log2n)
	}
	dev, err := nd.Open(c.Device)
	if err != nil {
		return err
	}
	defer dev.Close()
	if c.Log2n == 0 {
		c.Log2n = c.defaultLog2n(dev)
	}
	if need := int64(12) << c.Log2n; need > dev.Stats().Limit && !c.List {
		return fmt.Errorf("2^%d elements need %d MiB, which is more than %s has; lower --log2n", c.Log2n, need>>20, dev)
	}
	fmt.Fprintf(out.stderr, "device: %s; n = 2^%d\n", dev, c.Log2n)

	results := []measurement{}
	report := func(m measurement) {
		switch results = append(results, m); {
		case c.JSON:
		case c.List:
			fmt.Fprintln(out.stdout, m.Name)
		case c.Sweep:
			fmt.Fprintf(out.stdout, "%-60s %10.3f ms %9.1f GB/s\n", m.Name, m.Ms, m.Gbps)
		default:
			fmt.Fprintf(out.stdout, "%-14s %10.3f ms %9.1f GB/s\n", m.Name, m.Ms, m.Gbps)
		}
	}
	if c.Sweep {
		err = c.runSweep(ctx, dev, report)
	} else {
		err = c.runWorkloads(ctx, dev, report)
	}
	if c.JSON && len(results) > 0 {
		err = errors.Join(err, json.NewEncoder(out.stdout).Encode(results))
	}
	return err
}

func (c *benchCommand) defaultLog2n(dev *nd.Device) int {
	most := 24
	if q, err := dev.Queue(); err == nil && q.Device().Traits().Kind == cl.GPU {
		if most = 28; c.Sweep {
			most = sweepLog2n
		}
	}
	const bytesPerElement = 48 // of the hungriest workload, with its inputs
	return min(most, bits.Len64(uint64(dev.Stats().Limit/bytesPerElement))-1)
}

func (c *benchCommand) runWorkloads(ctx context.Context, dev *nd.Device, report func(measurement)) error {
	chosen, err := chooseWorkloads(c.Workloads)
	if err != nil {
		return err
	}
	if c.List {
		for _, w := range chosen {
			report(measurement{Name: w.name})
		}
		return nil
	}
	s := newStage(ctx, dev, c.Log2n)
	s.selector = c.Device
	for _, w := range chosen {
		m, err := c.measure(s, w)
		switch {
		case errors.Is(err, errNoTrial) && len(c.Workloads) == 0:
		case err != nil:
			return fmt.Errorf("%s: %w", w.name, err)
		default:
			report(m)
		}
	}
	return nil
}

// runSweep goes on after a case that fails, as one does whose type the device lacks.
func (c *benchCommand) runSweep(ctx context.Context, dev *nd.Device, report func(measurement)) error {
	cases, err := chooseCases(sweepCases(min(c.Log2n, sweepLog2n)), c.Workloads)
	if err != nil {
		return err
	}
	if c.List {
		for _, one := range cases {
			report(measurement{Name: one.Name, Formula: one.Formula, Inputs: one.Inputs})
		}
		return nil
	}
	host, err := nd.Open("host")
	if err != nil {
		return err
	}
	defer host.Close()
	s := sweep{ctx, dev, host}
	var failures []error
	for some := range slices.Chunk(cases, verifiedTogether) {
		errs := s.verify(some)
		if err := s.settle(); err != nil {
			return err
		}
		for i, err := range errs {
			var m measurement
			if err == nil {
				m, err = s.measure(some[i])
			}
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case err != nil:
				failures = append(failures, fmt.Errorf("%s: %w", some[i].Name, err))
			default:
				report(m)
			}
		}
	}
	return errors.Join(failures...)
}

var errNoTrial = errors.New("it is timed only on an OpenCL device, and without --plain")

func (c *benchCommand) measure(s *stage, w workload) (measurement, error) {
	defer s.clear()
	t := w.prepare(s)
	if s.err != nil {
		return measurement{}, s.err
	}
	if t.run == nil || c.Plain && t.plain == nil {
		return measurement{}, errNoTrial
	}
	if c.Plain {
		t.run = func() (*nd.Array, error) { t.plain(); return nil, nil }
		t.check = func(*nd.Array) error { return nil }
	}
	// Collecting the last workload's data would disturb this one. Its pages stay in the heap, as in
	// any program that has run for a while: in a virtual machine a fresh page takes microseconds.
	runtime.GC()
	return t.measure(s.ctx, s.dev, w.name)
}

func (t *trial) measure(ctx context.Context, dev *nd.Device, name string) (measurement, error) {
	var times []time.Duration
	runs := timedRuns
	if t.took != nil {
		runs = timedProcesses
	}
	for i := range 1 + runs {
		start := time.Now()
		result, err := t.run()
		if err == nil {
			err = dev.Wait(ctx)
		}
		times = append(times, time.Since(start))
		if t.took != nil {
			times[i] = *t.took
		}
		if err == nil && i == runs {
			err = t.check(result)
		}
		_ = result.Close()
		if err != nil {
			return measurement{}, err
		}
	}
	slices.Sort(times[1:])
	median := float64(max(times[1+runs/2], 1))
	return measurement{Name: name, Ms: median / 1e6, Gbps: float64(t.bytes) / median}, nil
}
