#include "textflag.h"

#define SYS_ppoll 73

// void handler(int signal, siginfo_t *info, void *context), in C's calling convention.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0
	MOVD $·faultContext(SB), R0
	STLR R2, (R0)

sleep:
	MOVD $0, R0
	MOVD $0, R1
	MOVD $0, R2
	MOVD $0, R3
	MOVD $SYS_ppoll, R8
	SVC
	B    sleep

// func faultHandler() uintptr
TEXT ·faultHandler(SB), NOSPLIT, $0-8
	MOVD $handler<>(SB), R0
	MOVD R0, ret+0(FP)
	RET
