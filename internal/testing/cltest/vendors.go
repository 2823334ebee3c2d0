package cltest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Oclgrind returns the simulator's library where Debian installs it, or skips the test.
func Oclgrind(t testing.TB) string {
	t.Helper()
	for _, folder := range []string{"/usr/lib*", "/usr/lib/*", "/usr/local/lib*"} {
		if found, _ := filepath.Glob(folder + "/oclgrind/liboclgrind-rt-icd.so"); len(found) > 0 {
			return found[0]
		}
	}
	t.Skip("Oclgrind is not installed")
	return ""
}

// Vendors returns a folder that, as OCL_ICD_VENDORS, gives another process these drivers.
func Vendors(t testing.TB, libraries ...string) string {
	t.Helper()
	folder := t.TempDir()
	for i, library := range libraries {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".icd")), []byte(library+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}
