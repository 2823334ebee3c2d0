//go:build purego || !(amd64 || arm64)

package vector

func detect() []*Set { return nil }

func enter(uintptr, bool, int, int, int, int, *[4]Operand) bool {
	panic("this build has no vector instructions")
}

func enterAll([]call, []cursor, bool, int, int, int) bool {
	panic("this build has no vector instructions")
}
