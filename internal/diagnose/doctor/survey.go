package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/internal/driver"
	"github.com/clove/clove/internal/engine/fallback"
	"github.com/clove/clove/nd"
)

// A survey is what a program sees that loads all the drivers and opens its device.
type survey struct {
	Unbuilt bool
	// Loader is its path, or empty.
	Loader string
	// Listed says that the drivers answered, with Devices and with Refused platforms.
	Listed  bool
	Devices []device
	Refused []string
	// Chosen is the device that nd.Open took, and Selector its entry in Devices, or "host".
	Chosen, Selector string
	// NoMatch says that CLOVE_DEVICE matches nothing.
	NoMatch bool
	// Failure is why the chosen device did not open or compute, and Death how the process ended.
	Failure, Death string
	// Fallbacks says which algorithms fail their known answers, on a driver that Clove was not tested on.
	Fallbacks []string
}

type device struct {
	Selector, Name, Driver  string
	Vendor                  uint16
	Kind                    cl.DeviceType
	Simulator, LacksFloat64 bool
	Faults                  cl.Faults
}

func runSurvey(ctx context.Context, patience time.Duration) (survey, error) {
	var s survey
	var words lastLine
	// A program from Clove's cache would hide a compiler that does not work.
	options := child.Options{Silence: patience, Stderr: &words, Env: []string{"CLOVE_CACHE=off"}}
	err := surveyJob.Run(ctx, struct{}{}, options, func(latest survey) { s = latest })
	if s.Death = causeOfDeath(err, &words); s.Death != "" {
		return s, nil
	}
	return s, err
}

// takeSurvey sends all that it knows before each step that a driver may not return from.
func takeSurvey(ctx context.Context, _ struct{}, send func(survey)) error {
	loader, _ := driver.Loader()
	s := survey{Unbuilt: !driver.Built, Loader: realPath(loader)}
	send(s)

	platforms, _ := cl.Platforms() // the probes tell why there are none
	selectors := map[*cl.Device]string{}
	for i, p := range platforms {
		devices, err := p.Devices()
		if err != nil {
			s.Refused = append(s.Refused, fmt.Sprintf("%s: %v", p, err))
		}
		for j, d := range devices {
			info, traits := d.Info(), d.Traits()
			selectors[d] = fmt.Sprintf("%d:%d", i, j)
			s.Devices = append(s.Devices, device{
				Selector: selectors[d], Name: info.Name, Vendor: uint16(info.VendorID),
				Driver: fmt.Sprintf("%s, driver %s, %s", p, info.DriverVersion, info.Version),
				Kind:   traits.Kind, Simulator: traits.Simulator, LacksFloat64: !traits.Float64, Faults: traits.Faults,
			})
		}
	}
	s.Listed, s.Selector = true, "host"
	if d, err := cl.DefaultDevice(); err == nil && !strings.EqualFold(strings.TrimSpace(os.Getenv("CLOVE_DEVICE")), "host") {
		s.Selector, s.Chosen = selectors[d], d.String()
	}
	send(s)

	dev, err := nd.Open("")
	if err == nil {
		s.Chosen = dev.String()
		send(s)
		if err = compute(ctx, dev); err == nil {
			send(s)
			s.Fallbacks, err = fallbacks(ctx, dev)
		}
		err = errors.Join(err, dev.Close())
	}
	if err != nil {
		s.NoMatch, s.Failure = errors.Is(err, nd.ErrNoDevice), err.Error()
	}
	send(s)
	return nil
}

// fallbacks finds what the trial cannot: an algorithm that is right only because it runs on the host.
func fallbacks(ctx context.Context, dev *nd.Device) ([]string, error) {
	if q, _ := dev.Queue(); q != nil && !fallback.Tested(q.Device()) { // the host engine has no queue
		return fallback.Failures(ctx, q.Device())
	}
	return nil, nil
}

// compute builds and runs a map and a reduction. A driver loads its compiler only now.
func compute(ctx context.Context, dev *nd.Device) error {
	if q, err := dev.Queue(); err == nil && !child.OwnsProcess() { // the cache is on, and may have the squares
		program, err := q.Context().Build("kernel void trial(global int *x) { *x = 1; }", cl.NoCache())
		if err != nil {
			return err
		}
		defer program.Close()
	}
	x, err := nd.From(dev, []int32{1, 2, 3, 4})
	if err != nil {
		return err
	}
	got, err := nd.Get[int32](ctx, dev, nd.Mul(x, x))
	if err != nil {
		return err
	}
	if !slices.Equal(got, []int32{1, 4, 9, 16}) {
		return fmt.Errorf("the squares of 1 to 4 came out as %v", got)
	}
	ones, err := nd.From(dev, slices.Repeat([]float32{1}, 1000))
	if err != nil {
		return err
	}
	sum, err := nd.Scalar[float32](ctx, dev, nd.Sum(ones))
	if err == nil && sum != 1000 {
		return fmt.Errorf("the sum of 1000 ones came out as %v", sum)
	}
	return err
}
