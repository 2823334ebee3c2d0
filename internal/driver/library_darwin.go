//go:build !noopencl && (amd64 || arm64)

package driver

var loaderNames = []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL"}

// places refuses a bare name, which macOS looks for in the working directory.
func places(string) []string { return nil }

func inWorkingDirectory(string) bool { return false }
