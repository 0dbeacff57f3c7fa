#include "go_asm.h"
#include "textflag.h"

// A value is six numbers, 24 bytes. X0 sums the first four of them, and X1 the last four.

// LINK adds the share of one of node BX's neighbours.
#define LINK(k) \
	MOVL   (node_links+4*k)(BX), AX;   \
	MOVSS  (node_weights+4*k)(BX), X2; \
	LEAQ   (AX)(AX*2), AX;             \
	SHUFPS $0, X2, X2;                 \
	MOVUPS (SI)(AX*8), X3;             \
	MOVUPS 8(SI)(AX*8), X4;            \
	MULPS  X2, X3;                     \
	MULPS  X2, X4;                     \
	ADDPS  X3, X0;                     \
	ADDPS  X4, X1

// func average(into, values trace.Plane, nodes []node, first int)
TEXT ·average(SB), NOSPLIT, $0-80
	MOVQ into_base+0(FP), DI
	MOVQ values_base+24(FP), SI
	MOVQ nodes_base+48(FP), BX
	MOVQ nodes_len+56(FP), CX
	MOVQ first+72(FP), DX
	LEAQ (DX)(DX*2), DX
	LEAQ (SI)(DX*8), DX
	JMP  test

next:
	MOVSS  node_own(BX), X2
	SHUFPS $0, X2, X2
	MOVUPS (DX), X0
	MOVUPS 8(DX), X1
	MULPS  X2, X0
	MULPS  X2, X1
	LINK(0)
	LINK(1)
	LINK(2)
	LINK(3)
	LINK(4)
	MOVUPS X0, (DI)
	MOVUPS X1, 8(DI)
	ADDQ   $24, DI
	ADDQ   $24, DX
	ADDQ   $node__size, BX

test:
	DECQ CX
	JGE  next
	RET
