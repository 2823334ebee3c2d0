package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/clove/clove/internal/bench/programs"
	"github.com/clove/clove/nd"
)

// programFlags are the part of bench that times whole programs.
type programFlags struct {
	Programs    bool          `help:"Time whole NumPy programs instead." xor:"mode"`
	Size        programs.Size `help:"The programs' size: gpu, cpu or tiny. The default suits the device." placeholder:"SIZE"`
	Explain     bool          `help:"Print each program's steps, and their OpenCL C."`
	Profile     bool          `help:"Print the time of each program's kernels."`
	FirstResult bool          `help:"Also time each program's first run in a new process, with empty caches and then with full ones."`
}

// programReport is what scripts/peers/programs.py reads.
type programReport struct {
	Device   string                 `json:"device"`
	Size     programs.Size          `json:"size"`
	Programs []programs.Measurement `json:"programs"`
}

func (c *benchCommand) runPrograms(ctx context.Context, out console) error {
	if !slices.Contains([]programs.Size{"", programs.GPU, programs.CPU, programs.Tiny}, c.Size) {
		return usagef("--size must be gpu, cpu or tiny, not %q", c.Size)
	}
	if c.Log2n != 0 {
		return usagef("programs take --size, not --log2n")
	}
	chosen, err := programs.Choose(c.Workloads)
	if _, unknown := errors.AsType[programs.NameError](err); unknown {
		return usageError{err}
	} else if err != nil {
		return err
	}
	if c.List {
		for _, p := range chosen {
			fmt.Fprintf(out.stdout, "%-22s %-8s %-11s %s\n", p.Name, p.Set, p.Kind, p.About)
		}
		return nil
	}
	dev, err := nd.Open(c.Device)
	if err != nil {
		return err
	}
	defer dev.Close()
	defer noteFallbacks(out, dev)
	report := programReport{Device: dev.String(), Size: cmp.Or(c.Size, programs.DefaultSize(dev))}
	fmt.Fprintf(out.stderr, "device: %s; size: %s\n", dev, report.Size)

	lines := out.stdout
	if c.JSON {
		lines = out.stderr
	}
	options := programs.Options{Size: report.Size, Explain: c.Explain, Profile: c.Profile, FirstResult: c.FirstResult, Selector: c.Device}
	err = programs.Run(ctx, dev, chosen, options, func(m programs.Measurement) {
		report.Programs = append(report.Programs, m)
		fmt.Fprintf(lines, "%-22s %s\n%s", m.Name, describeProgram(m), m.Details)
	})
	if c.JSON && len(report.Programs) > 0 {
		err = errors.Join(err, json.NewEncoder(out.stdout).Encode(report))
	}
	return err
}

func describeProgram(m programs.Measurement) string {
	if m.Error != "" {
		return "failed: " + m.Error
	}
	const mebibyte = 1 << 20
	text := fmt.Sprintf("%10.3f ms  launches %-5d largest temporary %7.1f MiB", m.Ms, m.Launches, float64(m.Temporary)/mebibyte)
	if m.FirstMs > 0 {
		text += fmt.Sprintf("  first result %5.0f ms, later %4.0f ms", m.FirstMs, m.LaterMs)
	}
	if m.Temporary > m.TemporaryTarget {
		text += fmt.Sprintf("  (the temporary is over its target of %.1f MiB)", float64(m.TemporaryTarget)/mebibyte)
	}
	return text
}
