package cl

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/clove/clove/internal/opencl"
)

// A Device is a GPU, a CPU, or a part of one.
type Device struct {
	handle   handle
	platform *Platform
	parent   *Device
	info     DeviceInfo
	traits   Traits
}

// newDevice reads all about a device. For a sub-device it takes over the
// caller's reference, even if it fails.
func newDevice(p *Platform, raw uintptr, parent *Device) (*Device, error) {
	d := &Device{platform: p, parent: parent}
	if parent == nil {
		d.handle.ownUntilClosed(&object{api: p.api, raw: raw})
	} else {
		d.handle.own(&object{api: p.api, raw: raw, release: opencl.ReleaseDevice, parent: parent.handle.obj})
	}
	if err := ask(p.api, opencl.GetDeviceInfo, raw).fill(&d.info, provides(&d.info.Version, &d.info.Extensions)); err != nil {
		_ = d.Close()
		return nil, err
	}
	if d.info.NumericVersion == (Version{}) {
		d.info.NumericVersion = parseVersion(d.info.Version)
	}
	if d.info.NumericVersion.Major == 2 {
		d.info.PipeSupport = true
	}
	d.traits = characterize(&p.info, &d.info)
	return d, nil
}

func (d *Device) ref() *handle {
	if d == nil {
		return nil
	}
	return &d.handle
}

// Info returns what the device said of itself when it was found. Do not change
// what it points to.
func (d *Device) Info() DeviceInfo { return orZero(d).info }

// Traits returns what a kernel's author needs to know about the device.
func (d *Device) Traits() Traits { return orZero(d).traits }

// Platform returns the device's driver.
func (d *Device) Platform() *Platform { return orZero(d).platform }

// Parent returns the device that d is a part of, or nil.
func (d *Device) Parent() *Device { return orZero(d).parent }

// HasExtension reports whether the device lists an extension, such as "cl_khr_fp16".
func (d *Device) HasExtension(name string) bool { return slices.Contains(orZero(d).info.Extensions, name) }

// String returns the device's name.
func (d *Device) String() string { return orZero(d).info.Name }

// Handle returns the cl_device_id.
func (d *Device) Handle() uintptr { return d.ref().raw() }

// Close releases a sub-device. It does nothing to a whole device.
func (d *Device) Close() error {
	if d == nil || d.parent == nil {
		return nil
	}
	return d.handle.close()
}

// Clocks returns simultaneous readings of the device's clock, on which
// [Event.Profile] reports, and of the driver's host clock. It needs OpenCL 2.1.
func (d *Device) Clocks() (device, host time.Duration, err error) {
	o, err := d.ref().acquire("Device.Clocks", "device")
	if err != nil {
		return 0, 0, err
	}
	defer o.drop()
	if !o.api.Has(opencl.GetDeviceAndHostTimer) || d.platform.info.HostTimerResolution == 0 {
		return 0, 0, unsupported("Device.Clocks", "%s cannot relate its clock to the host's", d)
	}
	err = call(o.api, opencl.GetDeviceAndHostTimer, o.raw, uintptr(unsafe.Pointer(&device)), uintptr(unsafe.Pointer(&host)))
	return device, host, err
}

// DefaultDevice is [SelectDevice] with the environment variable CLOVE_DEVICE.
func DefaultDevice() (*Device, error) { return SelectDevice(os.Getenv("CLOVE_DEVICE")) }

// SelectDevice returns the strongest device that matches a selector: "gpu",
// "cpu", "platform:device" by index, or part of the name of the device, its
// vendor or its driver, in any letter case. The empty selector matches all but
// simulators. If nothing matches, the error lists what there is.
func SelectDevice(selector string) (*Device, error) {
	if _, err := Devices(); err != nil {
		return nil, err
	}
	platforms, _ := discover()
	return selectDevice(platforms, selector)
}

func selectDevice(platforms []*Platform, selector string) (*Device, error) {
	want := strings.ToLower(strings.TrimSpace(selector))
	var matches []*Device
	var all []string
	for i, p := range platforms {
		for j, d := range p.devices {
			index := fmt.Sprintf("%d:%d", i, j)
			all = append(all, index+" "+d.info.Name)
			if want == index || d.matches(want) {
				matches = append(matches, d)
			}
		}
	}
	switch {
	case len(matches) > 0:
		return slices.MaxFunc(matches, compareStrength), nil
	case want == "":
		return nil, refuseAs(ErrNoDriver, "SelectDevice", "a simulator is used only when named; there is: %s", strings.Join(all, ", "))
	}
	return nil, refuse("SelectDevice", "no device matches %q; there is: %s", selector, strings.Join(all, ", "))
}

func (d *Device) matches(want string) bool {
	switch want {
	case "":
		return !d.traits.Simulator
	case "gpu":
		return d.traits.Kind == GPU
	case "cpu":
		return d.traits.Kind == CPU && !d.traits.Simulator
	}
	names := strings.Join([]string{d.info.Name, d.info.Vendor, d.platform.info.Name, string(d.traits.Family)}, "\n")
	return strings.Contains(strings.ToLower(names), want)
}

// compareStrength puts real before simulated, GPUs before CPUs, and a card
// before a GPU that shares the host's memory. Compute units differ too much
// between those classes to be compared across them.
func compareStrength(a, b *Device) int {
	class := func(d *Device) int {
		switch t := d.traits; {
		case t.Simulator:
			return 0
		case t.Kind == CPU:
			return 1
		case t.Kind != GPU:
			return 2
		case t.UnifiedMemory:
			return 3
		}
		return 4
	}
	speed := func(d *Device) int { return d.info.MaxComputeUnits * max(d.info.MaxClockFrequency, 1) }
	return cmp.Or(cmp.Compare(class(a), class(b)), cmp.Compare(speed(a), speed(b)))
}
