package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/driver"
)

// driverKinds tell a driver by its library's name.
var driverKinds = []driverKind{
	{"libnvidia-opencl", nvidia, []string{"CUDA_VISIBLE_DEVICES"}},
	{"nvopencl", nvidia, []string{"CUDA_VISIBLE_DEVICES"}},
	{"amdocl", amd, []string{"ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"}},
	{"igdrcl", intel, []string{"ZE_AFFINITY_MASK"}},
	{"libpocl", 0, []string{"POCL_DEVICES"}},
}

type driverKind struct {
	mark   string
	vendor uint16
	// filters are the variables with which it hides devices.
	filters []string
}

func kindOf(library string) driverKind {
	for _, kind := range driverKinds {
		if strings.Contains(strings.ToLower(library), kind.mark) {
			return kind
		}
	}
	return driverKind{}
}

func (d candidate) hasDevice() bool {
	return slices.ContainsFunc(d.Platforms, func(p platform) bool { return p.Devices > 0 })
}

func (c *chain) hasDriverOf(vendor uint16) bool {
	return slices.ContainsFunc(c.drivers, func(d candidate) bool { return kindOf(d.Library).vendor == vendor })
}

func (c *chain) loader() {
	switch {
	case c.survey.Loader != "":
		c.add("loader", OK, c.survey.Loader, "")
	case c.os == "darwin":
		c.fault(0, "loader", "OpenCL.framework, which is part of macOS, does not load", "Update macOS. If it no longer has OpenCL, only the host engine can be used.")
	default:
		c.add("loader", Warning, "there is none; Clove opens drivers without it, but other programs cannot", c.install(loaderPackage))
	}
}

// registrations adds the loaders' variables, and each driver.
func (c *chain) registrations() {
	c.overridden()
	for _, d := range c.drivers {
		if d.Err != nil {
			c.badRegistration(d.Registration)
			continue
		}
		if d.Untidy {
			c.add("registration", Warning, d.Source+" has more than a name and a line feed (a carriage return, a byte-order mark or blanks); Clove reads it, but loaders do not",
				"Write it again:\n  echo "+c.quote(d.Library)+" | sudo tee "+c.quote(d.Source))
		}
		c.driver(d)
	}
}

// overridden blames a variable that replaces the system's drivers with too few.
func (c *chain) overridden() {
	names := slices.DeleteFunc(slices.Clone(c.overrides), func(name string) bool { return name == "OCL_ICD_FILENAMES" })
	if len(names) == 0 {
		return
	}
	detail, hides := fmt.Sprintf("%s makes the loader read %s", names[0], c.variables[names[0]]), ""
	for i, r := range c.hidden {
		hides += []string{"; it hides ", ", "}[min(i, 1)] + r.Source
	}
	fix := "Remove it, so that the system's drivers are found:\n" + c.unset(names...)
	blamed := false
	for _, vendor := range c.idle {
		if !c.hasDriverOf(vendor) {
			lacks := "no " + vendorNames[vendor] + " driver"
			if len(c.drivers) == 0 {
				lacks = "no .icd file"
			}
			c.fault(vendor, "variables", detail+", which has "+lacks+hides, fix)
			blamed = true
		}
	}
	switch {
	case blamed:
	case len(c.drivers) == 0:
		c.fault(0, "variables", detail+", which has no .icd file"+hides, fix)
	default:
		c.add("variables", OK, detail+hides, "")
	}
}

func (c *chain) badRegistration(r driver.Registration) {
	vendor := kindOf(r.Library).vendor
	switch {
	case errors.Is(r.Err, driver.ErrDisabled):
		c.fault(vendor, "registration", fmt.Sprintf("%s is switched off in %s: its value is not the DWORD 0", r.Library, r.Source),
			"As an administrator:\n  reg add "+r.Source+" /v "+c.quote(r.Library)+" /t REG_DWORD /d 0 /f")
	case errors.Is(r.Err, driver.ErrEmpty):
		c.fault(vendor, "registration", r.Source+" names no library", "It must have the driver's file name, on one line of plain text. "+c.unregister(r))
	case errors.Is(r.Err, fs.ErrPermission) && c.os == "linux":
		c.fault(vendor, "registration", r.Source+" may not be read", "Open it to all users:\n  sudo chmod -R a+rX "+c.quote(r.Source))
	default:
		c.fault(vendor, "registration", r.Err.Error(), "Reinstall that driver, or correct the variable that names the file.")
	}
}

func (c *chain) driver(d candidate) {
	vendor := kindOf(d.Library).vendor
	subject := fmt.Sprintf("%s names %s, which", d.Source, d.Library)
	if d.Source == "" {
		subject = d.Library + ", which Clove finds with no .icd file,"
	}
	reinstall := "Reinstall that driver. " + c.unregister(d.Registration)
	if vendor != 0 && (slices.Contains(c.idle, vendor) || len(c.gpus) == 0) {
		reinstall = c.install(vendor)
	}
	fault := func(problem, fix string) { c.fault(vendor, "driver", subject+" "+problem, strings.TrimSpace(fix)) }
	if strings.Contains(d.Library, "libpocl") && slices.Contains(strings.Fields(c.variables["POCL_DEVICES"]), "remote") &&
		(d.Outcome == died || d.Outcome == loaded && !d.hasDevice()) {
		c.add("driver", Broken, subject+" gets no device from the servers that POCL_DEVICES asks for",
			"Start pocld on each server, and check POCL_REMOTE0_PARAMETERS and those after it. This PoCL must be built with its remote driver.")
		return
	}
	switch d.Outcome {
	case absent:
		if strings.HasPrefix(d.Source, "OCL_") { // more likely mistyped than uninstalled
			reinstall = c.unregister(d.Registration)
		}
		fault("does not exist", reinstall)
	case lacksDependency:
		fault("needs "+d.Detail+", and that is missing", c.provide(d.Detail))
	case relative:
		fault("is a path from the working directory, and Clove loads nothing from there", "Put the library's full path in "+d.Source+".")
	case notDriver:
		fault("is not an OpenCL driver: "+d.Detail, "It must name the vendor's own library, not libOpenCL. "+c.unregister(d.Registration))
	case wrongMachine:
		fault("is not a library for "+runtime.GOARCH, "Install the driver's 64-bit package for this processor. "+c.unregister(d.Registration))
	case unloadable:
		fault("does not load: "+d.Detail, "Install a build of the driver that is made for this system, and see that LD_LIBRARY_PATH brings in no older libraries.")
	case died:
		if !c.survey.Listed {
			c.add("driver", Broken, subject+" "+d.Detail+"; so will every OpenCL program", strings.TrimSpace("Update that driver. "+c.unregister(d.Registration)))
		} else {
			fault(d.Detail, reinstall)
		}
	case loaded:
		var names []string
		for _, p := range d.Platforms {
			names = append(names, p.Name)
		}
		if d.hasDevice() {
			c.add("driver", OK, fmt.Sprintf("%s: %s (%s)", cmp.Or(d.Source, "found with no .icd file"), d.Path, strings.Join(names, ", ")), "")
		} else {
			c.deviceless(d, subject+" loads but has no devices")
		}
	}
}

// deviceless looks for the reason why a driver that loads has nothing to offer.
func (c *chain) deviceless(d candidate, detail string) {
	kind := kindOf(d.Library)
	for _, p := range d.Platforms {
		if status := cl.Status(p.Status); status != 0 && status != cl.DeviceNotFound {
			detail += " (" + status.Error() + ")"
		}
	}
	if kind.vendor != 0 && c.explained[kind.vendor] {
		c.add("driver", Warning, detail+", because of the fault above", "")
		return
	}
	if _, version, ok := strings.Cut(d.Path, "libnvidia-opencl.so."); ok && strings.Contains(version, ".") && c.nvidiaModule != "" && version != c.nvidiaModule {
		fix := "Reboot, to load the module that came with the update."
		if c.container != "" {
			fix = "Take NVIDIA's libraries out of the image: the container must get the host's."
		}
		c.fault(nvidia, "driver", fmt.Sprintf("%s: it is version %s, and the kernel's module is %s", detail, version, c.nvidiaModule), fix)
		return
	}
	for _, name := range kind.filters {
		if value, ok := c.variables[name]; ok {
			c.fault(kind.vendor, "driver", fmt.Sprintf("%s, and %s is %q", detail, name, value), "That variable hides devices:\n"+c.unset(name))
			return
		}
	}
	if strings.Contains(d.Library, "Rusticl") && c.variables["RUSTICL_ENABLE"] == "" {
		for _, vendor := range c.idle {
			if name := map[uint16]string{amd: "radeonsi", intel: "iris"}[vendor]; name != "" && !c.hasDriverOf(vendor) {
				c.fault(vendor, "driver", detail, "Rusticl offers only the GPUs that it is told to:\n  export RUSTICL_ENABLE="+name)
				return
			}
		}
	}
	switch {
	case slices.Contains(c.idle, kind.vendor):
		c.fault(kind.vendor, "driver", detail, "It does not know this GPU, or cannot reach it. Install the version of "+vendorNames[kind.vendor]+"'s driver that lists the model.")
	case len(c.idle) > 0 || c.hasDevice:
		c.add("driver", Warning, detail+"; it is for other hardware", "")
	default:
		fix := "It is for hardware that this system does not show. " + c.install(cpuPackage)
		if pass := c.passGPU(kind.vendor); pass != "" {
			fix = pass
		}
		c.fault(kind.vendor, "driver", detail, fix)
	}
}

// missingDrivers adds the drivers that ought to be installed.
func (c *chain) missingDrivers() {
	for _, vendor := range c.idle {
		name := vendorNames[vendor]
		switch {
		case c.os == "darwin":
			fix := "Run it outside any sandbox, which can close the GPU to a program."
			if c.virtual {
				fix = "Run it on the Mac itself: macOS gives a virtual machine no OpenCL GPU."
			}
			c.fault(vendor, "driver", "OpenCL.framework does not offer the GPU", fix)
		case c.explained[vendor]:
		case c.hasDriverOf(vendor):
			c.fault(vendor, "devices", name+"'s driver has a device when loaded alone, but the loader does not list a GPU of it",
				"Replace the loader, which may be older than the driver. "+c.install(loaderPackage))
		default:
			c.fault(vendor, "driver", "no OpenCL driver is registered for the "+name+" GPU", c.install(vendor))
		}
	}
	if len(c.drivers) == 0 && len(c.idle) == 0 && len(c.overrides) == 0 && c.survey.Listed && !c.hasDevice && c.os != "darwin" {
		detail := "there is no .icd file in " + driver.SystemRegister + ", and no known driver without one"
		if c.os == "windows" {
			detail = "the registry names no driver"
		}
		c.fault(0, "registration", detail, strings.TrimSpace(c.install(cpuPackage)+"\n"+c.passGPU(0)))
	}
}
