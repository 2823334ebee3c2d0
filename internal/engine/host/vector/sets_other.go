//go:build purego || !(amd64 || arm64)

package vector

func detect() []*Set { return nil }

func enter(uintptr, bool, int, int, int, uint64, *[4]Operand) bool {
	panic("this build has no vector instructions")
}
