package build

import (
	"kiln/bake"
	"kiln/internal/build/internal/oidn"
)

// Abilities is what a bake can use on this computer.
type Abilities struct {
	Kernel string // the ray kernel: "AVX2", "NEON" or "portable"
	Memory int64  // the budget, in bytes, if none is given
	OIDN   error  // why Open Image Denoise cannot be used, or nil
}

// Survey looks at this computer.
func Survey() Abilities {
	b, _ := newBudget(0) // only a given budget can be too small
	return Abilities{Kernel: bake.Kernel(), Memory: b.total, OIDN: oidn.Find()}
}
