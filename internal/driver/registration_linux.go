package driver

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
)

var loaderVariables = []string{"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH", "OCL_ICD_FILENAMES"}

// SystemRegister is where the system's drivers are registered.
var SystemRegister = "/etc/OpenCL/vendors"

// KnownDrivers are often there with no .icd file: a container gets a GPU's libraries from
// its host, but nothing under /etc.
var KnownDrivers = []Known{
	{VendorNVIDIA, "NVIDIA", []string{"libnvidia-opencl.so.1"}},
	{VendorAMD, "AMD", []string{"libamdocl64.so", "/opt/rocm/lib/libamdocl64.so", "/opt/rocm/opencl/lib/libamdocl64.so"}},
	{VendorIntel, "Graphics", []string{
		"/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so", "/usr/lib64/intel-opencl/libigdrcl.so",
		"/usr/lib/intel-opencl/libigdrcl.so", "/usr/local/lib/intel-opencl/libigdrcl.so",
	}},
	{0, "rusticl", []string{"libRusticlOpenCL.so.1"}},
	{0, "Portable Computing Language", []string{"libpocl.so.2"}},
}

// registered reads the variables as the loader ocl-icd does: OCL_ICD_VENDORS is a folder,
// one .icd file or a library, and OPENCL_VENDOR_PATH replaces the system's folder.
func registered(getenv func(string) string) []Registration {
	folder := cmp.Or(getenv("OPENCL_VENDOR_PATH"), SystemRegister)
	chosen := cmp.Or(getenv("OCL_ICD_VENDORS"), folder)
	info, err := os.Stat(chosen)
	switch {
	case chosen == folder || err == nil && info.IsDir():
		return readFolder(chosen)
	case !strings.HasSuffix(chosen, ".icd"):
		return []Registration{namedBy("OCL_ICD_VENDORS", chosen)}
	case isBare(chosen):
		if r := readICD(filepath.Join(folder, chosen)); r.Err == nil {
			return []Registration{r}
		}
	}
	return []Registration{readICD(chosen)}
}

func readFolder(folder string) []Registration {
	entries, err := os.ReadDir(folder)
	if err != nil && !os.IsNotExist(err) {
		return []Registration{{Source: folder, Err: err}}
	}
	var list []Registration
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".icd" {
			list = append(list, readICD(filepath.Join(folder, entry.Name())))
		}
	}
	return list
}

func readICD(path string) Registration {
	const longestPath = 4096
	file, err := os.Open(path)
	if err != nil {
		return Registration{Source: path, Err: err}
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, longestPath))
	if err != nil {
		return Registration{Source: path, Err: err}
	}
	return parseICD(path, string(data))
}

func parseICD(path, text string) Registration {
	line, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")), "\n")
	library := strings.TrimSpace(line)
	if library == "" || strings.ContainsRune(library, 0) {
		return Registration{Source: path, Err: ErrEmpty}
	}
	return Registration{Source: path, Library: library, Untidy: library != strings.TrimSuffix(text, "\n")}
}
