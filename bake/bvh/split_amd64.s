#include "go_asm.h"
#include "textflag.h"

// MIDDLE sets out to box.middle of box SI on all axes. X14 must be 0: it hides the triangle's index,
// which as a number is denormal, and slow.
#define MIDDLE(out) \
	VBLENDPS $7, box_low(SI), X14, out; \
	VSUBPS   box_negHigh(SI), out, out

// func centroidRangeAVX2(boxes []box, low, high *[4]float32)
TEXT ·centroidRangeAVX2(SB), NOSPLIT, $0-40
	MOVQ    boxes_base+0(FP), SI
	MOVQ    boxes_len+8(FP), CX
	VPXOR   X14, X14, X14
	MIDDLE(X1)
	VMOVAPS X1, X2

next:
	MIDDLE(X0)
	VMINPS X0, X1, X1
	VMAXPS X0, X2, X2
	ADDQ   $box__size, SI
	DECQ   CX
	JNZ    next

	MOVQ    low+24(FP), AX
	VMOVUPS X1, (AX)
	MOVQ    high+32(FP), AX
	VMOVUPS X2, (AX)
	RET

// These address the bins at DI. An index is 16 times the bin's number.
#define BOUNDS(axis, index) (bins_bounds+axis*const_binCount*box__size)(DI)(index*2)
#define COUNT(axis, index)  (bins_counts+4*axis)(DI)(index*1)
#define END                 (16*const_binCount)

// DROP adds the box in Y0 to a bin.
#define DROP(axis, index) \
	VMINPS  BOUNDS(axis, index), Y0, Y2; \
	VMOVUPS Y2, BOUNDS(axis, index);     \
	INCL    COUNT(axis, index)

// RESTART empties one side of the cut: Y0 to Y2 are its bounds for each axis, and X3 its counts,
// which start at width-1 so as to round up to whole leaves.
#define RESTART \
	VMOVAPS Y13, Y0; \
	VMOVAPS Y13, Y1; \
	VMOVAPS Y13, Y2; \
	VMOVDQA X12, X3

// EXTEND adds bin AX to one axis's bounds, and sets sizes to their lengths, negated.
#define EXTEND(axis, bounds, low, sizes) \
	VMINPS       BOUNDS(axis, AX), bounds, bounds; \
	VEXTRACTF128 $1, bounds, sizes;                \
	VADDPS       low, sizes, sizes

// ADD_BIN adds bin AX to the side, and sets X4 to its cost for each axis. The sizes are transposed on
// the way, into X4, X5 and X6 for x, y and z.
#define ADD_BIN \
	EXTEND(0, Y0, X0, X4);          \
	EXTEND(1, Y1, X1, X5);          \
	EXTEND(2, Y2, X2, X6);          \
	VUNPCKLPS X5, X4, X7;           \
	VUNPCKHPS X5, X4, X8;           \
	VSHUFPS   $0x04, X6, X7, X4;    \
	VSHUFPS   $0x5e, X6, X7, X5;    \
	VSHUFPS   $0xa4, X6, X8, X6;    \
	VMULPS    X4, X5, X7;           \
	VMULPS    X5, X6, X8;           \
	VMULPS    X6, X4, X4;           \
	VADDPS    X7, X8, X7;           \
	VADDPS    X7, X4, X4;           \
	VPADDD    COUNT(0, AX), X3, X3; \
	VPSRLD    $3, X3, X5;           \
	VCVTDQ2PS X5, X5;               \
	VMULPS    X5, X4, X4

// func sahCostsAVX2(boxes []box, over *grid, c *costs)
TEXT ·sahCostsAVX2(SB), 0, $2048-40
	LEAQ         63(SP), DI
	ANDQ         $-64, DI
	VPXOR        X14, X14, X14
	VMOVUPS      ·emptyBox(SB), Y13
	MOVL         $(const_width-1), AX
	VMOVD        AX, X12
	VPBROADCASTD X12, X12
	XORL         AX, AX

clear:
	VMOVUPS Y13, BOUNDS(0, AX)
	VMOVUPS Y13, BOUNDS(1, AX)
	VMOVUPS Y13, BOUNDS(2, AX)
	VMOVDQU X14, COUNT(0, AX)
	ADDL    $16, AX
	CMPL    AX, $END
	JNE     clear

	MOVQ    boxes_base+0(FP), SI
	MOVQ    boxes_len+8(FP), CX
	MOVQ    over+24(FP), AX
	VMOVUPS grid_start(AX), X10
	VMOVUPS grid_scale(AX), X11

fill:
	MIDDLE(X1)
	VSUBPS     X10, X1, X1
	VMULPS     X11, X1, X1
	VCVTTPS2DQ X1, X1
	VPSLLD     $4, X1, X1
	VMOVQ      X1, BX
	VPEXTRD    $2, X1, DX
	MOVL       BX, AX
	SHRQ       $32, BX
	VMOVUPS    (SI), Y0
	DROP(0, AX)
	DROP(1, BX)
	DROP(2, DX)
	ADDQ       $box__size, SI
	DECQ       CX
	JNZ        fill

	MOVQ c+32(FP), DX
	XORL AX, AX
	RESTART

before:
	ADD_BIN
	ADDL    $16, AX
	VMOVUPS X4, (DX)(AX*1)
	CMPL    AX, $(END-16)
	JNE     before

	RESTART

after:
	ADD_BIN
	VADDPS  (DX)(AX*1), X4, X4
	VMOVUPS X4, (DX)(AX*1)
	SUBL    $16, AX
	JNZ     after

	VZEROUPPER
	RET
