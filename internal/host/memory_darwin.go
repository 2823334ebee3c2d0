package host

import "golang.org/x/sys/unix"

func preferHugePages([]byte) {}

func memoryLimit() int64 {
	bytes, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return unknownMemory
	}
	return int64(bytes)
}
