package bake

import "kiln/bake/bvh"

// Kernel names the code that traces rays on this CPU: "AVX2", "NEON" or "portable".
func Kernel() string { return bvh.Kernel() }
