package main

import (
	"bytes"
	"context"
	"fmt"

	"github.com/clove/clove/check"
	"github.com/clove/clove/internal/diagnose/capture"
	"github.com/clove/clove/internal/diagnose/child"
)

// A launch is profiled in a child of its own, so that no guard zone or repeat is counted.

type launchToProfile struct{ Path, Device string }

type profiledLaunch struct {
	Profile *check.Profile
	Trace   []byte
}

var profileLaunchJob = child.NewJob("profile-launch", profileLaunch)

func profileLaunch(ctx context.Context, in launchToProfile, send func(profiledLaunch)) error {
	launch, err := capture.Load(ctx, in.Path)
	if err != nil {
		return err
	}
	q, err := capture.OpenQueue(in.Device)
	if err != nil {
		return err
	}
	perform, err := capture.Rehearse(q, launch)
	if err != nil {
		return err
	}
	profiler, err := check.StartQueueProfile(q)
	if err != nil {
		return err
	}
	if err := perform(); err != nil {
		return err
	}
	profile, err := profiler.Stop(ctx)
	if err != nil {
		return err
	}
	var trace bytes.Buffer
	if err := profile.WriteTrace(&trace); err != nil {
		return err
	}
	send(profiledLaunch{profile, trace.Bytes()})
	return nil
}

func (r *kernelRun) profile(ctx context.Context, selector string) (*check.Profile, error) {
	path, remove, err := r.launch.Stage(ctx)
	if err != nil {
		return nil, err
	}
	defer remove()
	var got profiledLaunch
	// The time limit is for one step, and here are five: two builds, two launches and measuring the device.
	options := child.Options{Limit: max(5*r.Timeout, capture.DefaultTimeout), Stderr: r.out.stderr}
	if err := profileLaunchJob.Run(ctx, launchToProfile{path, selector}, options, func(p profiledLaunch) { got = p }); err != nil {
		return nil, fmt.Errorf("profiling: %w", err)
	}
	return got.Profile, r.saveTrace(got.Trace)
}
