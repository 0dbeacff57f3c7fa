#include "go_asm.h"
#include "textflag.h"

#define LESS    $0x11
#define AT_MOST $0x12

DATA tiny<>(SB)/4, $0x2b8cbccc // 1e-12
GLOBL tiny<>(SB), RODATA|NOPTR, $4
DATA half<>(SB)/4, $0x3f000000
GLOBL half<>(SB), RODATA|NOPTR, $4
DATA nearestSquared<>(SB)/4, $0x38d1b717
GLOBL nearestSquared<>(SB), RODATA|NOPTR, $4

// AXIS finds the terms of the squared distance and of the height.
#define AXIS(k, squared, height) \
	VBROADCASTSS (Receiver_At+4*k)(DI), squared;    \
	VBROADCASTSS (Receiver_Normal+4*k)(DI), height; \
	VMOVUPS      (lightNode_x+32*k)(SI), Y7;        \
	VSUBPS       squared, Y7, Y7;                   \
	VMULPS       Y7, Y7, squared;                   \
	VMULPS       Y7, height, height

// func weighAVX(n *lightNode, r *Receiver, weights *lanes)
TEXT ·weighAVX(SB), NOSPLIT, $0-24
	MOVQ n+0(FP), SI
	MOVQ r+8(FP), DI
	MOVQ weights+16(FP), DX

	AXIS(0, Y0, Y1)
	AXIS(1, Y2, Y3)
	AXIS(2, Y4, Y5)
	VADDPS       Y2, Y0, Y0
	VADDPS       Y3, Y1, Y1
	VADDPS       Y4, Y0, Y0
	VADDPS       Y5, Y1, Y1
	VBROADCASTSS tiny<>(SB), Y7
	VADDPS       Y7, Y0, Y0
	VSQRTPS      Y0, Y2         // the distance

	VMOVUPS      lightNode_radius(SI), Y3
	VBROADCASTSS Receiver_Margin(DI), Y4
	VBROADCASTSS Receiver_Tilt(DI), Y5
	VMULPS       Y2, Y5, Y5
	VADDPS       Y3, Y1, Y1
	VADDPS       Y4, Y1, Y1
	VADDPS       Y5, Y1, Y1
	VMINPS       Y1, Y2, Y1               // the height

	VMULPS       Y3, Y3, Y3
	VADDPS       Y0, Y3, Y3
	VBROADCASTSS half<>(SB), Y7
	VMULPS       Y7, Y3, Y3
	VMAXPS       Y0, Y3, Y3
	VBROADCASTSS nearestSquared<>(SB), Y7
	VADDPS       Y7, Y3, Y3               // the spread

	VXORPS  Y7, Y7, Y7
	VCMPPS  LESS, Y1, Y7, Y7
	VADDPS  lightNode_reach(SI), Y4, Y4
	VCMPPS  AT_MOST, Y4, Y2, Y4
	VMULPS  lightNode_power(SI), Y1, Y1
	VMULPS  Y2, Y3, Y3
	VDIVPS  Y3, Y1, Y1
	VANDPS  Y7, Y1, Y1
	VANDPS  Y4, Y1, Y1
	VMOVUPS Y1, (DX)
	VZEROUPPER
	RET
