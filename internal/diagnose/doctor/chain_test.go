package doctor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/driver"
)

var debian = system{os: "linux", families: []string{"debian"}}

// wantCause checks the first broken link. With no name, it wants none.
func wantCause(t *testing.T, r *Report, name, detail, fix string) {
	t.Helper()
	var cause Link
	if i := slices.IndexFunc(r.Links, func(l Link) bool { return l.State == Broken }); i >= 0 {
		cause = r.Links[i]
	}
	if cause.Name != name || !strings.Contains(cause.Detail, detail) || !strings.Contains(cause.Fix, fix) || name != "" && cause.Fix == "" {
		t.Errorf("want %q, with %q and the fix %q; got %q\nof %q", name, detail, fix, cause, r.Links)
	}
}

func wantLink(t *testing.T, r *Report, state State, detail string) {
	t.Helper()
	if !slices.ContainsFunc(r.Links, func(l Link) bool { return l.State == state && strings.Contains(l.Detail, detail) }) {
		t.Errorf("no link is %s with %q: %q", state, detail, r.Links)
	}
}

// A trait is one thing about an imagined machine.
type trait func(*facts)

func machine(traits ...trait) *Report {
	f := &facts{system: debian, variables: map[string]string{}, survey: survey{Loader: "libOpenCL", Listed: true, Selector: "host", Chosen: "host"}}
	for _, apply := range traits {
		apply(f)
	}
	return f.report()
}

func linux(families ...string) trait { return func(f *facts) { f.families = families } }
func runs(os string) trait           { return func(f *facts) { f.os, f.families = os, nil } }
func inside(container string) trait  { return func(f *facts) { f.container = container } }
func set(name, value string) trait   { return func(f *facts) { f.variables[name] = value } }
func module(version string) trait    { return func(f *facts) { f.nvidiaModule = version } }

func card(vendor uint16, kernelDriver string, nodes ...node) trait {
	return func(f *facts) {
		f.gpus = append(f.gpus, gpu{vendor: vendor, name: vendorNames[vendor], driver: kernelDriver, nodes: nodes})
	}
}

func registered(library string, o outcome) trait {
	return func(f *facts) {
		f.drivers = append(f.drivers, candidate{driver.Registration{Source: "x.icd", Library: library}, probe{Path: library, Outcome: o}})
	}
}

// working adds a driver with a device, which is the chosen one.
func working(library string, vendor uint16, kind cl.DeviceType) trait {
	return func(f *facts) {
		registered(library, loaded)(f)
		f.drivers[len(f.drivers)-1].Platforms = []platform{{Devices: 1}}
		f.survey.Selector, f.survey.Chosen = fmt.Sprint(len(f.survey.Devices), ":0"), library
		f.survey.Devices = append(f.survey.Devices, device{Selector: f.survey.Selector, Vendor: vendor, Kind: kind})
	}
}

var (
	pocl       = working("libpocl.so.2", 0, cl.CPU)
	geforce    = card(nvidia, "nvidia")
	nvidiaIdle = registered("libnvidia-opencl.so.580.95.05", loaded)
	nvidiaBusy = working("libnvidia-opencl.so.1", nvidia, cl.GPU)
	amdIdle    = registered("libamdocl64.so", loaded)
)

func TestCauseAndFixFitTheSystem(t *testing.T) {
	render := node{path: "/dev/kfd", access: denied, group: "render", gid: 993, groupMay: true}
	joined := render
	joined.enrolled = true
	for name, c := range map[string]struct {
		traits            []trait
		link, detail, fix string
	}{
		"bare Debian":       {nil, "registration", "no .icd file", "sudo apt install pocl-opencl-icd"},
		"bare Rocky":        {[]trait{linux("rocky", "rhel", "fedora")}, "registration", "no .icd file", "sudo dnf install pocl"},
		"bare other":        {[]trait{linux("nixos")}, "registration", "no .icd file", "Install PoCL"},
		"bare container":    {[]trait{inside("Docker")}, "registration", "no .icd file", "image:\n  apt install pocl"},
		"screen adapter":    {[]trait{card(0x1a03, "ast"), pocl}, "", "", ""},
		"Intel on Arch":     {[]trait{linux("manjaro", "arch"), card(intel, "i915"), pocl}, "driver", "for the Intel GPU", "pacman -S intel-compute-runtime"},
		"NVIDIA on Ubuntu":  {[]trait{linux("ubuntu", "debian"), geforce, module("580.95.05")}, "driver", "for the NVIDIA GPU", "libnvidia-compute-580"},
		"nouveau":           {[]trait{linux("ubuntu", "debian"), card(nvidia, "nouveau"), nvidiaIdle}, "GPU", "nouveau", "ubuntu-drivers install"},
		"no kernel driver":  {[]trait{card(amd, ""), inside("Docker")}, "GPU", "no kernel driver", "on the host"},
		"passed through":    {[]trait{card(amd, "vfio-pci")}, "GPU", "virtual machines", "vfio-pci"},
		"not rebooted":      {[]trait{geforce, module("575.64"), nvidiaIdle, pocl}, "driver", "version 580.95.05, and the kernel's module is 575.64", "Reboot"},
		"hidden by CUDA":    {[]trait{geforce, nvidiaIdle, set("CUDA_VISIBLE_DEVICES", "")}, "driver", `CUDA_VISIBLE_DEVICES is ""`, "unset CUDA_VISIBLE_DEVICES"},
		"group":             {[]trait{card(amd, "amdgpu", render), amdIdle, pocl}, "device node", "/dev/kfd belongs to the group render", "usermod -aG render"},
		"old login":         {[]trait{card(amd, "amdgpu", joined), amdIdle}, "device node", "group render", "Log out"},
		"group in Docker":   {[]trait{card(amd, "amdgpu", render), amdIdle, inside("Docker")}, "device node", "group render", "--group-add 993"},
		"Slurm":             {[]trait{card(nvidia, "nvidia", node{path: "/dev/nvidia0", access: forbidden})}, "device node", "control group", "--gpus=1"},
		"no node in Docker": {[]trait{card(nvidia, "nvidia", node{access: missing}), inside("Docker")}, "device node", "not passed", "--gpus all"},
		"no node in a pod":  {[]trait{card(amd, "amdgpu", node{access: missing}), inside("Kubernetes")}, "device node", "not passed", "amd.com/gpu: 1"},
		"image without GPU": {[]trait{registered("libnvidia-opencl.so.1", absent), inside("Docker")}, "driver", "does not exist", "NVIDIA_DRIVER_CAPABILITIES=compute"},
		"off the path":      {[]trait{geforce, func(f *facts) { f.nvidiaFolder = "/opt/n" }}, "driver", "NVIDIA GPU", "LD_LIBRARY_PATH=/opt/n"},
		"Rusticl":           {[]trait{card(amd, "amdgpu"), registered("libRusticlOpenCL.so.1", loaded)}, "driver", "no devices", "RUSTICL_ENABLE=radeonsi"},
		"wrong vendor":      {[]trait{geforce, amdIdle}, "driver", "for the NVIDIA GPU", "nvidia-opencl-icd"},
		"stale beside GPU":  {[]trait{geforce, registered("libamdocl64.so", absent), nvidiaBusy}, "", "", ""},
		"idle weak GPU":     {[]trait{card(intel, "i915"), geforce, nvidiaBusy}, "", "", ""},
		"idle strong GPU":   {[]trait{card(intel, "i915"), geforce, working("libigdrcl.so", intel, cl.GPU)}, "driver", "for the NVIDIA GPU", "nvidia"},
		"remote server":     {[]trait{registered("libpocl.so.2", died), set("POCL_DEVICES", "remote")}, "driver", "from the servers", "pocld"},
		"no loader":         {[]trait{pocl, func(f *facts) { f.survey.Loader = "" }}, "", "", ""},
		"variable hides GPU": {[]trait{geforce, pocl, set("OCL_ICD_VENDORS", "/v"), func(f *facts) { f.overrides = []string{"OCL_ICD_VENDORS"} }},
			"variables", "/v, which has no NVIDIA driver", "unset OCL_ICD_VENDORS"},
		"no compiler": {[]trait{pocl, func(f *facts) { f.survey.Failure = "ld not found" }}, "trial", "ld not found", "compiler"},
		"only together": {[]trait{pocl, func(f *facts) { f.survey = survey{Loader: "l", Death: "crashed"} }},
			"devices", "together crashed", "one registered driver at a time"},
		"bare Windows":     {[]trait{runs("windows")}, "registration", "registry names no driver", "Intel's CPU Runtime"},
		"basic display":    {[]trait{runs("windows"), card(amd, "BasicDisplay")}, "GPU", "basic display driver", "from AMD"},
		"disabled adapter": {[]trait{runs("windows"), geforce, func(f *facts) { f.gpus[0].problem = 22 }}, "GPU", "disabled", "Device Manager"},
		"switched off": {[]trait{runs("windows"), func(f *facts) {
			f.drivers = []candidate{{Registration: driver.Registration{Source: `HKLM\K`, Library: `C:\it's.dll`, Err: driver.ErrDisabled}}}
		}}, "registration", "switched off", `reg add HKLM\K /v 'C:\it''s.dll' /t REG_DWORD /d 0`},
		"Mac":         {[]trait{runs("darwin"), card(apple, "AGX"), working("M2", 0x7f00, cl.GPU)}, "", "", ""},
		"virtual Mac": {[]trait{runs("darwin"), card(apple, "AGX"), func(f *facts) { f.virtual = true }}, "driver", "does not offer the GPU", "virtual machine"},
		"noopencl":    {[]trait{func(f *facts) { f.survey.Unbuilt = true }}, "build", "without OpenCL", "-tags noopencl"},
	} {
		t.Run(name, func(t *testing.T) { wantCause(t, machine(c.traits...), c.link, c.detail, c.fix) })
	}
}

func TestChoiceIsExplained(t *testing.T) {
	for want, r := range map[string]*Report{
		"plain Go":                  machine(),
		"no driver offers a GPU":    machine(pocl),
		"the only GPU":              machine(pocl, nvidiaBusy),
		"the strongest GPU":         machine(working("libigdrcl.so", intel, cl.GPU), nvidiaBusy),
		`CLOVE_DEVICE is "pthread"`: machine(pocl, set("CLOVE_DEVICE", "pthread")),
	} {
		if !strings.Contains(r.Reason, want) {
			t.Errorf("got %q, want %q", r.Reason, want)
		}
	}
}

func TestReportHidesTheHomeFolderAndKeepsTextAsText(t *testing.T) {
	r := machine(set("LD_LIBRARY_PATH", "/home/u/lib:/home/u:/home/u2:/x/home/u"), func(f *facts) {
		f.home = "/home/u"
		f.drivers = []candidate{{driver.Registration{Source: "/home/u/a'$(b).icd", Library: "\x1b[2J.so"}, probe{Outcome: absent}}}
	})
	wantCause(t, r, "driver", "~/a'$(b).icd names ?[2J.so", `mv ~/'a'\''$(b).icd' `)
	if want := []string{"LD_LIBRARY_PATH=~/lib:~:/home/u2:/x/home/u"}; !slices.Equal(r.Variables, want) {
		t.Errorf("got %q, want %q", r.Variables, want)
	}
}

func TestChosenDevicesShortcomingsAreWarnings(t *testing.T) {
	r := machine(working("libRusticlOpenCL.so.1", 0, cl.CPU), func(f *facts) {
		f.survey.Devices[0].LacksFloat64, f.survey.Devices[0].Faults = true, cl.Faults(driver.StructCopy|driver.Gamma)
		f.survey.Fallbacks = []string{"the driver gets scans wrong"}
	})
	wantCause(t, r, "", "", "")
	wantLink(t, r, Warning, "gets scans wrong, so Clove runs such steps on the host engine")
	wantLink(t, r, Warning, "known faults: struct-copy, gamma")
	wantLink(t, r, Warning, "has no float64, so steps that compute in float64 or complex128 run on the host engine")
	for _, l := range machine(pocl).Links {
		if l.Name == "faults" || l.Name == "float64" {
			t.Errorf("a sound device has %q", l)
		}
	}
}
