package boxtree

// overlaps is overlapsPortable.
//
//go:noescape
func overlaps(boxes *group, b *Box) uint8
