package plan

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"kiln/scene"
)

const (
	// Rays are fastest where every copy has triangles of its own, so a job repeats up to this many.
	maxRepeated = 1 << 20
	// A mesh with fewer triangles than this takes little more room than a reference to it would.
	minShared = 8
)

// Shared returns, for each member, whether it is traced through one tree for all copies of its mesh.
// The meshes that are repeated most are chosen, until the others repeat few triangles.
func (j *Job) Shared() []bool {
	repeated, total := map[scene.Hash]int{}, 0
	for _, m := range j.Members {
		if !m.canShare() {
			continue
		}
		if _, again := repeated[m.Mesh]; again {
			repeated[m.Mesh], total = repeated[m.Mesh]+m.Triangles, total+m.Triangles
		} else {
			repeated[m.Mesh] = 0
		}
	}
	shared, chosen := make([]bool, len(j.Members)), map[scene.Hash]bool{}
	if total <= maxRepeated {
		return shared
	}
	for _, mesh := range slices.SortedFunc(maps.Keys(repeated), func(a, b scene.Hash) int {
		return cmp.Or(repeated[b]-repeated[a], compareHashes(a, b))
	}) {
		if total > maxRepeated {
			chosen[mesh], total = true, total-repeated[mesh]
		}
	}
	for i, m := range j.Members {
		shared[i] = chosen[m.Mesh] && m.canShare()
	}
	return shared
}

// canShare reports whether a member has no texels here, and a transform that rays can be taken back through.
func (m Member) canShare() bool {
	if m.Role >= Guard && m.Lightmapped() || m.Triangles < minShared {
		return false
	}
	lengths := stretch(&m.Transform)
	longest, shortest := slices.Max(lengths[:]), slices.Min(lengths[:])
	return longest < 64*shortest && math.Abs(m.Transform.Mat3().Det()) > 0.1*lengths[0]*lengths[1]*lengths[2]
}

// StoredTriangles returns how many triangles the job's BVHs hold.
func (j *Job) StoredTriangles() (count int) {
	for _, triangles := range j.stored() {
		count += triangles
	}
	return count
}

// stored returns how many triangles the job holds for each member, counting a few for a copy of a shared mesh.
func (j *Job) stored() []int {
	const perCopy = 3
	counts, seen := make([]int, len(j.Members)), map[scene.Hash]bool{}
	for i, shared := range j.Shared() {
		if m := j.Members[i]; shared && seen[m.Mesh] {
			counts[i] = perCopy + m.Emissive
		} else {
			counts[i], seen[m.Mesh] = m.Triangles, seen[m.Mesh] || shared
		}
	}
	return counts
}

// emissiveTriangles counts those in the parts of an object that emit light.
func emissiveTriangles(o *Object, mesh *scene.Mesh) (count int) {
	for part, m := range o.Materials {
		if first, end := mesh.Part(part); o.emits(m) {
			count += end - first
		}
	}
	return count
}
