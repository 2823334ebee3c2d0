package cl

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/clove/clove/internal/base/diskcache"
)

// CacheDir returns the folder that keeps built programs between processes: the
// environment variable CLOVE_CACHE, or else clove/programs in the user's cache
// folder. It is empty if CLOVE_CACHE is "off", or the user has no such folder.
func CacheDir() string {
	switch dir := os.Getenv("CLOVE_CACHE"); dir {
	case "off":
		return ""
	case "":
		base, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		return filepath.Join(base, "clove", "programs")
	default:
		return dir
	}
}

// cacheKey names the entry for a text built with flags for the context's devices.
func (c *Context) cacheKey(kind, text string, flags []string) string {
	const format = 5
	h := sha256.New()
	fmt.Fprintf(h, "%d %q %q\n", format, kind, flags)
	for _, d := range c.devices {
		fmt.Fprintf(h, "%q %d\n", []string{d.platform.info.Name, d.platform.info.Version,
			d.info.Name, d.info.Vendor, d.info.Version, d.info.DriverVersion}, d.info.VendorID)
	}
	// Drivers take further flags from these.
	for _, name := range []string{"POCL_EXTRA_BUILD_FLAGS", "OCLGRIND_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND"} {
		fmt.Fprintf(h, "%q\n", os.Getenv(name))
	}
	h.Write([]byte(text))
	return diskcache.Key(h)
}
