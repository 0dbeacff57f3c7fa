//go:build !amd64

package boxtree

func overlaps(g *group, b *Box) uint8 { return overlapsPortable(g, b) }
