package trace

import (
	"kiln/bake/internal/sample"
	"kiln/bake/internal/texel"
	"kiln/scene"
)

// LightAt sets each group's light at some points of a surface that has no texels. Paired tracers that are given one
// seed follow the same paths.
func (t *Tracer) LightAt(points []texel.Sample, paths int, seed uint32, groups []scene.RGB) {
	t.reseed(seed, paths)
	t.paired.batch = sample.Mix(seed)
	t.pathTrace(points, paths)
	for g := range groups {
		groups[g] = t.result.Groups[g].Total().Mean
	}
}
