package cl

import (
	"errors"
	"slices"
	"strings"
)

// computeOnlyAMD are the names of AMD's Instinct chips, which have no graphics.
var computeOnlyAMD = []string{"gfx908", "gfx90a", "gfx940", "gfx941", "gfx942", "gfx950"}

func hasWatchdog(d *DeviceInfo, t *Traits) bool {
	switch {
	case t.Kind != GPU || t.Remote:
		return false
	case d.NVIDIA != nil:
		return d.NVIDIA.KernelExecTimeout
	}
	chip, _, _ := strings.Cut(d.Name, ":") // features follow, as in gfx90a:xnack-
	return !slices.Contains(computeOnlyAMD, chip)
}

const adviceWatchdog = "if a kernel was running for seconds, the likely cause is the system's watchdog, which ends long launches " +
	"on a GPU that may drive a display: give each launch and each work-item less to do, or use a device without one"

// blameWatchdog adds the watchdog to the advice of an error that it may have caused. No driver has
// a status for it: they report what they do after a kernel's crash.
func (d *Device) blameWatchdog(err error) error {
	if err == nil || !d.traits.Watchdog {
		return err
	}
	e, ok := errors.AsType[*Error](err)
	if !ok || e.cause != nil || strings.HasPrefix(e.Advice, adviceWatchdog) {
		return err
	}
	lost := []Status{OutOfResources, InvalidCommandQueue, ExecStatusErrorForEventsInWaitList, DeviceNotAvailable, -9999}
	if e.Call == queuedCommand || slices.Contains(lost, e.Status) {
		e.Advice = strings.TrimSuffix(adviceWatchdog+"; otherwise "+e.Advice, "; otherwise ")
	}
	return err
}
