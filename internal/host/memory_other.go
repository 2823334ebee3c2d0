//go:build !linux && !darwin && !windows

package host

func preferHugePages([]byte) {}

func memoryLimit() int64 { return unknownMemory }
