//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define STEP(i, r) MOVD (i*Operand__size+Operand_Step)(R13), r; MUL R9, r
#define AT(i, r) LDP (i*Operand__size+Operand_At)(R13), (r, R9); MADD R14, r, R9, r

// A routine has its addresses in R1 to R4, their steps in R5 to R8, and its count in R9. It may
// change all but the steps, and R10 to R12 and the vectors too. It declines by setting a bit in R0.
TEXT ·enter(SB), NOSPLIT, $0-57
	MOVD operands+48(FP), R13
	MOVD lanes+32(FP), R9
	STEP(0, R5)
	STEP(1, R6)
	STEP(2, R7)
	STEP(3, R8)
	MOVD ZR, R0
	MOVD ZR, R14
	MOVD rows+16(FP), R15
	MOVD entry+0(FP), R19

row:
	AT(0, R1)
	AT(1, R2)
	AT(2, R3)
	AT(3, R4)
	MOVD count+24(FP), R9
	CALL (R19)
	ADD  $1, R14
	CMP  R15, R14
	BLT  row

	CMP  $0, R0
	CSET NE, R0
	MOVB R0, ret+56(FP)
	RET
