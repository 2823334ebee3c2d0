package main

import (
	"fmt"
	"slices"
	"strings"
)

// pool holds the constants of one file.
type pool struct{ words []uint64 }

// place returns the offset of some words, which is a multiple of their size.
func (p *pool) place(words ...uint64) int {
	for i := 0; ; i += len(words) {
		if i >= len(p.words) {
			p.words = append(append(p.words, make([]uint64, i-len(p.words))...), words...)
		}
		if i+len(words) <= len(p.words) && slices.Equal(p.words[i:i+len(words)], words) {
			return 8 * i
		}
	}
}

func (p *pool) text() string {
	var b strings.Builder
	b.WriteString("\n")
	for i, word := range p.words {
		fmt.Fprintf(&b, "DATA constants<>+%d(SB)/8, $%#x\n", 8*i, word)
	}
	fmt.Fprintf(&b, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 8*len(p.words))
	return b.String()
}
