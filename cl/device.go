package cl

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// A Device is a GPU, a CPU, or a part of one.
type Device struct {
	handle   handle
	platform *Platform
	parent   *Device
	info     DeviceInfo
	traits   Traits
	pci      PCIAddress // zero if the driver does not tell
}

// newDevice reads all about a device. For a sub-device it takes over the
// caller's reference, even if it fails.
func newDevice(p *Platform, raw uintptr, parent *Device) (*Device, error) {
	d := &Device{platform: p, parent: parent}
	if parent == nil {
		d.handle.ownUntilClosed(&object{api: p.api, raw: raw})
	} else {
		d.handle.own(&object{api: p.api, raw: raw, release: driver.ReleaseDevice, parent: parent.handle.obj})
	}
	if err := ask(p.api, driver.GetDeviceInfo, raw).fill(&d.info, provides(&d.info.Version, &d.info.Extensions)); err != nil {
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
	d.pci = d.pciAddress()
	if d.traits.Remote {
		d.traits.Server = d.server()
	}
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
func (d *Device) HasExtension(name string) bool {
	return slices.Contains(orZero(d).info.Extensions, name)
}

// String returns the device's name, and its server if it is remote.
func (d *Device) String() string {
	if d = orZero(d); d.traits.Server != "" {
		return d.info.Name + " at " + d.traits.Server
	}
	return d.info.Name
}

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
	if !o.api.Has(driver.GetDeviceAndHostTimer) || d.platform.info.HostTimerResolution == 0 {
		return 0, 0, unsupported("Device.Clocks", "%s cannot relate its clock to the host's", d)
	}
	err = call(o.api, driver.GetDeviceAndHostTimer, o.raw, uintptr(unsafe.Pointer(&device)), uintptr(unsafe.Pointer(&host)))
	return device, host, err
}

// DefaultDevice is [SelectDevice] with the environment variable CLOVE_DEVICE.
func DefaultDevice() (*Device, error) { return SelectDevice(os.Getenv("CLOVE_DEVICE")) }

// SelectDevice returns the strongest device that matches a selector: "gpu",
// "cpu", "remote", a server's "host" or "host:port", "platform:device" by index, or
// part of the name of the device, its vendor or its driver, in any letter case. The
// empty selector matches all but simulators. If nothing matches, the error lists
// what there is. Of a card that is listed twice it takes the maker's driver, not
// Rusticl or OpenCLOn12, unless only those match.
//
// If a remote device cannot be reached, the empty selector and one that matches
// nothing are [DeviceNotAvailable].
func SelectDevice(selector string) (*Device, error) {
	if _, err := Devices(); err != nil {
		return nil, err
	}
	found := discover()
	d, err := selectDevice(found.platforms, selector)
	if found.missing != nil && (err != nil || normalSelector(selector) == "") {
		return nil, found.missing
	}
	return d, err
}

func normalSelector(selector string) string { return strings.ToLower(strings.TrimSpace(selector)) }

func selectDevice(platforms []*Platform, selector string) (*Device, error) {
	matches, err := matchDevices(platforms, selector)
	if err != nil {
		return nil, err
	}
	return slices.MaxFunc(matches, compareStrength), nil
}

// matchDevices returns at least one device, or an error.
func matchDevices(platforms []*Platform, selector string) ([]*Device, error) {
	want := normalSelector(selector)
	var matches []*Device
	var all []string
	for i, p := range platforms {
		for j, d := range p.devices {
			index := fmt.Sprintf("%d:%d", i, j)
			all = append(all, index+" "+d.String())
			if want == index || d.matches(want) {
				matches = append(matches, d)
			}
		}
	}
	switch {
	case len(matches) > 0:
		return withoutLayers(matches), nil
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
	case "remote":
		return d.traits.Remote
	}
	// An index such as 1:2 is also part of the address 127.0.0.1:21000.
	if host, _, _ := strings.Cut(d.traits.Server, ":"); d.traits.Remote && (want == strings.ToLower(host) || want == strings.ToLower(d.traits.Server)) {
		return true
	}
	names := strings.Join([]string{d.info.Name, d.info.Vendor, d.platform.info.Name, string(d.traits.Family)}, "\n")
	return strings.Contains(strings.ToLower(names), want)
}

// class puts real before simulated, GPUs before CPUs, and a card before a GPU
// that shares the host's memory.
func (d *Device) class() int {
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

// compareStrength goes by class first. Compute units differ too much between
// classes to be compared across them.
func compareStrength(a, b *Device) int {
	speed := func(d *Device) int { return d.info.MaxComputeUnits * max(d.info.MaxClockFrequency, 1) }
	return cmp.Or(cmp.Compare(a.class(), b.class()), cmp.Compare(speed(a), speed(b)))
}
