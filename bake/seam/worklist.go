package seam

// worklist spares relax the points that are closed, and whose texels have not moved since. After a few rounds those
// are nearly all.
type worklist struct {
	starts, readers []int32 // texel i is read by the points readers[starts[i]:starts[i+1]]
	// For each point, the last round that must look at it. For each texel, the round after it last moved.
	due, moving []int16
}

func newWorklist(points []point, texels int) *worklist {
	w := &worklist{starts: make([]int32, texels+2), due: make([]int16, len(points)), moving: make([]int16, texels)}
	for i := range points {
		points[i].eachTexel(func(texel int32) { w.starts[texel+2]++ })
	}
	for i := 1; i < len(w.starts); i++ {
		w.starts[i] += w.starts[i-1]
	}
	w.readers = make([]int32, w.starts[texels+1])
	for i := range points {
		points[i].eachTexel(func(texel int32) {
			w.readers[w.starts[texel+1]] = int32(i)
			w.starts[texel+1]++
		})
	}
	return w
}

// move notes that the texels of a read have moved in a round.
func (w *worklist) move(read *taps, round int16) {
	for _, texel := range read.index[:read.count] {
		if w.moving[texel] > round {
			continue
		}
		w.moving[texel] = round + 1
		for _, reader := range w.readers[w.starts[texel]:w.starts[texel+1]] {
			w.due[reader] = round + 1
		}
	}
}
