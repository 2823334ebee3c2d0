//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define STEP(i, r) MOVQ (i*Operand__size+Operand_Step)(BX), r; IMULQ CX, r
#define AT(i, r) MOVQ (i*Operand__size+Operand_Pitch)(BX), r; IMULQ R14, r; ADDQ (i*Operand__size+Operand_At)(BX), r

// A routine has its count in CX, its addresses in DI, SI, R8 and R9, and their steps in R10 to R13.
// It may change all but the steps, and DX, K2 to K6 and the vectors too. K1 has the
// lanes that it works on. It declines by setting a bit in AX or K0.
TEXT ·enter(SB), NOSPLIT, $0-57
	MOVQ operands+48(FP), BX
	MOVQ lanes+32(FP), CX
	STEP(0, R10)
	STEP(1, R11)
	STEP(2, R12)
	STEP(3, R13)
	XORL AX, AX
	XORL R14, R14
	CMPB masks+8(FP), $0
	JEQ  plain
	KXORQ K0, K0, K0
	NEGQ  CX
	MOVQ  $-1, DX
	SHRQ  CX, DX
	KMOVQ DX, K7

masked:
	AT(0, DI)
	AT(1, SI)
	AT(2, R8)
	AT(3, R9)
	MOVQ   count+24(FP), CX
	TESTQ  CX, CX
	JEQ    part
	KMOVQ  K7, K1
	MOVQ   entry+0(FP), DX
	CALL   DX

part:
	MOVQ  tail+40(FP), CX
	TESTQ CX, CX
	JEQ   next
	KMOVQ CX, K1
	MOVL  $1, CX
	MOVQ  entry+0(FP), DX
	CALL  DX

next:
	INCQ  R14
	CMPQ  R14, rows+16(FP)
	JLT   masked
	KMOVQ K0, AX
	JMP   done

plain:
	AT(0, DI)
	AT(1, SI)
	AT(2, R8)
	AT(3, R9)
	MOVQ count+24(FP), CX
	MOVQ entry+0(FP), DX
	CALL DX
	INCQ R14
	CMPQ R14, rows+16(FP)
	JLT  plain

done:
	VZEROUPPER
	TESTQ AX, AX
	SETNE ret+56(FP)
	RET
