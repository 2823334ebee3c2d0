package doctor

import (
	"strings"

	"golang.org/x/sys/unix"
)

// readSystem leaves empty whatever this version of macOS does not tell.
func readSystem() system {
	version, _ := unix.Sysctl("kern.osproductversion")
	processor, _ := unix.Sysctl("machdep.cpu.brand_string")
	guest, _ := unix.SysctlUint32("kern.hv_vmm_present")
	s := system{os: "darwin", name: "macOS " + version + " on " + processor, virtual: guest != 0}
	if translated, _ := unix.SysctlUint32("sysctl.proc_translated"); translated != 0 {
		s.name += " through Rosetta"
	}
	if strings.Contains(processor, "Apple") {
		s.gpus = []gpu{{vendor: apple, name: processor, inferred: true}}
	}
	return s
}
