//go:build !noopencl

#include "textflag.h"

GLOBL ·deeperAddress(SB), RODATA, $8
DATA ·deeperAddress(SB)/8, $deeper<>(SB)

// deeper follows the System V calling convention, not Go's.
TEXT deeper<>(SB), NOSPLIT|NOFRAME, $0
	// Keep the caller's stack pointer above the eight arguments that go on the stack.
	MOVQ SP, AX
	SUBQ DX, SP
	ANDQ $-16, SP
	MOVQ AX, 64(SP)
	MOVQ DI, R11
	MOVQ SI, R10

	MOVUPS 48(R10), X0
	MOVUPS 64(R10), X1
	MOVUPS 80(R10), X2
	MOVUPS 96(R10), X3
	MOVUPS X0, 0(SP)
	MOVUPS X1, 16(SP)
	MOVUPS X2, 32(SP)
	MOVUPS X3, 48(SP)

	MOVQ 0(R10), DI
	MOVQ 8(R10), SI
	MOVQ 16(R10), DX
	MOVQ 24(R10), CX
	MOVQ 32(R10), R8
	MOVQ 40(R10), R9
	XORL AX, AX
	CALL R11

	MOVQ 64(SP), SP
	RET
