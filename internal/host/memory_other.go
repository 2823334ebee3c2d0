//go:build !linux && !darwin && !windows

package host

func memoryLimit() int64 { return unknownMemory }
