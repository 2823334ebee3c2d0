//go:build !noopencl && (amd64 || arm64)

package opencl

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

var loaderNames = []string{"libOpenCL.so.1", "libOpenCL.so"}

// vendorLibraries names the drivers to open directly: the registered ones if
// there is no loader, and NVIDIA's, which containers mount without registering.
func vendorLibraries(noLoader bool) []string {
	var libraries []string
	chosen := os.Getenv("OCL_ICD_VENDORS")
	if noLoader {
		libraries = filepath.SplitList(os.Getenv("OCL_ICD_FILENAMES"))
		folder := cmp.Or(chosen, "/etc/OpenCL/vendors")
		entries, _ := os.ReadDir(folder) // no folder, no drivers
		for _, entry := range entries {
			text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err == nil && filepath.Ext(entry.Name()) == ".icd" {
				libraries = append(libraries, strings.TrimSpace(string(text)))
			}
		}
	}
	if chosen == "" {
		libraries = append(libraries, "libnvidia-opencl.so.1")
	}
	return libraries
}
