//go:build !purego

package vector

import (
	"os"
	"strings"
)

var neonEntries [len(index)]uintptr

// Go requires NEON of every arm64 processor, and package cpu does not report it on every system.
func detect() []*Set {
	if strings.Contains(os.Getenv("GODEBUG"), "cpu.all=off") {
		return nil
	}
	return []*Set{{Name: "NEON", Bytes: 16, registers: 31, entries: &neonEntries}}
}
