package driver

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Registration is an entry that tells loaders of a driver.
type Registration struct {
	// Source is the .icd file, the registry key or the variable that holds the entry.
	Source string
	// Library is the name or the path of the driver.
	Library string
	// Err says why the entry is of no use.
	Err error
	// Untidy marks an .icd file with more in it than a name and a line feed. Loaders take
	// all that for part of the name.
	Untidy bool
}

// The reasons why a library is not a working driver, beside the system's own.
var (
	ErrNotBuilt  = errors.New("this program was built without OpenCL (the tag noopencl, or an unsupported system)")
	ErrEmpty     = errors.New("it names no library")
	ErrDisabled  = errors.New("it is switched off")
	ErrRelative  = errors.New("the path is relative to the working directory")
	ErrNotDriver = errors.New("it is not an OpenCL driver")
)

// Overrides returns the names of the loaders' variables that are set. They choose the
// drivers, so with any of them [Load] does not look for unregistered ones.
func Overrides() []string {
	return slices.DeleteFunc(slices.Clone(loaderVariables), func(name string) bool { return os.Getenv(name) == "" })
}

// Registered lists the drivers that the system and the variables register.
func Registered() []Registration { return append(listed(), registered(os.Getenv)...) }

// RegisteredBySystem is what [Registered] would return with no variable set.
func RegisteredBySystem() []Registration { return registered(func(string) string { return "" }) }

// listed returns the drivers in OCL_ICD_FILENAMES, which add to the others.
func listed() []Registration {
	const variable = "OCL_ICD_FILENAMES"
	if !slices.Contains(loaderVariables, variable) {
		return nil
	}
	var list []Registration
	for _, library := range filepath.SplitList(os.Getenv(variable)) {
		if library != "" {
			list = append(list, namedBy(variable, library))
		}
	}
	return list
}

// namedBy registers the library in a variable. A relative path there is the user's own
// wish, unlike one in a file that some installer left.
func namedBy(variable, library string) Registration {
	if absolute, err := filepath.Abs(library); err == nil && !isBare(library) {
		library = absolute
	}
	return Registration{Source: variable, Library: library}
}

func isBare(library string) bool { return filepath.Base(library) == library }

// A Known driver is one that [Load] finds without a registration.
type Known struct {
	// Vendor is the PCI identifier of the GPUs that it drives, or zero if it is for the CPU
	// or for several vendors. Such a one is tried only when there is no other platform.
	Vendor uint16
	// Platform is part of its platform's name.
	Platform string
	// Libraries are the places where it may be.
	Libraries []string
}

// PCI identifiers of the vendors of GPUs.
const (
	VendorAMD    = 0x1002
	VendorNVIDIA = 0x10de
	VendorIntel  = 0x8086
)

func (k Known) among(tables []*Table) bool {
	return slices.ContainsFunc(tables, func(t *Table) bool { return strings.Contains(t.Name(), k.Platform) })
}
