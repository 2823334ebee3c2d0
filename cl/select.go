package cl

import "slices"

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
	}
	return d.info.UUID != UUID{} && d.info.UUID == other.info.UUID ||
		d.info.PCIBusInfo != PCIAddress{} && d.info.PCIBusInfo == other.info.PCIBusInfo
}
