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

#define CURSOR(i, at, step) MOVWU (call_cursors+4*i)(R13), R9; ADD R14, R9; LDP cursor_at(R9), (at, step); LSL R10, step

TEXT ·enterAll(SB), NOSPLIT, $0-81
	MOVD cursors_base+24(FP), R14
	MOVD rows+56(FP), R15
	MOVD ZR, R0

row:
	MOVD columns+64(FP), R19

chunk:
	MOVD chunk+72(FP), R20
	CMP  R19, R20
	CSEL GT, R19, R20, R20
	MOVD calls_base+0(FP), R13
	MOVD calls_len+8(FP), R21

step:
	MOVD call_shift(R13), R10
	CURSOR(0, R1, R5)
	CURSOR(1, R2, R6)
	CURSOR(2, R3, R7)
	CURSOR(3, R4, R8)
	LSR  R10, R20, R9
	MOVD call_entry(R13), R10
	CALL (R10)
	ADD  $call__size, R13
	SUBS $1, R21
	BNE  step

	MOVD cursors_len+32(FP), R21
	MOVD R14, R13
	SUB  R20, R19
	CMP  $0, R19

cursor:
	LDP  cursor_along(R13), (R1, R2)
	CSEL EQ, R2, R1, R1
	MOVD cursor_at(R13), R2
	ADD  R1, R2
	MOVD R2, cursor_at(R13)
	ADD  $cursor__size, R13
	SUB  $1, R21
	CBNZ R21, cursor
	CBNZ R19, chunk
	SUBS $1, R15
	BNE  row

	CMP  $0, R0
	CSET NE, R0
	MOVB R0, ret+80(FP)
	RET
