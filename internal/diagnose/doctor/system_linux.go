package doctor

import (
	"cmp"
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func readSystem() system { return tree("/").system() }

// A tree is the root of a Linux system's files.
type tree string

func (t tree) path(name string) string { return filepath.Join(string(t), name) }

// text is empty for a file that cannot be read.
func (t tree) text(name string) string {
	data, _ := os.ReadFile(t.path(name))
	return strings.TrimSpace(string(data))
}

func (t tree) has(name string) bool {
	_, err := os.Stat(t.path(name))
	return err == nil
}

func (t tree) list(folder, pattern string) []string {
	entries, _ := os.ReadDir(t.path(folder))
	var names []string
	for _, entry := range entries {
		if ok, _ := filepath.Match(pattern, entry.Name()); ok {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (t tree) number(name string) uint64 {
	n, _ := strconv.ParseUint(t.text(name), 0, 32)
	return n
}

var moduleVersion = regexp.MustCompile(`\b\d{3,}\.\d+(\.\d+)?\b`)

func (t tree) system() system {
	release := map[string]string{}
	for line := range strings.Lines(cmp.Or(t.text("/etc/os-release"), t.text("/usr/lib/os-release"))) {
		name, value, _ := strings.Cut(line, "=")
		release[name] = strings.Trim(value, "\"' \r\n")
	}
	s := system{
		os: "linux", name: release["PRETTY_NAME"], families: strings.Fields(release["ID"] + " " + release["ID_LIKE"]),
		kernel: t.text("/proc/sys/kernel/osrelease"), container: t.container(),
		virtual:      strings.Contains(t.text("/proc/cpuinfo"), " hypervisor"),
		nvidiaModule: moduleVersion.FindString(t.text("/proc/driver/nvidia/version")),
	}
	for _, folder := range []string{"/usr/local/nvidia/lib64", "/usr/local/nvidia/lib", "/run/opengl-driver/lib"} {
		if t.has(folder + "/libnvidia-opencl.so.1") {
			s.nvidiaFolder = folder
			break
		}
	}
	if s.wsl = strings.Contains(strings.ToLower(s.kernel), "microsoft"); s.wsl {
		s.gpus = t.wslGPUs()
		return s
	}
	s.gpus = t.busGPUs()
	// A sandbox may hide the bus.
	if t.has("/dev/nvidiactl") && !slices.ContainsFunc(s.gpus, func(g gpu) bool { return g.vendor == nvidia }) {
		s.gpus = append(s.gpus, gpu{vendor: nvidia, name: "NVIDIA, by its device nodes", inferred: true, nodes: t.nvidiaNodes()})
	}
	return s
}

func (t tree) container() string {
	switch {
	case os.Getenv("KUBERNETES_SERVICE_HOST") != "", strings.Contains(t.text("/proc/1/cgroup"), "kubepods"):
		return "Kubernetes"
	case t.has("/run/.containerenv"):
		return "Podman"
	case t.has("/.dockerenv"):
		return "Docker"
	case t.has("/.singularity.d"):
		return "Apptainer"
	case t.has("/.flatpak-info"):
		return "Flatpak"
	}
	if kind := t.text("/run/systemd/container"); kind != "wsl" {
		return kind
	}
	return ""
}

func (t tree) busGPUs() []gpu {
	const bus, displayClass, acceleratorClass = "/sys/bus/pci/devices/", 0x03, 0x12
	var gpus []gpu
	for _, slot := range t.list(bus, "*") {
		folder := bus + slot
		vendor, class := uint16(t.number(folder+"/vendor")), t.number(folder+"/class")>>16
		if class != displayClass && (class != acceleratorClass || vendor != amd) {
			continue
		}
		g := gpu{vendor: vendor, name: pciName(vendor, uint16(t.number(folder+"/device"))) + " at " + slot}
		if target, err := os.Readlink(t.path(folder + "/driver")); err == nil {
			g.driver = filepath.Base(target)
		}
		if g.driver == "nvidia" {
			g.nodes = t.nvidiaNodes()
		}
		if g.driver == "amdgpu" {
			g.nodes = []node{t.node("/dev/kfd")}
		}
		if vendor == amd || vendor == intel {
			for _, name := range t.list(folder+"/drm", "renderD*") {
				g.nodes = append(g.nodes, t.node("/dev/dri/"+name))
			}
		}
		gpus = append(gpus, g)
	}
	return gpus
}

// nvidiaNodes asks for one card only: a container is often given one of several.
func (t tree) nvidiaNodes() []node {
	card := t.node("/dev/nvidia0")
	for _, name := range t.list("/dev", "nvidia[0-9]*") {
		if card.access != usable {
			card = t.node("/dev/" + name)
		}
	}
	return []node{t.node("/dev/nvidiactl"), card, t.node("/dev/nvidia-uvm")}
}

// wslGPUs goes by the drivers that Windows shares, since the bus has only a virtual adapter.
func (t tree) wslGPUs() []gpu {
	var gpus []gpu
	add := func(vendor uint16, there bool) {
		if there {
			gpus = append(gpus, gpu{vendor: vendor, name: vendorNames[vendor] + ", shared by Windows", inferred: true, nodes: []node{t.node("/dev/dxg")}})
		}
	}
	add(nvidia, t.has("/usr/lib/wsl/lib/libcuda.so.1"))
	add(intel, len(t.list("/usr/lib/wsl/drivers", "iigd_dch*")) > 0)
	return gpus
}

func (t tree) node(path string) node {
	n := node{path: path}
	var info unix.Stat_t
	if err := unix.Stat(t.path(path), &info); err != nil {
		n.access = missing
		return n
	}
	// Unlike opening the file, this does not wake the GPU.
	if err := unix.Access(t.path(path), unix.R_OK|unix.W_OK); errors.Is(err, syscall.EPERM) {
		n.access = forbidden
	} else if err != nil {
		n.access = denied
	}
	id := strconv.Itoa(int(info.Gid))
	n.gid, n.group, n.groupMay = int(info.Gid), id, info.Mode&0o060 == 0o060
	if group, err := user.LookupGroupId(id); err == nil {
		n.group = group.Name
	}
	if me, err := user.Current(); err == nil {
		groups, _ := me.GroupIds() // unknown is taken as not enrolled
		n.enrolled = slices.Contains(groups, id)
	}
	return n
}
