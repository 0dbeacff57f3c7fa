package plan

import (
	"cmp"

	"kiln/scene"
)

// Duplicate is one of a chunk's own objects that coincides with a member. It is exported, and not traced:
// if it is lightmapped, it shares the member's rectangle. An untraced object is a duplicate of itself.
type Duplicate struct {
	*Object
	Of *Object
}

// surfaceKey is the same for objects that are one surface to light. Where opaque surfaces coincide, any
// one of them may be the one that is seen, so their colours do not tell them apart.
func (o *Object) surfaceKey() scene.Hash {
	d := NewDigest("surface").Hashes(o.Mesh, o.Group).Numbers(o.Transform[:]...).
		Flags(o.Options.CastShadows, o.Options.Bounce).Ints(o.Options.LODLevel)
	for _, m := range o.Materials {
		if m.AlphaMode != scene.AlphaOpaque || m.Transmission > 0 || m.Translucency > 0 ||
			m.Emission.Peak() > 0 || m.Shadowless {
			return d.Hashes(o.MaterialKey).Sum()
		}
		d = d.Flags(m.DoubleSided)
	}
	return d.Sum()
}

func repeatedSurfaces(objects []*Object) map[scene.Hash]bool {
	seen, repeated := make(map[scene.Hash]bool, len(objects)), map[scene.Hash]bool{}
	for _, o := range objects {
		if seen[o.surface] {
			repeated[o.surface] = true
		}
		seen[o.surface] = true
	}
	return repeated
}

// mergeCoincident keeps one member for each surface, so that copies cost no rays and no emitter counts twice.
// Repeated has the surfaces that more than one of the world's objects have.
func (j *Job) mergeCoincident(repeated map[scene.Hash]bool) {
	// A copy that wants another kind of layout cannot share a rectangle, so it stays.
	type layoutKind struct {
		surface   scene.Hash
		uv2       scene.UV2
		vertexLit bool
	}
	kindOf := func(m Member) layoutKind { return layoutKind{m.surface, m.Options.UV2, m.VertexLit()} }
	best, bestOfKind := map[scene.Hash]Member{}, map[layoutKind]Member{}
	for _, m := range j.Members {
		if !repeated[m.surface] {
			continue
		}
		if m.outranks(best[m.surface]) {
			best[m.surface] = m
		}
		if kind := kindOf(m); m.outranks(bestOfKind[kind]) {
			bestOfKind[kind] = m
		}
	}
	kept := j.Members[:0]
	for _, m := range j.Members {
		traced := best[m.surface]
		if m.Role == Own && (m.Lightmapped() || m.VertexLit()) {
			traced = bestOfKind[kindOf(m)]
		}
		switch {
		case m == traced || traced.Object == nil:
			kept = append(kept, m)
		case m.Role == Own:
			j.Duplicates = append(j.Duplicates, Duplicate{m.Object, traced.Object})
		}
	}
	j.Members = kept
}

// outranks reports whether a member takes more part in a job than another, or has more texels.
func (m Member) outranks(other Member) bool {
	density := func(m Member) float64 {
		if !m.Sampled() {
			return 0
		}
		return m.Density
	}
	return cmp.Or(cmp.Compare(m.Role, other.Role), cmp.Compare(density(m), density(other))) > 0
}
