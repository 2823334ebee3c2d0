//go:build noopencl || !(amd64 || arm64) || !(linux || darwin)

package driver

// guardSignals has nothing to guard here.
func guardSignals() (restore func()) { return func() {} }
