package bvh

import "unsafe"

// Every arm64 processor has NEON.
const useNEON = true

// walk is the frame of traceNEON.
//
//nolint:unused // the assembly uses it
type walk struct {
	children        [width]stackEntry // of the node that the ray is at
	distances, u, v [4]float32        // of half a leaf
	stack           [stackSize]stackEntry
}

// The frame in the assembly must hold it.
const _ = 4096 - 16 - unsafe.Sizeof(walk{})

// traceNEON is Tree.trace for a ray that can hit something. It leaves hit as it is on a miss.
//
//go:noescape
func traceNEON(nodes *node, leaves *leaf, p *preparedRay, hit *Hit, anyHit bool)
