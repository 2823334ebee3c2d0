package cl

import (
	"errors"
	"maps"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/clove/clove/internal/driver"
)

func fakePlatform(name string, device map[uintptr]any) *Platform {
	f := newFakeDriver()
	f.platform[0x0902] = name
	maps.Copy(f.device, device)
	return f.open()
}

func TestTraitsOfVendorsDevices(t *testing.T) {
	const extensions, localType, localSize, version = 0x1030, 0x1022, 0x1023, 0x102D
	for platform, test := range map[string]struct {
		answers map[uintptr]any
		want    Traits
	}{
		"NVIDIA CUDA": {
			map[uintptr]any{extensions: "cl_khr_fp64 cl_nv_device_attribute_query", 0x4003: uint32(32), localType: 1, localSize: 49152, version: "580.65.06"},
			Traits{Kind: GPU, Family: NVIDIA, DriverVersion: Version{580, 65, 6}, Float64: true, SIMDWidth: 32, LocalMemory: 48128, LocalMemoryBanks: 32,
				Faults: FaultLargeFill | Faults(driver.ZeroOfTanPi|driver.MadSat|driver.QueueRace|driver.ArgumentInfo|driver.PaddedConstant|driver.ShortArithmetic|driver.SplitLoop|driver.ImagePlane)},
		},
		"AMD Accelerated Parallel Processing by Advanced Micro Devices": {
			map[uintptr]any{extensions: "cl_amd_device_attribute_query cl_khr_fp16", 0x4043: uint32(64), 0x4048: uint32(16), localType: 1, version: "3635.0 (HSA1.1,LC)"},
			Traits{Kind: GPU, Family: AMD, Watchdog: true, MaxGlobalSize: 1<<32 - 1, DriverVersion: Version{Major: 3635}, Float16: true, SIMDWidth: 64, LocalMemory: 4096, LocalMemoryBanks: 16},
		},
		"Intel(R) OpenCL Graphics": {
			map[uintptr]any{extensions: "cl_intel_required_subgroup_size", 0x4108: [3]uint64{8, 16, 32}, 0x1035: uint32(1), 0x101B: 1 << 7},
			Traits{Kind: GPU, Family: Intel, Watchdog: true, DriverVersion: Version{Major: 1}, UnifiedMemory: true, CorrectlyRoundedDivideSqrt: true, SIMDWidth: 16, LocalMemory: 4096, Faults: Faults(driver.MadSat)},
		},
		"Apple": {nil, Traits{Kind: GPU, Family: Apple, Watchdog: true, DriverVersion: Version{Major: 1}, SIMDWidth: 32, LocalMemory: 4096, Faults: FaultStarvedGroups | Faults(driver.LostFill)}},
	} {
		if diff := cmp.Diff(test.want, fakePlatform(platform, test.answers).devices[0].Traits()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", platform, diff)
		}
	}
	info := fakePlatform("Intel", map[uintptr]any{extensions: "cl_intel_device_attribute_query", 0x4252: uint32(2)}).devices[0].Info()
	if info.Intel == nil || info.Intel.NumSlices != 2 || info.AMD != nil || info.NVIDIA != nil {
		t.Errorf("got the extras %+v, %+v, %+v", info.Intel, info.AMD, info.NVIDIA)
	}
}

func TestWatchdogIsAssumedOfGPUsThatMayDriveADisplay(t *testing.T) {
	const kind, name, extensions, timeout = 0x1000, 0x102B, 0x1030, 0x4005
	for _, test := range []struct {
		platform string
		answers  map[uintptr]any
		want     bool
	}{
		{"NVIDIA CUDA", map[uintptr]any{extensions: "cl_nv_device_attribute_query", timeout: uint32(0)}, false},
		{"NVIDIA CUDA", map[uintptr]any{extensions: "cl_nv_device_attribute_query", timeout: uint32(1)}, true},
		{"Advanced Micro Devices", map[uintptr]any{name: "gfx90a:sramecc+:xnack-"}, false},
		{"Advanced Micro Devices", map[uintptr]any{name: "gfx1100"}, true},
		{"OpenCLOn12", map[uintptr]any{name: "Microsoft Basic Render Driver"}, false},
		{"Intel", map[uintptr]any{kind: int(CPU)}, false},
	} {
		if got := fakePlatform(test.platform, test.answers).devices[0].Traits().Watchdog; got != test.want {
			t.Errorf("%s with %v: Watchdog is %v", test.platform, test.answers, got)
		}
	}
}

func TestSelectorsPickTheStrongestMatch(t *testing.T) {
	const kind, name, units, unified = 0x1000, 0x102B, 0x1002, 0x1035
	platforms := []*Platform{
		fakePlatform("Oclgrind", map[uintptr]any{name: "Oclgrind Simulator", kind: int(CPU | GPU), units: 999}),
		fakePlatform("Portable Computing Language", map[uintptr]any{name: "Xeon", kind: int(CPU), units: 200}),
		fakePlatform("Intel", map[uintptr]any{name: "Iris", units: 96, unified: 1}),
		fakePlatform("NVIDIA CUDA", map[uintptr]any{name: "Small card", units: 10}),
		fakePlatform("NVIDIA CUDA", map[uintptr]any{name: "Large card", units: 40}),
	}
	for selector, want := range map[string]string{
		"": "Large card", "GPU": "Large card", "cpu": "Xeon", "3:0": "Small card", " sMaLL ": "Small card",
		"pocl": "Xeon", "intel": "Iris", "oclgrind": "Oclgrind Simulator",
	} {
		if d, err := selectDevice(platforms, selector); err != nil || d.String() != want {
			t.Errorf("%q selects %v, want %s: %v", selector, d, want, err)
		}
	}
	if d, err := selectDevice(platforms[:2], "gpu"); err == nil {
		t.Errorf("gpu selects %v", d)
	}
	if d, err := selectDevice(platforms[:1], ""); !errors.Is(err, ErrNoDriver) {
		t.Errorf("with only a simulator the default is %v: %v", d, err)
	}
}
