package atomicfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Same reports whether two paths lead to one ordinary file, or would once it is written. It sees
// through links of both kinds. A pipe or a device holds nothing to lose, and is the same as no path.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if !os.IsNotExist(errA) || !os.IsNotExist(errB) {
		return errA == nil && errB == nil && infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
	}
	folderA, nameA := filepath.Split(followLinks(a))
	folderB, nameB := filepath.Split(followLinks(b))
	ignoresCase := runtime.GOOS == "windows" || runtime.GOOS == "darwin"
	if nameA != nameB && (!ignoresCase || !strings.EqualFold(nameA, nameB)) {
		return false
	}
	infoA, errA = os.Stat(folderA + ".")
	infoB, errB = os.Stat(folderB + ".")
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
