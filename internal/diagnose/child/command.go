package child

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

const (
	module      = "github.com/clove/clove"
	commandPath = module + "/cmd/clove"
)

// Unavailable returns nil if jobs run in child processes. Otherwise it says why they run in this
// one, and what to do about it.
func Unavailable() error {
	_, err := executable()
	return err
}

// executable names the program that serves jobs. That is never the executable of the library's
// user, whose packages would be initialised a second time.
func executable() (string, error) {
	if serving {
		return os.Executable()
	}
	own, _ := debug.ReadBuildInfo()
	return findCommand(own, installedCommands(), buildinfo.ReadFile)
}

// installedCommands lists the programs named clove in PATH, and where "go install" puts them.
func installedCommands() (paths []string) {
	folders := append(filepath.SplitList(os.Getenv("PATH")), os.Getenv("GOBIN"))
	if roots := filepath.SplitList(os.Getenv("GOPATH")); len(roots) > 0 {
		folders = append(folders, filepath.Join(roots[0], "bin"))
	} else if home, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(home, "go", "bin"))
	}
	for _, folder := range folders {
		// A relative folder would let the working directory supply the program.
		if path, err := exec.LookPath(filepath.Join(folder, "clove")); err == nil && filepath.IsAbs(folder) {
			paths = append(paths, path)
		}
	}
	return paths
}

// findCommand returns the first of the programs that is the clove command, built from the same
// code as own. It reads their files, and starts none of them.
func findCommand(own *debug.BuildInfo, programs []string, read func(string) (*debug.BuildInfo, error)) (string, error) {
	want := buildOf(own)
	if want.version == "" {
		return "", errors.New("this program was built from a copy of Clove that has no version, so no clove command is known to match it; " +
			"require a version of " + module + " with no replace directive, and install the command of that version")
	}
	found := "the clove command is not installed"
	for _, path := range programs {
		info, err := read(path)
		if err != nil || info.Path != commandPath {
			continue
		}
		if buildOf(info) == want {
			return path, nil
		}
		found = "the installed clove command is another version or build"
	}
	tags := ""
	if want.noOpenCL {
		tags = "-tags noopencl "
	}
	return "", fmt.Errorf("%s; install it with \"go install %s%s@%s\"", found, tags, commandPath, want.version)
}

// A build is what decides a program's jobs, and the drivers that it can load.
type build struct {
	// version is empty if it does not identify the code.
	source, version string
	os, arch        string
	noOpenCL        bool
}

func buildOf(info *debug.BuildInfo) (b build) {
	if info == nil {
		return b
	}
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if m.Path != module {
			continue
		}
		if m.Replace != nil {
			m = m.Replace
		}
		if m.Version != "(devel)" && !strings.HasSuffix(m.Version, "+dirty") {
			b.source, b.version = m.Path, m.Version
		}
	}
	for _, s := range info.Settings {
		switch s.Key {
		case "GOOS":
			b.os = s.Value
		case "GOARCH":
			b.arch = s.Value
		case "-tags":
			b.noOpenCL = slices.Contains(strings.Split(s.Value, ","), "noopencl")
		}
	}
	return b
}
