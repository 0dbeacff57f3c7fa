//go:build !amd64

package bvh

const useAVX2 = false

func traceAVX2(*node, *leaf, []Ray, *Hit, bool)         { panic("unreachable") }
func centroidRangeAVX2([]box, *[4]float32, *[4]float32) { panic("unreachable") }
func sahCostsAVX2([]box, *grid, *costs)                 { panic("unreachable") }
