package engine

import "golang.org/x/sys/unix"

func preferHugePages([]byte) {}

func bounds(own int64) []bound {
	bytes, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		bytes = unknownMemory
	}
	return []bound{{name: "the machine's memory", limit: int64(bytes), used: own}}
}
