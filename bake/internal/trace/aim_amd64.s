#include "go_asm.h"
#include "textflag.h"

#define LESS $0x11

#define ALL_Y $0x55
#define ALL_Z $0xaa

// The numbers of ConcentricDisc and its series.
#define QUARTER_PI 0
#define SINE       4
#define COSINE     16
#define ONE        32
#define FAR        36
#define MINUS_TWO  40

DATA numbers<>+0(SB)/4, $0x3f490fdb  // π/4
DATA numbers<>+4(SB)/4, $0xb9500d01  // −1/7!
DATA numbers<>+8(SB)/4, $0x3c088889  // 1/5!
DATA numbers<>+12(SB)/4, $0xbe2aaaab // −1/3!
DATA numbers<>+16(SB)/4, $0x37d00d01 // 1/8!
DATA numbers<>+20(SB)/4, $0xbab60b61 // −1/6!
DATA numbers<>+24(SB)/4, $0x3d2aaaab // 1/4!
DATA numbers<>+28(SB)/4, $0xbf000000 // −1/2!
DATA numbers<>+32(SB)/4, $0x3f800000
DATA numbers<>+36(SB)/4, $0x7f7fffff
DATA numbers<>+40(SB)/4, $0xc0000000
GLOBL numbers<>(SB), RODATA|NOPTR, $44

// TERM is a step of Horner's rule in Y4.
#define TERM(at, sum) \
	VMULPS       Y4, sum, sum;         \
	VBROADCASTSS numbers<>+at(SB), Y7; \
	VADDPS       Y7, sum, sum

// STORE3 writes the first three elements of a register.
#define STORE3(x, at, base) \
	VMOVQ      x, (at)(base); \
	VEXTRACTPS $2, x, (at+8)(base)

// func aimAVX2(f *frames, square []scene.Vec2, rays *bvh.Ray, from *surface.Point, directions *scene.Vec3)
TEXT ·aimAVX2(SB), NOSPLIT, $96-56
	MOVQ         f+0(FP), R8
	MOVQ         square_base+8(FP), SI
	MOVQ         square_len+16(FP), CX
	MOVQ         rays+32(FP), DI
	MOVQ         from+40(FP), R9
	MOVQ         directions+48(FP), R10
	MOVQ         frames_next(R8), R11
	VBROADCASTSS numbers<>+ONE(SB), Y15
	VPXOR        X14, X14, X14
	VBROADCASTSS numbers<>+FAR(SB), X13
	VBROADCASTSS numbers<>+MINUS_TWO(SB), X12

	// Warp eight points to the hemisphere, and leave x, y and z in the frame.
warp:
	VMOVUPS (SI), Y2
	VSHUFPS $0x88, 32(SI), Y2, Y0
	VSHUFPS $0xdd, 32(SI), Y2, Y1
	VPERMPD $0xd8, Y0, Y0
	VPERMPD $0xd8, Y1, Y1
	ADDQ    $64, SI
	VADDPS  Y0, Y0, Y0
	VADDPS  Y1, Y1, Y1
	VSUBPS  Y15, Y0, Y0
	VSUBPS  Y15, Y1, Y1

	VMULPS       Y0, Y0, Y2
	VMULPS       Y1, Y1, Y3
	VCMPPS       LESS, Y2, Y3, Y8            // whether the first is the radius
	VBLENDVPS    Y8, Y0, Y1, Y2              // the radius
	VBLENDVPS    Y8, Y1, Y0, Y3
	VBROADCASTSS numbers<>+QUARTER_PI(SB), Y7
	VMULPS       Y7, Y3, Y3
	VDIVPS       Y2, Y3, Y3
	VCMPPS       $7, Y3, Y3, Y7              // the middle of the square has no angle
	VANDPS       Y7, Y3, Y3
	VMULPS       Y3, Y3, Y4

	VBROADCASTSS numbers<>+SINE(SB), Y5
	TERM(SINE+4, Y5)
	TERM(SINE+8, Y5)
	TERM(ONE, Y5)
	VMULPS       Y3, Y5, Y5
	VBROADCASTSS numbers<>+COSINE(SB), Y6
	TERM(COSINE+4, Y6)
	TERM(COSINE+8, Y6)
	TERM(COSINE+12, Y6)
	TERM(ONE, Y6)

	VMULPS    Y2, Y5, Y5
	VMULPS    Y2, Y6, Y6
	VBLENDVPS Y8, Y6, Y5, Y0
	VBLENDVPS Y8, Y5, Y6, Y1
	VMOVUPS   Y0, 0(SP)
	VMOVUPS   Y1, 32(SP)
	VMULPS    Y0, Y0, Y0
	VMULPS    Y1, Y1, Y1
	VSUBPS    Y0, Y15, Y2
	VSUBPS    Y1, Y2, Y2
	VMAXPS    Y14, Y2, Y2
	VSQRTPS   Y2, Y2
	VMOVUPS   Y2, 64(SP)
	XORL      DX, DX

	// Turn each into its frame, BX. The fourth element of a vector is the next field's, and is not used.
turn:
	IMUL3Q  $frame__size, R11, BX
	ADDQ    R8, BX
	INCQ    R11
	XORL    AX, AX
	CMPQ    R11, frames_count(R8)
	CMOVQEQ AX, R11

	VBROADCASTSS 0(SP)(DX*4), X0
	VBROADCASTSS 32(SP)(DX*4), X1
	VBROADCASTSS 64(SP)(DX*4), X2
	VMOVUPS      const_pointNormal(BX), X3
	VBLENDPS     $7, frame_bitangent(BX), X14, X4 // what follows the last is an integer, and slow as a float
	VMULPS       frame_tangent(BX), X0, X0
	VMULPS       X4, X1, X1
	VMULPS       X3, X2, X2
	VADDPS       X1, X0, X0
	VADDPS       X2, X0, X0

	// As Point.Above.
	VMULPS    const_pointGeometricNormal(BX), X0, X1
	VPERMILPS ALL_Y, X1, X2
	VPERMILPS ALL_Z, X1, X4
	VADDSS    X2, X1, X1
	VADDSS    X4, X1, X1
	VMINSS    X14, X1, X1
	VMULSS    X12, X1, X1
	VPERMILPS $0, X1, X1
	VMULPS    const_pointGeometricNormal(BX), X1, X1
	VADDPS    X1, X0, X0

	VBLENDPS $7, (BX), X14, X1
	VBLENDPS $7, X0, X13, X2
	VMOVUPS  X1, (DI)
	VMOVUPS  X2, const_rayDirection(DI)
	STORE3(X3, const_pointNormal, R9)
	STORE3(X0, 0, R10)
	ADDQ     $const_raySize, DI
	ADDQ     $const_pointSize, R9
	ADDQ     $12, R10
	DECQ     CX
	JZ       done
	INCL     DX
	CMPL     DX, $8
	JNE      turn
	JMP      warp

done:
	MOVQ R11, frames_next(R8)
	VZEROUPPER
	RET
