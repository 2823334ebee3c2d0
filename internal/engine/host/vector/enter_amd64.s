//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A routine has its count in CX, its addresses in DI, SI, R8 and R9, and their steps in R10 to R13.
// It may change all but the steps, and DX, K2 to K6 and the vectors too. It declines by setting a
// bit in AX or, with AVX-512, in K0 for those lanes that are on in K1.

// BYTES makes a mask of the operand's bytes in the part.
#define BYTES(step, mask) SHRXQ AX, step, DX; IMULQ CX, DX; BZHIQ DX, ones-32(SP), DX; KMOVQ DX, mask
#define PAD(at, step, offset) BYTES(step, K2); VMOVDQU8.Z (at), K2, Z0; LEAQ offset(BX), at; VMOVDQU64 Z0, (at)

// part runs the routine at DX on CX elements, fewer than the 1<<AX of a pass. Operands whose step
// is not 0 go through padded copies. The routines themselves use no masks, because an AMD
// processor's prefetcher takes no notice of masked loads.
TEXT part<>(SB), NOSPLIT, $352
	MOVQ  BX, saved-8(SP)
	MOVQ  DX, routine-16(SP)
	MOVQ  DI, result-24(SP)
	MOVQ  $-1, ones-32(SP)
	LEAQ  63(SP), BX
	ANDQ  $-64, BX
	BZHIQ CX, ones-32(SP), DX
	KMOVQ DX, K1
	TESTQ R11, R11
	JEQ   second
	PAD(SI, R11, 64)

second:
	TESTQ R12, R12
	JEQ   third
	PAD(R8, R12, 128)

third:
	TESTQ R13, R13
	JEQ   run
	PAD(R9, R13, 192)

run:
	BYTES(R10, K7)
	TESTQ   R10, R10
	CMOVQNE BX, DI
	MOVL    $1, CX
	MOVQ    routine-16(SP), DX
	CALL    DX
	TESTQ   R10, R10
	JEQ     done
	MOVQ    result-24(SP), DI
	VMOVDQU64 (BX), Z0
	VMOVDQU8 Z0, K7, (DI)

done:
	KXNORQ K1, K1, K1
	MOVQ   saved-8(SP), BX
	RET

#define STEP(i, r) MOVQ (i*Operand__size+Operand_Step)(BX), r; IMULQ CX, r
#define AT(i, r) MOVQ (i*Operand__size+Operand_Pitch)(BX), r; IMULQ R14, r; ADDQ (i*Operand__size+Operand_At)(BX), r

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
	JEQ  row
	KXORQ  K0, K0, K0
	KXNORQ K1, K1, K1

row:
	AT(0, DI)
	AT(1, SI)
	AT(2, R8)
	AT(3, R9)
	MOVQ  count+24(FP), CX
	TESTQ CX, CX
	JEQ   tail
	MOVQ  entry+0(FP), DX
	CALL  DX

tail:
	MOVQ  rest+40(FP), CX
	TESTQ CX, CX
	JEQ   next
	BSFQ  lanes+32(FP), AX
	MOVQ  entry+0(FP), DX
	CALL  part<>(SB)

next:
	INCQ  R14
	CMPQ  R14, rows+16(FP)
	JLT   row
	CMPB  masks+8(FP), $0
	JEQ   done
	KMOVQ K0, AX

done:
	VZEROUPPER
	TESTQ AX, AX
	SETNE ret+56(FP)
	RET

#define CURSOR(i, at, step) MOVL (call_cursors+4*i)(BX), DX; MOVQ cursor_at(R14)(DX*1), at; MOVQ cursor_step(R14)(DX*1), step; IMULQ CX, step

// The call at hand is at BX, and its chunk has R15 elements.
TEXT ·enterAll(SB), NOSPLIT, $24-81
	MOVQ   cursors_base+24(FP), R14
	MOVQ   calls_len+8(FP), DX
	IMUL3Q $call__size, DX, DX
	ADDQ   calls_base+0(FP), DX
	MOVQ   DX, end-8(SP)
	MOVQ   rows+56(FP), DX
	MOVQ   DX, rowsLeft-16(SP)
	XORL   AX, AX
	CMPB   masks+48(FP), $0
	JEQ    row
	KXORQ  K0, K0, K0
	KXNORQ K1, K1, K1

row:
	MOVQ columns+64(FP), DX
	MOVQ DX, columnsLeft-24(SP)

chunk:
	MOVQ    chunk+72(FP), R15
	CMPQ    R15, columnsLeft-24(SP)
	CMOVQGT columnsLeft-24(SP), R15
	MOVQ    calls_base+0(FP), BX

step:
	MOVQ call_lanes(BX), CX
	CURSOR(0, DI, R10)
	CURSOR(1, SI, R11)
	CURSOR(2, R8, R12)
	CURSOR(3, R9, R13)
	MOVQ call_shift(BX), CX
	MOVQ R15, DX
	SHRQ CX, DX
	MOVQ DX, CX
	TESTQ CX, CX
	JEQ  tail
	MOVQ call_entry(BX), DX
	CALL DX

tail:
	MOVQ call_lanes(BX), CX
	DECQ CX
	ANDQ R15, CX
	JEQ  next
	ANDQ (call_tables+0)(BX), R10
	ANDQ (call_tables+8)(BX), R11
	ANDQ (call_tables+16)(BX), R12
	ANDQ (call_tables+24)(BX), R13
	MOVQ call_shift(BX), AX
	MOVQ call_entry(BX), DX
	CALL part<>(SB)

next:
	ADDQ $call__size, BX
	CMPQ BX, end-8(SP)
	JCS  step

	MOVQ    cursors_len+32(FP), CX
	MOVQ    R14, BX
	MOVL    $cursor_along, SI
	MOVL    $cursor_down, DI
	SUBQ    R15, columnsLeft-24(SP)
	CMOVQEQ DI, SI

cursor:
	MOVQ (BX)(SI*1), DX
	ADDQ DX, cursor_at(BX)
	ADDQ $cursor__size, BX
	DECQ CX
	JNE  cursor
	CMPQ SI, DI
	JNE  chunk
	DECQ rowsLeft-16(SP)
	JNE  row

	CMPB  masks+48(FP), $0
	JEQ   done
	KMOVQ K0, AX

done:
	VZEROUPPER
	TESTQ AX, AX
	SETNE ret+80(FP)
	RET
