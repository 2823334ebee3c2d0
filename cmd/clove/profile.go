package main

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/clove/clove/check"
	"github.com/clove/clove/internal/base/atomicfile"
	"github.com/clove/clove/nd"
)

// profileFlags are part of each command that can profile its work.
type profileFlags struct {
	Profile bool   `help:"Say where the time went, and what bounds the speed."`
	Trace   string `placeholder:"FILE" help:"Profile, and save a timeline that ui.perfetto.dev opens."`
}

func (f profileFlags) wanted() bool { return f.Profile || f.Trace != "" }

// saveTrace writes the file of --trace, if that was given.
func (f profileFlags) saveTrace(trace []byte) error {
	if f.Trace == "" {
		return nil
	}
	err := atomicfile.Write(f.Trace, func(w io.Writer) error {
		_, err := w.Write(trace)
		return err
	})
	if err != nil {
		return fmt.Errorf("--trace: %w", err)
	}
	return nil
}

// profiled runs work, and returns its profile if one is wanted.
func (f profileFlags) profiled(ctx context.Context, dev *nd.Device, work func() error) (*check.Profile, error) {
	if !f.wanted() {
		return nil, work()
	}
	profiler, err := check.StartProfile(dev)
	if err != nil {
		return nil, err
	}
	if err := work(); err != nil {
		ended, end := context.WithCancel(ctx)
		end()
		_, _ = profiler.Stop(ended) // which then neither waits nor measures
		return nil, err
	}
	profile, err := profiler.Stop(ctx)
	if err != nil || f.Trace == "" {
		return profile, err
	}
	var trace bytes.Buffer
	if err := profile.WriteTrace(&trace); err != nil {
		return nil, err
	}
	return profile, f.saveTrace(trace.Bytes())
}
