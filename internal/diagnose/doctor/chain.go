package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/cl"
)

// A chain collects the verdicts on a machine's facts.
type chain struct {
	*facts
	links []Link
	// idle has the vendors with a GPU in the machine but no OpenCL device, and explained
	// those for which a link already says why.
	idle              []uint16
	explained         map[uint16]bool
	hasDevice, hasGPU bool
}

func newChain(f *facts) *chain {
	c := &chain{facts: f, explained: map[uint16]bool{}}
	served := map[uint16]bool{}
	for _, d := range f.survey.Devices {
		c.hasDevice = c.hasDevice || !d.Simulator || d.Selector == f.survey.Selector
		if d.Kind == cl.GPU {
			c.hasGPU, served[d.Vendor], served[apple] = true, true, true // Apple's identifiers are not PCI's
		}
	}
	for _, g := range f.gpus {
		if f.survey.Listed && vendorNames[g.vendor] != "" && !served[g.vendor] && !slices.Contains(c.idle, g.vendor) {
			c.idle = append(c.idle, g.vendor)
		}
	}
	return c
}

func (c *chain) add(name string, state State, detail, fix string) {
	if l := (Link{name, state, detail, fix}); !slices.Contains(c.links, l) {
		c.links = append(c.links, l)
	}
}

// fault adds a link that keeps a vendor's GPUs from working. Zero is no vendor in particular.
func (c *chain) fault(vendor uint16, name, detail, fix string) {
	c.explained[vendor] = true
	c.add(name, c.gravity(vendor), detail, fix)
}

// gravity says whether a fault costs the user a device.
func (c *chain) gravity(vendor uint16) State {
	switch {
	case !c.survey.Listed: // a crash hides what else works
		return Warning
	case slices.Contains(c.idle, vendor) && (!c.hasGPU || vendor == nvidia):
		// The GPU that works beside one of NVIDIA's is nearly always the weaker.
		return Broken
	case !c.hasDevice && (vendor == 0 || len(c.idle) == 0):
		return Broken
	}
	return Warning
}

func (c *chain) broken() bool {
	return slices.ContainsFunc(c.links, func(l Link) bool { return l.State == Broken })
}

// devices adds what all the drivers gave together.
func (c *chain) devices() {
	s := c.survey
	if !s.Listed {
		if !c.broken() {
			c.add("devices", Broken, "listing the devices of all drivers together "+s.Death,
				"Leave out one registered driver at a time, and any layer in OPENCL_LAYERS, to find the one at fault.")
		}
		return
	}
	for _, refusal := range s.Refused {
		c.fault(0, "devices", refusal, "Update that driver.")
	}
	for _, d := range s.Devices {
		kind := d.Kind.String()
		if d.Simulator {
			kind = "simulator"
		}
		c.add("device", OK, fmt.Sprintf("%s %s (%s; %s)", d.Selector, d.Name, kind, d.Driver), "")
	}
	if !c.hasDevice && !c.broken() {
		detail := "the drivers have devices when loaded alone, but the loader lists none"
		fix := "Replace the loader, which may be older than the drivers. " + c.install(loaderPackage)
		if len(s.Devices) > 0 || !slices.ContainsFunc(c.drivers, candidate.hasDevice) {
			detail, fix = "no driver offers a real device", c.install(cpuPackage)
		}
		c.add("devices", Broken, detail, fix)
	}
}

// choice adds the trial of the device that nd.Open takes, and says which that is and why.
func (c *chain) choice() (name, reason string) {
	s, asked := c.survey, strings.TrimSpace(c.variables["CLOVE_DEVICE"])
	switch {
	case !s.Listed && strings.EqualFold(asked, "host"):
		return "host", `CLOVE_DEVICE is "host"`
	case !s.Listed:
		return "", "a driver ends or stops the process that loads it; CLOVE_DEVICE=host loads none"
	case s.NoMatch:
		c.add("choice", Broken, s.Failure, "Set CLOVE_DEVICE to one of those, or remove it:\n"+c.unset("CLOVE_DEVICE"))
		return "", "CLOVE_DEVICE matches no device, and there is no fallback"
	case s.Failure != "" || s.Death != "":
		c.add("trial", Broken, fmt.Sprintf("a small kernel on %s: %s", cmp.Or(s.Chosen, s.Selector), cmp.Or(s.Failure, s.Death)),
			"The driver lists the device but cannot use it. Reinstall the driver with its compiler, and see that no other\n"+
				"program holds the device or its memory. Until then, choose another with CLOVE_DEVICE; host always works.")
	case s.Selector != "host":
		c.add("trial", OK, "a map and a sum on "+s.Selector+" gave the right answer; clove check tests the driver thoroughly", "")
	}
	i := slices.IndexFunc(s.Devices, func(d device) bool { return d.Selector == s.Selector })
	if i >= 0 {
		c.shortcomings(s.Devices[i])
	}
	switch {
	case asked != "":
		reason = fmt.Sprintf("CLOVE_DEVICE is %q", asked)
	case i < 0 && len(s.Devices) > 0:
		reason = "the only OpenCL devices are simulators, which are never taken unasked"
	case i < 0:
		reason = "there is no OpenCL device, so arrays are computed in plain Go"
	case s.Devices[i].Kind != cl.GPU:
		reason = "no driver offers a GPU, and this is the strongest other device"
	case !slices.ContainsFunc(s.Devices, func(d device) bool { return d.Kind == cl.GPU && d != s.Devices[i] }):
		reason = "it is the only GPU"
	default:
		reason = "it is the strongest GPU: a card goes before a GPU that shares the host's memory, then compute units times clock decide"
	}
	return s.Chosen, reason
}

// shortcomings adds what the chosen device lacks, and what its driver is known to get wrong.
func (c *chain) shortcomings(d device) {
	for _, reason := range c.survey.Fallbacks {
		c.add("faults", Warning, reason+", so Clove runs such steps on the host engine", "Update the driver. clove check writes reproducers for its makers.")
	}
	if d.Faults != 0 {
		c.add("faults", Warning, "the driver of "+d.Selector+" has known faults: "+strings.ReplaceAll(d.Faults.String(), "|", ", "),
			"clove check describes each, and says what Clove does about it.")
	}
	if d.LacksFloat64 {
		c.add("float64", Warning, d.Selector+" has no float64, so steps that compute in float64 or complex128 run on the host engine,\n"+
			"and their data is moved there and back", "Compute in float32 to keep the work on the device.")
	}
}
