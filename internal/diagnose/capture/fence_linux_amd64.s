#include "textflag.h"

#define SYS_pause 34

// void handler(int signal, siginfo_t *info, void *context), in C's calling convention.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ DX, ·faultContext(SB)

sleep:
	MOVL $SYS_pause, AX
	SYSCALL
	JMP  sleep

// func faultHandler() uintptr
TEXT ·faultHandler(SB), NOSPLIT, $0-8
	LEAQ handler<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
