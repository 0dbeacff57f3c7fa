#include "go_asm.h"
#include "textflag.h"

// One ray's walk is a chain of dependent loads and of branches that cannot be predicted. So a group
// of rays walks in rounds: one step for all that are at a node, then one for all that are at a leaf.
// No step branches, and the processor overlaps their waits.
//
// Throughout:
//	R15	the workspace
//	R14	the nodes, less their tag
//	R13	the leaves, less their tag
//	R11	a bit for each walker that waits at a node
//	R10	a bit for each walker that waits at a leaf
//	SI	a bit for each walker that is yet to take this step
//	R12	the walker's number
//	DI	the walker
//	R8	the top of its stack
//	BX	the node or leaf that it is at

#define INFINITY 0x7f800000
#define LESS     $0x11
#define AT_LEAST $0x1d

// Element orders for VPERMILPS.
#define YZX        $0xc9
#define ZXY        $0xd2
#define ALL_Z      $0xaa
#define SWAP_PAIRS $0x4e
#define SWAP_ONES  $0xb1

#define VECTOR(name, at, a, b, c, d) \
	DATA name<>+(at+0)(SB)/4, $a; \
	DATA name<>+(at+4)(SB)/4, $b; \
	DATA name<>+(at+8)(SB)/4, $c; \
	DATA name<>+(at+12)(SB)/4, $d

// Where each child's place is in an order.
VECTOR(nibbles, 0, 0, 4, 8, 12)
VECTOR(nibbles, 16, 16, 20, 24, 28)
GLOBL nibbles<>(SB), RODATA|NOPTR, $32

// The axes x, y and z of a ray's frame, by which is z.
VECTOR(frames, 0, 1, 2, 0, 0)
VECTOR(frames, 16, 2, 0, 1, 0)
VECTOR(frames, 32, 0, 1, 2, 0)
GLOBL frames<>(SB), RODATA|NOPTR, $48

// SPLAT fills a register with the given bits.
#define SPLAT(bits, x, y) \
	MOVL         $bits, AX; \
	VMOVD        AX, x;     \
	VPBROADCASTD x, y

// BEGIN_STEP takes up the first walker in SI.
#define BEGIN_STEP(base) \
	TZCNTQ SI, R12;                \
	IMUL3Q $walker__size, R12, DI; \
	ADDQ   R15, DI;                \
	MOVQ   walker_top(DI), R8;     \
	MOVL   (R8), BX;               \
	LEAQ   (base)(BX*8), BX

// END_STEP files the walker by the tag that is now on top of its stack, and repeats for the next.
#define END_STEP(step) \
	MOVQ  R8, walker_top(DI); \
	MOVL  (R8), AX;           \
	MOVL  AX, CX;             \
	ANDL  $const_leafTag, AX; \
	ANDL  $const_nodeTag, CX; \
	SHRL  $1, CX;             \
	SHLXQ R12, AX, AX;        \
	SHLXQ R12, CX, CX;        \
	ORQ   AX, R10;            \
	ORQ   CX, R11;            \
	BLSRQ SI, SI;             \
	JNZ   step

// SLAB sets in and out to the distances at which the ray crosses the planes of node BX on one axis.
#define SLAB(axis, in, out) \
	MOVL         (walker_entrySide+4*axis)(DI), AX;     \
	MOVL         (walker_exitSide+4*axis)(DI), CX;      \
	VBROADCASTSS (walker_inverse+4*axis)(DI), Y6;       \
	VBROADCASTSS (walker_entry+4*axis)(DI), in;         \
	VBROADCASTSS (walker_exit+4*axis)(DI), out;         \
	VFMSUB231PS  (node_planes+64*axis)(BX)(AX*1), Y6, in; \
	VFMSUB231PS  (node_planes+64*axis)(BX)(CX*1), Y6, out

// PROJECT is preparedRay.project for a corner of leaf BX, but negated, which saves loads. AX, CX and DX are
// the axes, Y9 to Y11 the origin, Y12 and Y13 the shear.
#define PROJECT(corner, x, y, z) \
	VSUBPS       (leaf_corners+96*corner)(BX)(DX*1), Y11, z; \
	VSUBPS       (leaf_corners+96*corner)(BX)(AX*1), Y9, x;  \
	VSUBPS       (leaf_corners+96*corner)(BX)(CX*1), Y10, y; \
	VFNMADD231PS z, Y12, x;                                  \
	VFNMADD231PS z, Y13, y

// EDGE sets out to px·qy - py·qx. It takes back the rounding of the product (Kahan's determinant),
// so the sign is exact and the value good to two roundings, however thin the triangle.
#define EDGE(px, py, qx, qy, out) \
	VMULPS      py, qx, out; \
	VMOVAPS     out, Y12;    \
	VFMSUB231PS px, qy, out; \
	VFMSUB231PS py, qx, Y12; \
	VSUBPS      Y12, out, out

// TRIANGLES pops leaf BX off the stack and tests its triangles. Y0 is their
// distances, Y10 and Y11 their u and v, and Y1 the mask of those hit. Y15 must be 1 and Y14 be 0.
#define TRIANGLES \
	SUBQ         $4, R8;                     \
	MOVL         (walker_axes+0)(DI), AX;    \
	MOVL         (walker_axes+4)(DI), CX;    \
	MOVL         (walker_axes+8)(DI), DX;    \
	VBROADCASTSS (walker_origin+0)(DI), Y9;  \
	VBROADCASTSS (walker_origin+4)(DI), Y10; \
	VBROADCASTSS (walker_origin+8)(DI), Y11; \
	VBROADCASTSS (walker_shear+0)(DI), Y12;  \
	VBROADCASTSS (walker_shear+4)(DI), Y13;  \
	PROJECT(0, Y0, Y1, Y2);                  \
	PROJECT(1, Y3, Y4, Y5);                  \
	PROJECT(2, Y6, Y7, Y8);                  \
	EDGE(Y3, Y4, Y6, Y7, Y9);                \
	EDGE(Y6, Y7, Y0, Y1, Y10);               \
	EDGE(Y0, Y1, Y3, Y4, Y11);               \
	VADDPS       Y9, Y10, Y0;                \
	VADDPS       Y11, Y0, Y0;                \
	VDIVPS       Y0, Y15, Y0;                \
	VMULPS       Y0, Y9, Y9;                 \
	VMULPS       Y0, Y10, Y10;               \
	VMULPS       Y0, Y11, Y11;               \
	VMULPS       Y9, Y2, Y0;                 \
	VFMADD231PS  Y10, Y5, Y0;                \
	VFMADD231PS  Y11, Y8, Y0;                \
	VBROADCASTSS (walker_shear+8)(DI), Y2;   \
	VMULPS       Y2, Y0, Y0;                 \
	VMINPS       Y9, Y10, Y1;                \
	VMINPS       Y11, Y1, Y1;                \
	VCMPPS       AT_LEAST, Y14, Y1, Y1;      \
	VBROADCASTSS walker_near(DI), Y2;        \
	VBROADCASTSS walker_far(DI), Y3;         \
	VCMPPS       LESS, Y0, Y2, Y2;           \
	VCMPPS       LESS, Y3, Y0, Y4;           \
	VPAND        Y2, Y1, Y1;                 \
	VPAND        Y4, Y1, Y1

// UPDATE stores a value in a field of hit DX, unless the carry flag says that there is none.
#define UPDATE(value, field) \
	MOVL    value, AX;     \
	CMOVLCS field(DX), AX; \
	MOVL    AX, field(DX)

// func traceAVX2(nodes *node, leaves *leaf, rays []Ray, hits *Hit, anyHit bool)
TEXT ·traceAVX2(SB), 0, $131072-49
	LEAQ 63(SP), R15
	ANDQ $-64, R15
	MOVQ nodes+0(FP), R14
	SUBQ $(8*const_nodeTag), R14
	MOVQ leaves+8(FP), R13
	SUBQ $(8*const_leafTag), R13

	// Make a walker of each ray, as preparedRay.prepare does, and start them all at the root.
	MOVQ    rays_base+16(FP), SI
	MOVQ    rays_len+24(FP), R8
	MOVQ    hits+40(FP), DX
	MOVQ    R15, DI
	XORL    R11, R11
	LEAQ    frames<>(SB), R10
	MOVBLZX anyHit+48(FP), R9
	IMUL3L  $7, R9, R9                  // any hit is found soonest from far to near
	SPLAT(0x3f800000, X15, Y15)         // 1
	VPXOR   X14, X14, X14
	SPLAT(0x80000000, X13, X13)         // a sign
	SPLAT(0x35800000, X12, X12)         // slack
	SPLAT(0x2b800000, X11, X11)         // minSlope
	SPLAT(32, X10, X10)                 // from a low plane to a high one

aim:
	MOVQ $INFINITY, Hit_Distance(DX) // and U
	MOVL $0, Hit_V(DX)
	MOVL $-1, Hit_Triangle(DX)

	// Largest components. As integers, a NaN is larger than all else.
	VMOVUPS   Ray_Origin(SI), X0
	VMOVUPS   Ray_Direction(SI), X1
	VBLENDPS  $8, X14, X0, X0
	VBLENDPS  $8, X15, X1, X1
	VANDNPS   X0, X13, X2
	VANDNPS   X1, X13, X3
	VPERMILPS YZX, X2, X4
	VPERMILPS ZXY, X2, X5
	VPMAXSD   X4, X2, X2
	VPMAXSD   X5, X2, X2            // of the origin
	VPERMILPS YZX, X3, X4
	VPERMILPS ZXY, X3, X5
	VPMAXSD   X3, X4, X4
	VPMAXSD   X5, X4, X4            // of the direction

	// Leave out a ray that can hit nothing.
	VMOVD    X2, AX
	CMPL     AX, $INFINITY
	JCC      aimed
	VMOVD    X4, AX
	DECL     AX
	CMPL     AX, $(INFINITY-1)
	JCC      aimed
	VMAXSS   Ray_Near(SI), X14, X5
	VANDNPS  X5, X13, X5           // -0 would not compare as an integer
	VMOVSS   Ray_Far(SI), X6
	VUCOMISS X5, X6
	JLS      aimed
	VMOVSS   X5, walker_near(DI)
	VMOVSS   X6, walker_far(DI)

	// For boxes.
	VANDPS    X13, X1, X5
	VMULPS    X11, X4, X6
	VMAXPS    X3, X6, X6
	VORPS     X5, X6, X6
	VDIVPS    X6, X15, X6
	VMOVUPS   X6, walker_inverse(DI)
	VMULPS    X12, X2, X2
	VORPS     X5, X2, X2             // the margin, along the ray
	VADDPS    X2, X0, X7
	VSUBPS    X2, X0, X8
	VMULPS    X6, X7, X7
	VMULPS    X6, X8, X8
	VMOVUPS   X7, walker_entry(DI)
	VMOVUPS   X8, walker_exit(DI)
	VPSRLD    $26, X5, X7
	VPXOR     X10, X7, X8
	VMOVDQU   X7, walker_entrySide(DI)
	VMOVDQU   X8, walker_exitSide(DI)
	VMOVMSKPS X1, AX
	XORL      R9, AX
	MOVQ      AX, walker_octant(DI)

	// For triangles.
	VPCMPEQD  X3, X4, X4
	VMOVMSKPS X4, AX
	TZCNTL    AX, AX
	SHLL      $4, AX
	VMOVDQU   (R10)(AX*1), X4
	VPERMILPS X4, X0, X0
	VPERMILPS X4, X1, X1
	VPERMILPS X4, X6, X6
	VPERMILPS ALL_Z, X6, X6
	VMULPS    X6, X1, X1
	VXORPS    X13, X6, X6            // negated, to undo PROJECT's
	VBLENDPS  $4, X6, X1, X1
	VPSLLD    $5, X4, X4
	VMOVUPS   X0, walker_origin(DI)
	VMOVUPS   X1, walker_shear(DI)
	VMOVDQU   X4, walker_axes(DI)

	MOVQ DX, walker_hit(DI)
	MOVL $0, walker_stack(DI)
	LEAQ (walker_stack+4)(DI), AX
	MOVL $const_nodeTag, (AX)
	MOVQ AX, walker_top(DI)
	LEAQ 1(R11)(R11*1), R11
	ADDQ $walker__size, DI

aimed:
	ADDQ $Ray__size, SI
	ADDQ $Hit__size, DX
	DECQ R8
	JNZ  aim

	XORL R10, R10

round:
	MOVQ    R11, SI
	XORL    R11, R11
	TESTQ   SI, SI
	JZ      leaves
	VMOVDQU nibbles<>(SB), Y13
	LEAQ    ·survivors(SB), R9

	// Replace the node on top of the stack by the children that the ray enters, in its octant's order.
	// Distances compare as integers: the negative ones are out of order, but all lose to near.
	PCALIGN $32

node:
	BEGIN_STEP(R14)
	SLAB(0, Y0, Y1)
	SLAB(1, Y2, Y3)
	SLAB(2, Y4, Y5)
	VBROADCASTSS walker_near(DI), Y6
	VBROADCASTSS walker_far(DI), Y7
	VPMAXSD      Y6, Y0, Y0
	VPMINSD      Y7, Y1, Y1
	VPMAXSD      Y4, Y2, Y2
	VPMINSD      Y5, Y3, Y3
	VPMAXSD      Y2, Y0, Y0
	VPMINSD      Y3, Y1, Y1
	VPCMPGTD     Y1, Y0, Y0
	VPOR         node_children(BX), Y0, Y0 // those missed turn negative
	MOVQ         walker_octant(DI), AX
	VPBROADCASTD node_orders(BX)(AX*4), Y1
	VPSRLVD      Y13, Y1, Y1
	VPERMD       Y0, Y1, Y0
	VMOVMSKPS    Y0, AX
	VPMOVZXBD    (R9)(AX*8), Y1
	VPERMD       Y0, Y1, Y0
	VMOVDQU      Y0, (R8)
	POPCNTL      AX, AX
	NEGQ         AX
	LEAQ         (4*const_width-4)(R8)(AX*4), R8
	END_STEP(node)

leaves:
	MOVQ  R10, SI
	XORL  R10, R10
	TESTQ SI, SI
	JZ    stepped
	CMPB  anyHit+48(FP), $0
	JNE   anyHit

	// Shorten the ray to the nearest triangle hit, and record that.
closestHit:
	BEGIN_STEP(R13)
	TRIANGLES
	VMOVUPS   Y10, workspace_u(R15)
	VMOVUPS   Y11, workspace_v(R15)
	VBLENDVPS Y1, Y0, Y3, Y0
	VPERM2F128 $1, Y0, Y0, Y2
	VPMINSD   Y0, Y2, Y2
	VPSHUFD   SWAP_PAIRS, Y2, Y3
	VPMINSD   Y3, Y2, Y2
	VPSHUFD   SWAP_ONES, Y2, Y3
	VPMINSD   Y3, Y2, Y2
	VMOVSS    X2, walker_far(DI)
	VPCMPEQD  Y2, Y0, Y0
	VPAND     Y1, Y0, Y0
	VMOVMSKPS Y0, CX
	MOVQ      walker_hit(DI), DX
	TZCNTL    CX, CX
	MOVL      $0, AX
	CMOVLCS   AX, CX
	UPDATE(walker_far(DI), Hit_Distance)
	UPDATE(workspace_u(R15)(CX*4), Hit_U)
	UPDATE(workspace_v(R15)(CX*4), Hit_V)
	UPDATE(leaf_triangles(BX)(CX*4), Hit_Triangle)
	END_STEP(closestHit)
	JMP       stepped

	// On a hit, empty the stack.
anyHit:
	BEGIN_STEP(R13)
	TRIANGLES
	VMOVMSKPS Y1, AX
	LEAQ      walker_stack(DI), CX
	SUBL      $1, AX               // negative on a miss
	CMOVQCC   CX, R8
	MOVQ      walker_hit(DI), DX
	MOVL      AX, Hit_Triangle(DX)
	END_STEP(anyHit)

stepped:
	MOVQ R10, AX
	ORQ  R11, AX
	JNZ  round
	VZEROUPPER
	RET
