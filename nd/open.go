package nd

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/engine/fallback"
	"github.com/clove/clove/internal/engine/host"
)

// Open returns the device that a selector names:
//
//   - "gpu" is the strongest GPU, and "cpu" an OpenCL driver for the CPU.
//   - "host" is the built-in engine, which needs no driver.
//   - "remote" is a device of PoCL-Remote, and "host:port" one of that server.
//   - "1:0" is a platform and a device by index, as `clove devices` lists them.
//   - Anything else is part of a device's or driver's name, in any letter case.
//
// The empty selector takes the variable CLOVE_DEVICE if it is set, and otherwise the
// strongest GPU, else a CPU driver, else the host engine. It never takes a simulator. A
// selector that matches nothing is [ErrNoDevice], never a fallback. So is the empty
// selector when the environment names a server that cannot be reached.
func Open(selector string, options ...OpenOption) (*Device, error) {
	devices, err := open("nd.Open", selector, options, func(selector string) ([]*cl.Device, error) {
		d, err := cl.SelectDevice(selector)
		return []*cl.Device{d}, err
	})
	if err != nil {
		return nil, err
	}
	return devices[0], nil
}

// OpenAll returns every device that matches a selector of [Open], in the order in which
// `clove devices` lists them. There is at least one, and the caller closes each. Where two
// drivers are known to serve the same hardware, it takes the one that Open would.
//
// The empty selector takes CLOVE_DEVICE if it is set, and otherwise all devices of the best
// kind that there is, local or remote: graphics cards, else GPUs that share the host's
// memory, else accelerators, else CPU drivers, else the host engine.
//
// If one device cannot be opened, or a server cannot be reached, none is opened.
func OpenAll(selector string, options ...OpenOption) ([]*Device, error) {
	return open("nd.OpenAll", selector, options, cl.SelectDevices)
}

func open(call, selector string, options []OpenOption, choose func(string) ([]*cl.Device, error)) ([]*Device, error) {
	source := ""
	if selector = strings.TrimSpace(selector); selector == "" {
		selector, source = strings.TrimSpace(os.Getenv("CLOVE_DEVICE")), " (from CLOVE_DEVICE)"
	}
	if strings.EqualFold(selector, "host") {
		return openHost("it was asked for", options)
	}
	chosen, err := choose(selector)
	switch {
	case errors.Is(err, cl.DeviceNotAvailable):
		return nil, fmt.Errorf("%s: %w: %w", call, ErrNoDevice, err)
	case err != nil && selector == "":
		return openHost(advice(err), options)
	case err != nil:
		return nil, fmt.Errorf("%s: %w matches %q%s; there is: %s", call, ErrNoDevice, selector, source, choices())
	}
	devices := make([]*Device, len(chosen))
	for i, d := range chosen {
		if devices[i], err = openDriver(call, d, options); err != nil {
			for _, opened := range devices[:i] {
				err = errors.Join(err, opened.Close())
			}
			return nil, err
		}
	}
	return devices, nil
}

func openDriver(call string, d *cl.Device, options []OpenOption) (*Device, error) {
	e, err := fallback.OpenDriver(d)
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w", call, d, err)
	}
	return newDevice(fallback.Wrap(e), e.String(), options)
}

func openHost(why string, options []OpenOption) ([]*Device, error) {
	d, err := newDevice(host.New(), fmt.Sprintf("host (Go, %d cores; %s)", runtime.GOMAXPROCS(0), why), options)
	if err != nil {
		return nil, err
	}
	return []*Device{d}, nil
}

// advice is the cause of an error of package cl, without the name of the call.
func advice(err error) string {
	if e, ok := errors.AsType[*cl.Error](err); ok && e.Advice != "" {
		return e.Advice
	}
	return err.Error()
}

func choices() string {
	var list []string
	platforms, _ := cl.Platforms() // with no driver there is only the host
	for i, p := range platforms {
		devices, _ := p.Devices()
		for j, d := range devices {
			list = append(list, fmt.Sprintf("%d:%d %s", i, j, d))
		}
	}
	return strings.Join(append(list, "host"), ", ")
}
