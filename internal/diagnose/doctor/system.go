package doctor

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/clove/clove/internal/driver"
)

const (
	nvidia = driver.VendorNVIDIA
	amd    = driver.VendorAMD
	intel  = driver.VendorIntel
	apple  = 0x106b
)

// vendorNames has the vendors whose GPUs compute. Other adapters only drive a screen.
var vendorNames = map[uint16]string{nvidia: "NVIDIA", amd: "AMD", intel: "Intel", apple: "Apple"}

// A system is what the operating system says of itself and the hardware.
type system struct {
	os string // as runtime.GOOS
	// name is for people, and families are the ID and ID_LIKE of a Linux distribution.
	name, kernel string
	families     []string
	// container is "Docker", "Podman", "Kubernetes" or another kind, or empty.
	container    string
	wsl, virtual bool
	home         string
	gpus         []gpu
	// nvidiaModule is the version of the kernel's half of NVIDIA's driver, and nvidiaFolder
	// a folder off the usual search path that has the other half.
	nvidiaModule, nvidiaFolder string
}

type gpu struct {
	vendor uint16
	name   string
	// driver is the kernel's. It is unknown for a GPU that is not seen on the bus.
	driver   string
	inferred bool
	// problem is the code in Windows' Device Manager.
	problem uint32
	nodes   []node
}

// A node is a file under /dev that a driver has to read and write.
type node struct {
	path   string
	access access
	// group owns it, and may use it if groupMay. The user is enrolled in it by the system's
	// records, which a process takes up only at login.
	group              string
	gid                int
	groupMay, enrolled bool
}

type access int

const (
	usable access = iota
	missing
	denied    // by the file's mode
	forbidden // by the rules of a control group
)

func (s system) String() string {
	parts := []string{cmp.Or(s.name, s.os)}
	if s.kernel != "" {
		parts = append(parts, "kernel "+s.kernel)
	}
	if s.wsl {
		parts = append(parts, "under WSL")
	}
	if s.virtual {
		parts = append(parts, "in a virtual machine")
	}
	if s.container != "" {
		parts = append(parts, "in a container ("+s.container+")")
	}
	return strings.Join(parts, ", ")
}

func pciName(vendor, model uint16) string {
	return fmt.Sprintf("%s %04x:%04x", cmp.Or(vendorNames[vendor], "display adapter"), vendor, model)
}
