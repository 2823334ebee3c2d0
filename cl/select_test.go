package cl

import (
	"fmt"
	"testing"
)

func TestSelectDevicesTakesEachPieceOfHardwareOnce(t *testing.T) {
	platform := func(devices ...*Device) *Platform {
		p := &Platform{devices: devices}
		for _, d := range devices {
			d.platform = p
		}
		return p
	}
	device := func(info DeviceInfo, traits Traits) *Device {
		return &Device{info: info, traits: traits, pci: info.PCIBusInfo}
	}
	card, cpu := Traits{Kind: GPU}, Traits{Kind: CPU, UnifiedMemory: true}
	platforms := []*Platform{
		platform(device(DeviceInfo{Name: "simulator"}, Traits{Kind: CPU, Simulator: true})),
		platform(device(DeviceInfo{Name: "first cpu", MaxComputeUnits: 4}, cpu),
			device(DeviceInfo{Name: "far cpu"}, Traits{Kind: CPU, Remote: true, Server: "127.0.0.1:21000"})),
		platform(device(DeviceInfo{Name: "second cpu", MaxComputeUnits: 8}, cpu),
			device(DeviceInfo{Name: "built-in"}, Traits{Kind: GPU, UnifiedMemory: true})),
		platform(device(DeviceInfo{Name: "card a", UUID: UUID{1}}, card),
			device(DeviceInfo{Name: "card b", PCIBusInfo: PCIAddress{Bus: 2}}, card), device(DeviceInfo{Name: "card c"}, card)),
		platform(device(DeviceInfo{Name: "a again", UUID: UUID{1}}, card),
			device(DeviceInfo{Name: "b again", PCIBusInfo: PCIAddress{Bus: 2}}, card), device(DeviceInfo{Name: "card d"}, card)),
	}
	const far = "far cpu at 127.0.0.1:21000"
	for _, test := range []struct {
		platforms      int
		selector, want string
	}{
		{5, "", "[card a card b card c card d]"},
		{3, "", "[built-in]"},
		{2, "", "[first cpu " + far + "]"},
		{5, "GPU", "[built-in card a card b card c card d]"},
		{5, "cpu", "[" + far + " second cpu]"},
		{5, "again", "[a again b again]"},
		{5, "remote", "[" + far + "]"},
		{5, "127.0.0.1", "[" + far + "]"},
		{5, "127.0.0.1:21000", "[" + far + "]"},
		{5, "1:0", "[first cpu]"},
		{5, "simul", "[simulator]"},
		{5, "1:2", "[]"},
		{1, "", "[]"},
	} {
		got, err := selectDevices(platforms[:test.platforms], test.selector)
		if fmt.Sprint(got) != test.want || (err != nil) != (test.want == "[]") {
			t.Errorf("%q among %d platforms selects %v, want %s: %v", test.selector, test.platforms, got, test.want, err)
		}
	}
}
