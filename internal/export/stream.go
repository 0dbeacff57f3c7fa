package export

import (
	"container/heap"
	"math"
	"slices"

	"kiln/scene"
)

// Stream is the most that a streaming radius loads at once.
type Stream struct {
	Radius float64    `json:"radius"`
	Memory int64      `json:"memory"`
	At     [2]float64 `json:"at"`     // X and Z of a viewer who loads it
	Chunks []string   `json:"chunks"` // and prefabs
}

// footprint is where a chunk, or one copy of a prefab, is. Copies have the same id, and load it once.
type footprint struct {
	id     string
	bounds scene.Box
	memory int64
}

// cell is a square of ground, with the footprints that any viewer on it might load.
type cell struct {
	x, z, half float64
	footprints []*footprint // in order of id
	memory     int64
}

func (c *cell) keep(footprints []*footprint, radius float64) *cell {
	for _, s := range footprints {
		dx := max(s.bounds.Min[0]-c.x-c.half, c.x-c.half-s.bounds.Max[0], 0)
		dz := max(s.bounds.Min[2]-c.z-c.half, c.z-c.half-s.bounds.Max[2], 0)
		if dx*dx+dz*dz <= radius*radius {
			if len(c.footprints) == 0 || c.footprints[len(c.footprints)-1].id != s.id {
				c.memory += s.memory
			}
			c.footprints = append(c.footprints, s)
		}
	}
	return c
}

// cells is a heap with the most memory on top and, of equals, the smallest.
type cells []*cell

func (h cells) Len() int      { return len(h) }
func (h cells) Swap(a, b int) { h[a], h[b] = h[b], h[a] }
func (h cells) Less(a, b int) bool {
	return h[a].memory > h[b].memory || h[a].memory == h[b].memory && h[a].half < h[b].half
}
func (h *cells) Push(c any) { *h = append(*h, c.(*cell)) }
func (h *cells) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// worstStream searches all of the ground, and ignores height, so no viewer loads more. It always quarters the
// cell that might load the most, until that is so small that its figure holds at a radius 1% greater.
// The footprints must be in order of id.
func worstStream(footprints []*footprint, radius float64) Stream {
	world := scene.EmptyBox()
	for _, s := range footprints {
		world = world.Union(s.bounds)
	}
	if world.Empty() {
		return Stream{Radius: radius}
	}
	// The worst place is never outside the world's box, since a step towards that comes nearer to all.
	root := &cell{x: world.Center()[0], z: world.Center()[2], half: max(world.Size()[0], world.Size()[2]) / 2}
	queue := cells{root.keep(footprints, radius)}
	finest := max(radius/100, 0.01) / math.Sqrt2
	for queue[0].half > finest {
		c := heap.Pop(&queue).(*cell)
		for _, to := range [][2]float64{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}} {
			quarter := &cell{x: c.x + to[0]*c.half/2, z: c.z + to[1]*c.half/2, half: c.half / 2}
			heap.Push(&queue, quarter.keep(c.footprints, radius))
		}
	}
	worst := Stream{Radius: radius, Memory: queue[0].memory, At: [2]float64{queue[0].x, queue[0].z}}
	for _, s := range queue[0].footprints {
		worst.Chunks = append(worst.Chunks, s.id)
	}
	worst.Chunks = slices.Compact(worst.Chunks)
	return worst
}
