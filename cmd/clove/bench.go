package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/bits"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/nd"
)

type benchCommand struct {
	Device    string   `help:"The device: gpu, cpu, host, PLATFORM:DEVICE or part of a name." placeholder:"SEL"`
	Log2n     int      `name:"log2n" help:"Work on 2^N elements. The default is 28 on a GPU that has room, and 24 elsewhere." placeholder:"N"`
	JSON      bool     `name:"json" help:"Print a list of {name, ms, gbps}."`
	Plain     bool     `help:"Time the plain single-goroutine Go loop for each workload instead."`
	Workloads []string `arg:"" optional:"" name:"workload" help:"The workloads to run. The default is all."`
}

func (*benchCommand) Help() string {
	return "Each time is the median of 11 calls and waits, after one to warm up, on random data that is already on the " +
		"device. Each result is checked against plain Go. The workloads are " + workloadNames() + `.

Examples:

	clove bench
	clove bench --device host --log2n 20 axpby sum`
}

// measurement is the result of one workload.
type measurement struct {
	Name string  `json:"name"`
	Ms   float64 `json:"ms"`
	// Gbps counts the bytes that must be read and written, in units of 10^9 a second.
	Gbps float64 `json:"gbps"`
}

const (
	timedRuns          = 11
	minLog2n, maxLog2n = 4, 31
)

func workloadNames() string {
	var names []string
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return strings.Join(names, ", ")
}

func (c *benchCommand) Run(ctx context.Context, out console) error {
	chosen := workloads
	if len(c.Workloads) > 0 {
		chosen = nil
	}
	for _, name := range c.Workloads {
		i := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
		if i < 0 {
			return usagef("there is no workload %q; there are %s", name, workloadNames())
		}
		chosen = append(chosen, workloads[i])
	}
	if c.Log2n != 0 && (c.Log2n < minLog2n || c.Log2n > maxLog2n) {
		return usagef("--log2n must be from %d to %d, not %d", minLog2n, maxLog2n, c.Log2n)
	}
	dev, err := nd.Open(c.Device)
	if err != nil {
		return err
	}
	defer dev.Close()
	if c.Log2n == 0 {
		c.Log2n = defaultLog2n(dev)
	}
	if need := int64(12) << c.Log2n; need > dev.Stats().Limit {
		return fmt.Errorf("2^%d elements need %d MiB, which is more than %s has; lower --log2n", c.Log2n, need>>20, dev)
	}
	fmt.Fprintf(out.stderr, "device: %s; n = 2^%d\n", dev, c.Log2n)

	s := newStage(ctx, dev, c.Log2n)
	results := []measurement{}
	for _, w := range chosen {
		m, err := c.measure(s, w)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		if results = append(results, m); !c.JSON {
			fmt.Fprintf(out.stdout, "%-12s %10.3f ms %9.1f GB/s\n", m.Name, m.Ms, m.Gbps)
		}
	}
	if c.JSON {
		return json.NewEncoder(out.stdout).Encode(results)
	}
	return nil
}

func defaultLog2n(dev *nd.Device) int {
	most := 24
	if q, err := dev.Queue(); err == nil && q.Device().Traits().Kind == cl.GPU {
		most = 28
	}
	const bytesPerElement = 48 // of the hungriest workload, with its inputs
	return min(most, bits.Len64(uint64(dev.Stats().Limit/bytesPerElement))-1)
}

func (c *benchCommand) measure(s *stage, w workload) (measurement, error) {
	defer s.clear()
	t := w.prepare(s)
	if s.err != nil {
		return measurement{}, s.err
	}
	if c.Plain {
		t.run = func() (*nd.Array, error) { t.plain(); return nil, nil }
		t.check = func(*nd.Array) error { return nil }
	}
	debug.FreeOSMemory() // or collecting the last workload's data would disturb this one
	var times []time.Duration
	for i := range 1 + timedRuns {
		start := time.Now()
		result, err := t.run()
		if err == nil {
			err = s.dev.Wait(s.ctx)
		}
		times = append(times, time.Since(start))
		if err == nil && i == timedRuns {
			err = t.check(result)
		}
		_ = result.Close()
		if err != nil {
			return measurement{}, err
		}
	}
	slices.Sort(times[1:])
	median := float64(max(times[1+timedRuns/2], 1))
	return measurement{Name: w.name, Ms: median / 1e6, Gbps: float64(t.bytes) / median}, nil
}
