package nd

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/device"
	"github.com/clove/clove/internal/host"
)

// Open returns the device that a selector names:
//
//   - "gpu" is the strongest GPU, and "cpu" an OpenCL driver for the CPU.
//   - "host" is the built-in engine, which needs no driver.
//   - "1:0" is a platform and a device by index, as `clove devices` lists them.
//   - Anything else is part of a device's or driver's name, in any letter case.
//
// The empty selector takes the variable CLOVE_DEVICE if it is set, and otherwise the
// strongest GPU, else a CPU driver, else the host engine. It never takes a simulator. A
// selector that matches nothing is [ErrNoDevice], never a fallback.
func Open(selector string, options ...OpenOption) (*Device, error) {
	source := ""
	if selector = strings.TrimSpace(selector); selector == "" {
		selector, source = strings.TrimSpace(os.Getenv("CLOVE_DEVICE")), " (from CLOVE_DEVICE)"
	}
	if strings.EqualFold(selector, "host") {
		return openHost("it was asked for", options)
	}
	d, err := cl.SelectDevice(selector)
	switch {
	case err != nil && selector == "":
		return openHost(advice(err), options)
	case err != nil:
		return nil, fmt.Errorf("nd.Open: %w matches %q%s; there is: %s", ErrNoDevice, selector, source, choices())
	}
	e, err := device.Open(d)
	if err != nil {
		return nil, fmt.Errorf("nd.Open: %s: %w", d, err)
	}
	return newDevice(e, describe(e), options)
}

func openHost(why string, options []OpenOption) (*Device, error) {
	return newDevice(host.New(), fmt.Sprintf("host (Go, %d cores; %s)", runtime.GOMAXPROCS(0), why), options)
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
			list = append(list, fmt.Sprintf("%d:%d %s", i, j, d.Info().Name))
		}
	}
	return strings.Join(append(list, "host"), ", ")
}

func describe(e *device.Engine) string {
	d := e.Queue().Device()
	return fmt.Sprintf("%s (%s, %v kernels)", d.Info().Name, d.Platform().Info().Name, e.Tier())
}
