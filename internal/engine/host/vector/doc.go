// Package vector holds the host engine's loops in assembly: AVX2 with FMA and AVX-512 on amd64,
// and NEON on arm64. Other processors, and builds with the tag purego, have none, so every caller
// has a twin in plain Go.
//
// The program in gen describes each loop once, and writes it for each instruction set. All the
// routines take their arguments in the same registers, from the one function that Go calls, enter.
//
// GODEBUG=cpu.avx512f=off leaves a processor with AVX2, and cpu.all=off with no set.
package vector

//go:generate go run -C gen .
