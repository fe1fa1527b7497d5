//go:build !purego

#include "textflag.h"

// Every function takes a positive multiple of eight words.

// For each value of a nibble: its set bits, and its bits reversed. Then a mask.
DATA nibbles<>+0(SB)/8, $0x0302020102010100
DATA nibbles<>+8(SB)/8, $0x0403030203020201
DATA nibbles<>+16(SB)/8, $0x0e060a020c040800
DATA nibbles<>+24(SB)/8, $0x0f070b030d050901
DATA nibbles<>+32(SB)/8, $0x0f0f0f0f0f0f0f0f
GLOBL nibbles<>(SB), RODATA|NOPTR, $40

// LOOK_UP replaces the low nibbles of the 32 bytes at SI in Y0, and the high ones
// in Y1, with their entries in the table in Y2. Y3 holds the mask.
#define LOOK_UP \
	VMOVDQU (SI), Y0   \
	VPSRLW  $4, Y0, Y1 \
	VPAND   Y3, Y0, Y0 \
	VPAND   Y3, Y1, Y1 \
	VPSHUFB Y0, Y2, Y0 \
	VPSHUFB Y1, Y2, Y1 \
	ADDQ    $32, SI

#define APPLY(loop, instruction) \
loop:                                \
	VMOVDQU     (DX)(AX*8), Y0       \
	VMOVDQU     32(DX)(AX*8), Y1     \
	instruction (SI)(AX*8), Y0, Y0   \
	instruction 32(SI)(AX*8), Y1, Y1 \
	VMOVDQU     Y0, (DI)(AX*8)       \
	VMOVDQU     Y1, 32(DI)(AX*8)     \
	ADDQ        $8, AX               \
	CMPQ        AX, CX               \
	JB          loop                 \
	VZEROUPPER                       \
	RET

// func applyAVX2(dst, x, y *uint64, words int, op Op)
TEXT ·applyAVX2(SB), NOSPLIT, $0-33
	MOVQ    dst+0(FP), DI
	MOVQ    x+8(FP), SI
	MOVQ    y+16(FP), DX
	MOVQ    words+24(FP), CX
	MOVBLZX op+32(FP), BX
	XORL    AX, AX
	CMPL    BX, $1
	JE      or
	CMPL    BX, $2
	JE      xor
	JA      andNot
	APPLY(and, VPAND)
	APPLY(or, VPOR)
	APPLY(xor, VPXOR)
	APPLY(andNot, VPANDN)

// func countAVX2(src *uint64, words int) int
TEXT ·countAVX2(SB), NOSPLIT, $0-24
	MOVQ           src+0(FP), SI
	MOVQ           words+8(FP), CX
	VBROADCASTI128 nibbles<>+0(SB), Y2
	VPBROADCASTQ   nibbles<>+32(SB), Y3
	VPXOR          Y4, Y4, Y4           // zero
	VPXOR          Y5, Y5, Y5           // four sums

next:
	LOOK_UP
	VPADDB  Y0, Y1, Y6
	LOOK_UP
	VPADDB  Y0, Y1, Y0
	VPADDB  Y0, Y6, Y0
	VPSADBW Y4, Y0, Y0
	VPADDQ  Y0, Y5, Y5
	SUBQ    $8, CX
	JA      next

	VEXTRACTI128 $1, Y5, X0
	VPADDQ       X0, X5, X5
	VPSRLDQ      $8, X5, X0
	VPADDQ       X0, X5, X5
	VMOVQ        X5, AX
	MOVQ         AX, ret+16(FP)
	VZEROUPPER
	RET

// func mirrorAVX2(dst *byte, src *uint64, words int)
TEXT ·mirrorAVX2(SB), NOSPLIT, $0-24
	MOVQ           dst+0(FP), DI
	MOVQ           src+8(FP), SI
	MOVQ           words+16(FP), CX
	VBROADCASTI128 nibbles<>+16(SB), Y2
	VPBROADCASTQ   nibbles<>+32(SB), Y3

next:
	LOOK_UP
	VPSLLW  $4, Y0, Y0
	VPOR    Y0, Y1, Y0
	VMOVDQU Y0, (DI)
	ADDQ    $32, DI
	SUBQ    $4, CX
	JA      next
	VZEROUPPER
	RET
