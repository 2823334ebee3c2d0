//go:build !noopencl && (amd64 || arm64)

package driver

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var loaderNames = []string{"libOpenCL.so.1", "libOpenCL.so"}

// searchPath is LD_LIBRARY_PATH as the dynamic linker read it, when the program started.
// An empty entry, as "export LD_LIBRARY_PATH=/x:$LD_LIBRARY_PATH" leaves, is the working
// directory.
var searchPath = filepath.SplitList(strings.ReplaceAll(os.Getenv("LD_LIBRARY_PATH"), ";", ":"))

func isRelative(folder string) bool { return !filepath.IsAbs(folder) }

// places returns what to give dlopen, in turn, for a bare name. Where its own search would
// pass through the working directory, they are the other places that it would try.
func places(name string) []string {
	if !slices.ContainsFunc(searchPath, isRelative) {
		return []string{name}
	}
	var paths []string
	for _, folder := range slices.DeleteFunc(slices.Clone(searchPath), isRelative) {
		paths = append(paths, filepath.Join(folder, name))
	}
	cache, _ := os.ReadFile("/etc/ld.so.cache") // it ends with paths, as C strings
	for path := range strings.SplitSeq(string(cache), "\x00") {
		if filepath.IsAbs(path) && filepath.Base(path) == name {
			paths = append(paths, path)
		}
	}
	for _, folder := range []string{"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib", "/lib64", "/lib"} {
		paths = append(paths, filepath.Join(folder, name))
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !exists(path) })
}

// inWorkingDirectory reports whether a loader would find a library by way of that directory.
func inWorkingDirectory(library string) bool {
	if !isBare(library) {
		return isRelative(library) && exists(library)
	}
	return slices.ContainsFunc(searchPath, func(folder string) bool {
		return isRelative(folder) && exists(filepath.Join(folder, library))
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
