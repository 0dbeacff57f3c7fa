package bvh

// Kernel names the code that traces rays on this CPU.
func Kernel() string {
	switch {
	case useAVX2:
		return "AVX2"
	case useNEON:
		return "NEON"
	}
	return "portable"
}
