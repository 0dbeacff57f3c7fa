#include "go_asm.h"
#include "textflag.h"

// One ray at a time, against four children or triangles in each register.
//
// Throughout:
//	R0, R1	the nodes and the leaves, less their tags
//	R2	the prepared ray
//	R3	the hit
//	R4	whether any hit will do
//	R5	the walk
//	R6, R7	the top of its stack, which is free, and the bottom
//	R8	far, as bits
//	R9	the offset in a node of the order for this ray
//	R10-R12	the offsets in a node of the planes that the ray enters by
//	R13-R15	the offsets in a corner of the ray's x, y and z
//	R19	the node or leaf that it is at
//	V16-V18	inverse
//	V19-V21	-entry
//	V22-V24	-exit
//	V25, V26	near and far
//	V27-V29	the origin's x, y and z
//	V30, V31	the shear

// Go's assembler lacks these instructions on four lanes. They take the numbers of registers, and read
// as d = a op b.
#define OP(bits, a, b, d) WORD $(bits | (b)<<16 | (a)<<5 | (d))
#define ADD4(a, b, d)     OP(0x4e20d400, a, b, d) // FADD
#define SUB4(a, b, d)     OP(0x4ea0d400, a, b, d) // FSUB
#define MUL4(a, b, d)     OP(0x6e20dc00, a, b, d) // FMUL
#define DIV4(a, b, d)     OP(0x6e20fc00, a, b, d) // FDIV
#define MIN4(a, b, d)     OP(0x4ea0f400, a, b, d) // FMIN, which keeps a NaN
#define ABOVE4(a, b, d)   OP(0x6ea0e400, a, b, d) // FCMGT
#define ADDMUL4(a, b, d)  OP(0x4e20cc00, a, b, d) // FMLA: d += a·b, rounded once
#define SUBMUL4(a, b, d)  OP(0x4ea0cc00, a, b, d) // FMLS: d -= a·b
#define NEGATE4(a, d)     OP(0x6ea0f800, a, 0, d) // FNEG
#define AT_LEAST_0(a, d)  OP(0x6ea0c800, a, 0, d) // FCMGE with zero
#define COPY(a, d)        OP(0x4ea01c00, a, a, d) // ORR
#define OR_NOT(a, b, d)   OP(0x4ee01c00, a, b, d) // ORN
#define MAX_RANK(a, b, d) OP(0x4ea06400, a, b, d) // SMAX
#define MIN_RANK(a, b, d) OP(0x4ea06c00, a, b, d) // SMIN
#define OUTRANKS(a, b, d) OP(0x4ea03400, a, b, d) // CMGT
#define LEAST(a, d)       OP(0x6eb1a800, a, 0, d) // UMINV, across the lanes

// SPLAT fills a register with a number from the prepared ray.
#define SPLAT(offset, v) \
	ADD   $(offset), R2, R20; \
	VLD1R (R20), [v.S4]

// SIDE sets planes for one axis, and adds the axis to the octant in R9.
#define SIDE(axis, planes) \
	MOVD (preparedRay_entrySide+8*axis)(R2), R20; \
	ORR  R20<<axis, R9;                     \
	LSL  $5, R20, planes;                   \
	ADD  $(node_planes+64*axis), planes

// AXIS sets offset and v for one axis of the ray's frame.
#define AXIS(field, offset, v) \
	MOVD  field(R2), offset;       \
	ADD   offset<<2, R2, R20;      \
	ADD   $preparedRay_origin, R20;      \
	VLD1R (R20), [v.S4];           \
	LSL   $5, offset

// CROSS sets V8 to V11 to the distances at which the ray enters and then leaves the slabs of one axis.
#define CROSS(planes, inverse, entry, exit) \
	ADD  planes, R19, R20;       \
	EOR  $32, planes, R21;       \
	ADD  R19, R21;               \
	VLD1 (R20), [V4.S4, V5.S4];  \
	VLD1 (R21), [V6.S4, V7.S4];  \
	COPY(entry, 8);              \
	COPY(entry, 9);              \
	COPY(exit, 10);              \
	COPY(exit, 11);              \
	ADDMUL4(4, inverse, 8);      \
	ADDMUL4(5, inverse, 9);      \
	ADDMUL4(6, inverse, 10);     \
	ADDMUL4(7, inverse, 11)

// NARROW sets V0 to V3 to what those have in common with the given spans.
#define NARROW(in0, in1, out0, out1) \
	MAX_RANK(in0, 8, 0);   \
	MAX_RANK(in1, 9, 1);   \
	MIN_RANK(out0, 10, 2); \
	MIN_RANK(out1, 11, 3)

// PUSH stacks the child at a place in the order R22, and takes it back if it was missed.
#define PUSH(place) \
	UBFX   $(4*place), R22, $3, R20; \
	MOVD   (R5)(R20<<3), R20;        \
	MOVD.P R20, 8(R6);               \
	UBFX   $31, R20, $1, R20;        \
	SUB    R20<<3, R6

// PROJECT is preparedRay.project for a corner. R20 to R22 point at the first corner's x, y and z.
#define PROJECT(corner, x, y, z) \
	FMOVQ (96*corner)(R20), F13; \
	FMOVQ (96*corner)(R21), F14; \
	FMOVQ (96*corner)(R22), F15; \
	SUB4(13, 27, x);             \
	SUB4(14, 28, y);             \
	SUB4(15, 29, z);             \
	SUBMUL4(30, z, x);           \
	SUBMUL4(31, z, y)

// EDGE sets out to px·qy - py·qx. It takes back the rounding of the product (Kahan's determinant),
// so the sign is exact.
#define EDGE(px, py, qx, qy, out) \
	MUL4(py, qx, 12);     \
	NEGATE4(12, out);     \
	ADDMUL4(px, qy, out); \
	SUBMUL4(py, qx, 12);  \
	ADD4(out, 12, out)

// func traceNEON(nodes *node, leaves *leaf, p *preparedRay, hit *Hit, anyHit bool)
TEXT ·traceNEON(SB), 0, $4096-33
	MOVD  nodes+0(FP), R0
	SUB   $(8*const_nodeTag), R0
	MOVD  leaves+8(FP), R1
	SUB   $(8*const_leafTag), R1
	MOVD  p+16(FP), R2
	MOVD  hit+24(FP), R3
	MOVBU anyHit+32(FP), R4
	ADD   $16, RSP, R5
	ADD   $walk_stack, R5, R7
	MOVD  R7, R6

	MOVD $0, R9
	SIDE(0, R10)
	SIDE(1, R11)
	SIDE(2, R12)
	NEG  R4, R20
	EOR  R20, R9                 // any hit is found soonest from far to near
	AND  $7, R9
	LSL  $2, R9
	ADD  $node_orders, R9

	ADD   $preparedRay_inverse, R2, R20
	VLD3R (R20), [V16.S4, V17.S4, V18.S4]
	ADD   $preparedRay_entry, R2, R20
	VLD3R (R20), [V19.S4, V20.S4, V21.S4]
	ADD   $preparedRay_exit, R2, R20
	VLD3R (R20), [V22.S4, V23.S4, V24.S4]
	NEGATE4(19, 19)
	NEGATE4(20, 20)
	NEGATE4(21, 21)
	NEGATE4(22, 22)
	NEGATE4(23, 23)
	NEGATE4(24, 24)
	SPLAT(preparedRay_near, V25)
	SPLAT(preparedRay_far, V26)
	MOVWU preparedRay_far(R2), R8
	AXIS(preparedRay_x, R13, V27)
	AXIS(preparedRay_y, R14, V28)
	AXIS(preparedRay_z, R15, V29)
	SPLAT(preparedRay_shearX, V30)
	SPLAT(preparedRay_shearY, V31)
	MOVD  $const_nodeTag, R19

	// Stack the children that the ray enters, in its octant's order. Distances compare as integers:
	// the negative ones are out of order, but all lose to near.
node:
	ADD   R19<<3, R0, R19
	CROSS(R10, 16, 19, 22)
	NARROW(25, 25, 26, 26)
	CROSS(R11, 17, 20, 23)
	NARROW(0, 1, 2, 3)
	CROSS(R12, 18, 21, 24)
	NARROW(0, 1, 2, 3)
	OUTRANKS(0, 2, 2)
	OUTRANKS(1, 3, 3)
	ADD   $node_children, R19, R20
	VLD1  (R20), [V4.S4, V5.S4]
	VORR  V2.B16, V4.B16, V4.B16   // those missed turn negative
	VORR  V3.B16, V5.B16, V5.B16
	VZIP1 V0.S4, V4.S4, V8.S4
	VZIP2 V0.S4, V4.S4, V9.S4
	VZIP1 V1.S4, V5.S4, V10.S4
	VZIP2 V1.S4, V5.S4, V11.S4
	VST1  [V8.S4, V9.S4, V10.S4, V11.S4], (R5)
	MOVWU (R19)(R9), R22
	PUSH(0)
	PUSH(1)
	PUSH(2)
	PUSH(3)
	PUSH(4)
	PUSH(5)
	PUSH(6)
	PUSH(7)

pop:
	CMP    R7, R6
	BEQ    done
	LDPW.W -8(R6), (R19, R20)
	CMPW   R8, R20
	BGT    pop
	TBZ    $0, R19, node
	ADD    R19<<3, R1, R19
	ADD    $32, R19, R23      // where the lanes end

	// Test four of a leaf's triangles.
half:
	MOVW leaf_triangles(R19), R20
	TBNZ $31, R20, pop
	ADD  R13, R19, R20
	ADD  R14, R19, R21
	ADD  R15, R19, R22
	PROJECT(0, 0, 1, 2)
	PROJECT(1, 3, 4, 5)
	PROJECT(2, 6, 7, 8)
	EDGE(3, 4, 6, 7, 9)
	EDGE(6, 7, 0, 1, 10)
	EDGE(0, 1, 3, 4, 11)
	ADD4(9, 10, 0)
	ADD4(0, 11, 0)
	DIV4(9, 0, 9)
	DIV4(10, 0, 10)
	DIV4(11, 0, 11)
	MUL4(9, 2, 0)
	ADDMUL4(10, 5, 0)
	ADDMUL4(11, 8, 0)
	ADD   R15>>3, R2, R20
	ADD   $preparedRay_inverse, R20
	VLD1R (R20), [V1.S4]
	MUL4(0, 1, 0)                 // the distances
	MIN4(9, 10, 1)
	MIN4(1, 11, 1)
	AT_LEAST_0(1, 1)
	ABOVE4(0, 25, 2)
	VAND  V1.B16, V2.B16, V1.B16
	OR_NOT(0, 1, 9)               // as unsigned integers, those missed are now the farthest
	LEAST(9, 0)
	VMOV  V0.S[0], R21
	CMPW  R8, R21
	BLO   found

nextHalf:
	ADD $16, R19
	CMP R23, R19
	BNE half
	B   pop

	// Shorten the ray to the nearest, and record that.
found:
	MOVD R21, R8
	VDUP R8, V26.S4
	ADD  $walk_distances, R5, R22
	VST1 [V9.S4, V10.S4, V11.S4], (R22)
	ADD  $leaf_triangles, R19, R24

lane:
	MOVWU.P 4(R22), R20
	MOVWU.P 4(R24), R25
	CMPW    R8, R20
	BNE     lane
	MOVWU   (walk_u-walk_distances-4)(R22), R20
	MOVWU   (walk_v-walk_distances-4)(R22), R21
	MOVW    R8, Hit_Distance(R3)
	MOVW    R20, Hit_U(R3)
	MOVW    R21, Hit_V(R3)
	MOVW    R25, Hit_Triangle(R3)
	CBZ     R4, nextHalf

done:
	RET
