//go:build !purego

package vector

import "golang.org/x/sys/cpu"

var avx2Entries, avx512Entries [len(index)]uintptr

func detect() (sets []*Set) {
	// Every processor with AVX2 and FMA has F16C, of which package cpu says nothing.
	x := &cpu.X86
	if !x.HasAVX2 || !x.HasFMA {
		return nil
	}
	if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasBMI2 {
		sets = append(sets, &Set{Name: "AVX-512", Bytes: 64, masks: true, registers: 32, entries: &avx512Entries})
	}
	return append(sets, &Set{Name: "AVX2", Bytes: 32, registers: 16, entries: &avx2Entries})
}
