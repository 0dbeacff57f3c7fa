//go:build !arm64

package bvh

const useNEON = false

func traceNEON(*node, *leaf, *probe, *Hit, bool) { panic("unreachable") }
