#include "go_asm.h"
#include "textflag.h"

#define AT_MOST $2

// HALF keeps the lanes of a mask in which four boxes overlap the range from X2 to X3.
#define HALF(at, mask) \
	MOVUPS (group_low+at)(SI), X4;  \
	MOVUPS (group_high+at)(SI), X5; \
	MOVAPS X2, X6;                  \
	CMPPS  X3, X4, AT_MOST;         \
	CMPPS  X5, X6, AT_MOST;         \
	ANDPS  X4, mask;                \
	ANDPS  X6, mask

#define AXIS(k) \
	MOVSS  (Box_Min+4*k)(DI), X2; \
	MOVSS  (Box_Max+4*k)(DI), X3; \
	SHUFPS $0, X2, X2;            \
	SHUFPS $0, X3, X3;            \
	HALF(32*k, X0);               \
	HALF(32*k+16, X1)

// func overlaps(boxes *group, b *Box) uint8
TEXT ·overlaps(SB), NOSPLIT, $0-17
	MOVQ     boxes+0(FP), SI
	MOVQ     b+8(FP), DI
	PCMPEQL  X0, X0
	PCMPEQL  X1, X1
	AXIS(0)
	AXIS(1)
	AXIS(2)
	MOVMSKPS X0, AX
	MOVMSKPS X1, BX
	SHLL     $4, BX
	ORL      BX, AX
	ANDB     group_used(SI), AX
	MOVB     AX, ret+16(FP)
	RET
