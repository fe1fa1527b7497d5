//go:build !purego

#include "textflag.h"

// func lines(p unsafe.Pointer, size uintptr)
TEXT ·lines(SB), NOSPLIT, $0-16
	MOVQ p+0(FP), AX
	MOVQ size+8(FP), BX
	ADDQ AX, BX
	ANDQ $-64, AX

next:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, BX
	JB         next
	RET

// func each(at []*byte)
TEXT ·each(SB), NOSPLIT, $0-24
	MOVQ at_base+0(FP), AX
	MOVQ at_len+8(FP), CX
	JMP  test

next:
	MOVQ       (AX), BX
	PREFETCHT0 (BX)
	ADDQ       $8, AX

test:
	SUBQ $1, CX
	JAE  next
	RET
