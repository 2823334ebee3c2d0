//go:build !linux || noopencl || !(amd64 || arm64)

package driver

// forbidReconnecting has nothing to do where PoCL's remote driver is not loaded.
func forbidReconnecting() {}
