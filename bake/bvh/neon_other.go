//go:build !arm64

package bvh

const useNEON = false

func traceNEON(*node, *leaf, *preparedRay, *Hit, bool) { panic("unreachable") }
