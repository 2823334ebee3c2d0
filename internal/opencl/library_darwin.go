//go:build !noopencl && (amd64 || arm64)

package opencl

var loaderNames = []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL", "libOpenCL.dylib"}

// vendorLibraries is empty: the system's framework is the driver.
func vendorLibraries(bool) []string { return nil }
