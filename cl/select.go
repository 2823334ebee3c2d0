package cl

import (
	"slices"

	"github.com/clove/clove/internal/driver"
)

// SelectDevices returns every device that matches a selector of [SelectDevice], in the
// order of [Devices]. The empty selector matches the best kind that there is: graphics
// cards, else GPUs that share the host's memory, else accelerators, else CPUs.
//
// Where two drivers are known to serve the same hardware, it takes the one that
// SelectDevice would. A remote device that cannot be reached is [DeviceNotAvailable],
// since it might have matched.
func SelectDevices(selector string) ([]*Device, error) {
	if _, err := Devices(); err != nil {
		return nil, err
	}
	found := discover()
	if found.missing != nil {
		return nil, found.missing
	}
	return selectDevices(found.platforms, selector)
}

func selectDevices(platforms []*Platform, selector string) ([]*Device, error) {
	matches, err := matchDevices(platforms, selector)
	if err != nil {
		return nil, err
	}
	ranked := slices.Clone(matches)
	slices.SortStableFunc(ranked, func(a, b *Device) int { return compareStrength(b, a) })
	var chosen []*Device
	for _, d := range ranked {
		if !slices.ContainsFunc(chosen, d.sameHardware) && (normalSelector(selector) != "" || d.class() == ranked[0].class()) {
			chosen = append(chosen, d)
		}
	}
	return slices.DeleteFunc(matches, func(d *Device) bool { return !slices.Contains(chosen, d) }), nil
}

// sameHardware reports whether two drivers of this machine list one device.
func (d *Device) sameHardware(other *Device) bool {
	a, b := &d.traits, &other.traits
	switch {
	case d.platform == other.platform, a.Remote, b.Remote, a.Simulator, b.Simulator:
		return false
	case a.Kind == CPU || b.Kind == CPU:
		return a.Kind == b.Kind
	case d.info.UUID != UUID{} && d.info.UUID == other.info.UUID:
		return true
	case d.pci != PCIAddress{} && other.pci != PCIAddress{}:
		return d.pci == other.pci
	}
	// OpenCLOn12 gives no address. A maker's driver is then taken to list all the maker's cards.
	return d.layered() != other.layered() && d.info.VendorID != 0 && d.info.VendorID == other.info.VendorID
}

// layered reports whether the driver is OpenCL on top of a graphics driver, as Rusticl and
// OpenCLOn12 are. For one card, that is slower and less complete than the maker's.
func (d *Device) layered() bool {
	return d.traits.Kind == GPU && (d.traits.Family == Mesa || d.traits.Family == Microsoft)
}

// withoutLayers leaves out each layered device whose card another driver among them serves.
func withoutLayers(devices []*Device) []*Device {
	return slices.DeleteFunc(slices.Clone(devices), func(d *Device) bool {
		return d.layered() && slices.ContainsFunc(devices, func(other *Device) bool { return !other.layered() && d.sameHardware(other) })
	})
}

// pciAddress asks the vendors' own queries where the driver lacks cl_khr_pci_bus_info.
func (d *Device) pciAddress() PCIAddress {
	const topologyAMD, topologyPCIe = 0x4037, 1
	switch nv := d.info.NVIDIA; {
	case d.info.PCIBusInfo != PCIAddress{}:
	case nv != nil:
		return PCIAddress{Domain: uint32(nv.PCIDomainID), Bus: uint32(nv.PCIBusID), Device: uint32(nv.PCISlotID >> 3), Function: uint32(nv.PCISlotID & 7)}
	case d.info.AMD != nil:
		// A cl_device_topology_amd is its type, 17 unused bytes, and the address without a domain.
		t, err := ask(d.platform.api, driver.GetDeviceInfo, d.handle.obj.raw).bytes(topologyAMD)
		if err == nil && len(t) == 24 && unsigned(t[:4]) == topologyPCIe {
			return PCIAddress{Bus: uint32(t[21]), Device: uint32(t[22]), Function: uint32(t[23])}
		}
	}
	return d.info.PCIBusInfo
}
