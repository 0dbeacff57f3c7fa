package bvh

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// walker is the assembly's form of a preparedRay, with its way through the tree.
// The fourth element of each vector is spare.
//
//nolint:unused // the assembly uses it
type walker struct {
	inverse, entry, exit [4]float32
	entrySide, exitSide  [4]uint32  // byte offsets of the planes within an axis
	origin               [4]float32 // in the order of axes
	shear                [4]float32 // of x and y, then the inverse of the direction's z
	axes                 [4]uint32  // byte offsets of x, y and z within a corner
	near, far            float32
	octant               uint64
	hit                  *Hit
	top                  *ref           // what it visits next
	stack                [stackSize]ref // the first is 0, which ends the walk
}

// workspace is the frame of traceAVX2. Being in assembly, it is never cleared.
//
//nolint:unused // the assembly uses it
type workspace struct {
	walkers [groupSize]walker // first, as the assembly assumes
	u, v    lanes
}

// The frames in the assembly must hold these and the means to align them.
const (
	_ = 131072 - 64 - unsafe.Sizeof(workspace{})
	_ = 2048 - 64 - unsafe.Sizeof(bins{})
)

// survivors lists, for each mask of missed children, the positions of the others.
//
//nolint:unused // the assembly uses it
var survivors = func() (table [1 << width][width]uint8) {
	for missed := range table {
		kept := table[missed][:0]
		for i := range uint8(width) {
			if missed>>i&1 == 0 {
				kept = append(kept, i)
			}
		}
	}
	return table
}()

// traceAVX2 is Tree.trace for from 1 to groupSize rays.
//
//go:noescape
func traceAVX2(nodes *node, leaves *leaf, rays []Ray, hits *Hit, anyHit bool)

// centroidRangeAVX2 is centroidRange for one box or more.
//
//go:noescape
func centroidRangeAVX2(boxes []box, low, high *[4]float32)

// sahCostsAVX2 is price for one box or more, to the last bit.
//
//go:noescape
func sahCostsAVX2(boxes []box, over *grid, c *costs)
