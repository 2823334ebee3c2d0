package doctor

import (
	"regexp"
	"slices"
	"strings"

	"github.com/clove/clove/internal/driver"
)

// Things to install. A vendor's identifier stands for its OpenCL driver.
const (
	loaderPackage uint16 = iota + 1
	cpuPackage
	mesaPackage
	nvidiaKernelPackage
)

var packageTitles = map[uint16]string{
	loaderPackage: "the loader", cpuPackage: "PoCL, a driver for the CPU", mesaPackage: "Mesa's OpenCL",
	nvidiaKernelPackage: "NVIDIA's driver", nvidia: "NVIDIA's OpenCL library, in the version of its kernel driver",
	amd: "AMD's ROCm OpenCL runtime", intel: "Intel's compute runtime",
}

// A distribution is a family of Linux systems. One that lacks a package takes it from the
// next family that the system names, as Ubuntu does from Debian.
type distribution struct {
	install, search string
	packages        map[uint16]string
}

var distributions = map[string]distribution{
	"ubuntu": {"sudo apt install", "", map[uint16]string{
		nvidiaKernelPackage: "ubuntu-drivers-common && sudo ubuntu-drivers install", nvidia: "libnvidia-compute-{branch}",
	}},
	"debian": {"sudo apt install", "apt-file search", map[uint16]string{
		loaderPackage: "ocl-icd-libopencl1", cpuPackage: "pocl-opencl-icd", mesaPackage: "mesa-opencl-icd", intel: "intel-opencl-icd",
		nvidiaKernelPackage: "nvidia-driver nvidia-opencl-icd  # from non-free", nvidia: "nvidia-opencl-icd  # from non-free",
		amd: "rocm-opencl-icd  # on older releases, rocm-opencl-runtime from AMD's repository",
	}},
	"fedora": {"sudo dnf install", "dnf provides", map[uint16]string{
		loaderPackage: "ocl-icd", cpuPackage: "pocl", mesaPackage: "mesa-libOpenCL", intel: "intel-compute-runtime", amd: "rocm-opencl",
		nvidiaKernelPackage: "akmod-nvidia xorg-x11-drv-nvidia-cuda  # from RPM Fusion", nvidia: "xorg-x11-drv-nvidia-cuda  # from RPM Fusion",
	}},
	"arch": {"sudo pacman -S", "pacman -F", map[uint16]string{
		loaderPackage: "ocl-icd", cpuPackage: "pocl", mesaPackage: "opencl-mesa", intel: "intel-compute-runtime", amd: "rocm-opencl-runtime",
		nvidiaKernelPackage: "nvidia-open opencl-nvidia", nvidia: "opencl-nvidia",
	}},
	"suse": {"sudo zypper install", "zypper search --provides", map[uint16]string{
		loaderPackage: "libOpenCL1", cpuPackage: "pocl", mesaPackage: "Mesa-libRusticlOpenCL", intel: "intel-opencl",
		nvidia: "nvidia-compute-G06  # from NVIDIA's repository",
	}},
	"gentoo": {"sudo emerge", "", map[uint16]string{
		loaderPackage: "dev-libs/opencl-icd-loader", cpuPackage: "dev-libs/pocl", intel: "dev-libs/intel-compute-runtime",
		amd: "dev-libs/rocm-opencl-runtime", nvidiaKernelPackage: "x11-drivers/nvidia-drivers", nvidia: "x11-drivers/nvidia-drivers",
	}},
}

// install says how to get something on this system.
func (s system) install(what uint16) string {
	switch {
	case s.os == "darwin":
		return "macOS has only its own OpenCL, to which no driver can be added."
	case s.os == "windows" && what == cpuPackage:
		return "Install the graphics driver from the GPU's maker or, for the CPU, Intel's CPU Runtime for OpenCL Applications."
	case s.os == "windows" && what == loaderPackage:
		return "Install the graphics driver from the GPU's maker, which brings OpenCL.dll."
	case s.os == "windows":
		return "Install the current graphics driver from " + vendorNames[what] + " itself, which includes OpenCL."
	case what == nvidia && s.nvidiaFolder != "":
		return "NVIDIA's libraries are off the search path:\n  export LD_LIBRARY_PATH=" + s.nvidiaFolder + `${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}`
	case what == nvidia && s.container != "":
		return "NVIDIA's library must come from the host, with NVIDIA_DRIVER_CAPABILITIES=compute,utility.\n" + s.passGPU(nvidia)
	}
	for _, family := range s.families {
		d := distributions[family]
		name := d.packages[what]
		if name == "" {
			continue
		}
		branch, _, _ := strings.Cut(s.nvidiaModule, ".")
		if branch == "" && strings.Contains(name, "{branch}") {
			return s.install(nvidiaKernelPackage)
		}
		command := d.install + " " + strings.Replace(name, "{branch}", branch, 1)
		if s.container != "" {
			return "Install " + packageTitles[what] + ", in the image:\n  " + strings.TrimPrefix(command, "sudo ")
		}
		return "Install " + packageTitles[what] + ":\n  " + command
	}
	return "Install " + packageTitles[what] + "."
}

// provide says how to get a library that a driver depends on.
func (s system) provide(library string) string {
	if s.os == "windows" {
		return "Reinstall that driver, and the Visual C++ runtime."
	}
	fix := "Install the package that has it, or add its folder to LD_LIBRARY_PATH."
	for _, family := range s.families {
		if search := distributions[family].search; search != "" {
			return fix + " To find the package:\n  " + search + " " + s.quote(library)
		}
	}
	return fix
}

// passGPU says how to give the container a vendor's GPU. Outside a container it is empty.
func (s system) passGPU(vendor uint16) string {
	var how string
	switch {
	case s.container == "":
		return ""
	case vendor == 0:
		return "If the host has a GPU, start the container with it."
	case s.container == "Kubernetes":
		resource := map[uint16]string{nvidia: "nvidia.com/gpu", amd: "amd.com/gpu", intel: "gpu.intel.com/i915"}[vendor]
		return "Ask for the GPU in the pod's resources.limits, with " + resource + ": 1."
	case s.container == "Flatpak":
		how = "--device=dri"
	case s.container == "Apptainer" && vendor != intel:
		how = map[uint16]string{nvidia: "--nv", amd: "--rocm"}[vendor]
	case s.wsl && vendor != nvidia:
		how = "--device /dev/dxg -v /usr/lib/wsl:/usr/lib/wsl"
	case !slices.Contains([]string{"Docker", "Podman"}, s.container):
		return "Give the container the GPU's device nodes, in its configuration on the host."
	case vendor == nvidia && s.container == "Podman":
		how = "--device nvidia.com/gpu=all (the host needs the NVIDIA Container Toolkit)"
	case vendor == nvidia:
		how = "--gpus all (the host needs the NVIDIA Container Toolkit)"
	case vendor == amd:
		how = "--device /dev/kfd --device /dev/dri"
	default:
		how = "--device /dev/dri"
	}
	return "Start the container with " + how + "."
}

// unregister says how to make loaders forget a driver.
func (s system) unregister(r driver.Registration) string {
	const lead = "If it is not wanted, take out the entry:\n"
	switch {
	case strings.HasSuffix(r.Source, ".icd"):
		return lead + "  sudo mv " + s.quote(r.Source) + " " + s.quote(r.Source+".off")
	case strings.HasPrefix(r.Source, `HKLM\`):
		return lead + "  reg delete " + r.Source + " /v " + s.quote(r.Library)
	case strings.HasPrefix(r.Source, "OCL_"):
		return "Correct " + r.Source + ", or remove it:\n" + s.unset(r.Source)
	}
	return ""
}

func (s system) unset(names ...string) string {
	if s.os == "windows" {
		return "  Remove-Item Env:" + strings.Join(names, ", Env:")
	}
	return "  unset " + strings.Join(names, " ")
}

var plainWord = regexp.MustCompile(`^[\w./+-]+$`)

// quote makes text one word for sh, or on Windows for PowerShell.
func (s system) quote(text string) string {
	if s.os == "windows" {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	// The report shows the home folder as ~, which a shell expands only outside quotes.
	if rest, ok := strings.CutPrefix(text, s.home+"/"); ok && len(s.home) > 1 {
		return "~/" + s.quote(rest)
	}
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
