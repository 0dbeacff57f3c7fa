package seam

import (
	"kiln/bake/bvh"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/scene"
)

// Where one piece laps over another, its edge lies in the middle of the other's face. This file draws the line under
// that edge on the lower piece, as an edge of its own, so that the two are joined like any others.

// A piece laps if it is no higher above the other than this many metres, or joinGap texels.
const maxLap = 0.01

// lapFinder is one worker's search.
type lapFinder struct {
	*surface.Caster
	outlines map[*surface.Instance]*Outline
}

// under is a point of the lower piece, a share t along the upper one's edge.
type under struct {
	t       float32
	outline *Outline // nil if there is none
	chart   int32
	texel   scene.Vec2
	normal  scene.Vec3
}

// appendLaps appends the lines under a candidate that lie on the chunk's own objects, and reports whether it laps
// over anything.
func (f *lapFinder) appendLaps(edges []Edge, c *candidate) (_ []Edge, laps bool) {
	f.LOD = c.Target.Instance.LOD
	count, first := int(c.length()/c.Size)+1, len(edges)
	for i := 0; i < count && !laps; i++ {
		laps = f.under(c, (float32(i)+0.5)/float32(count)).outline != nil
	}
	if !laps {
		return edges, false
	}
	// span adds the line between two points. Where they are in different charts, it halves the way to the border.
	var span func(a, b under, halvings int)
	span = func(a, b under, halvings int) {
		switch {
		case a.outline == b.outline && a.chart == b.chart:
			if a.outline != nil && !a.outline.Guard {
				edges = appendLine(edges, first, c, &a, &b)
			}
		case halvings > 0:
			middle := f.under(c, (a.t+b.t)/2)
			span(a, middle, halvings-1)
			span(middle, b, halvings-1)
		}
	}
	for i, from := 1, f.under(c, 0); i <= 2*count; i++ {
		to := f.under(c, float32(i)/float32(2*count))
		span(from, to, 4)
		from = to
	}
	return edges, true
}

func (f *lapFinder) under(c *candidate, t float32) under {
	height, offset := min(maxLap, joinGap*c.Size), f.Faces[c.Face].Offset
	outward := c.Ends[1].Sub(c.Ends[0]).Cross(c.Plane).Unit()
	ray := bvh.Ray{
		Origin:    c.position(t).AddScaled(outward, 4*offset).AddScaled(c.Plane, 4*offset),
		Direction: c.Plane.Scale(-1), Far: height + 4*offset,
	}
	hit := f.ClosestOpaqueHit(ray)
	if hit.Triangle < 0 {
		return under{t: t}
	}
	face, side := f.Face(hit.Triangle), 0
	o, normal := f.outlines[face.Instance], face.ShadingNormal(hit.U, hit.V)
	if face.Normal.Dot(c.Plane) < 0 {
		side, normal = 1, normal.Scale(-1)
	}
	// Only a face that is flat beside the edge runs on beneath it. The next face of a curve falls away.
	if o == nil || o.Layer != c.Layer || normal.Dot(c.normal(t)) < smoothCosine || hit.Triangle == c.Face {
		return under{t: t}
	}
	r := o.Target.Raster
	triangle := r.Locate(face.Triangle, side, hit.U, hit.V)
	if triangle < 0 || r.Chart[triangle] < 0 || o.Target == c.Target && r.Chart[triangle] == c.Chart {
		return under{t: t}
	}
	mapping := texel.NewMapping(r.Source(triangle).Weights, r.UV[triangle])
	return under{t, o, r.Chart[triangle], mapping.At(hit.U, hit.V).Add(o.corner()), normal}
}

// appendLine appends the edge from b back to a, or lengthens the last one from first on if it runs straight into it.
func appendLine(edges []Edge, first int, c *candidate, a, b *under) []Edge {
	line := Edge{
		Ends: [2]scene.Vec3{c.position(b.t), c.position(a.t)}, Normals: [2]scene.Vec3{b.normal, a.normal},
		Texels: [2]scene.Vec2{b.texel, a.texel}, Size: a.outline.Target.Size,
		Page: int32(a.outline.Target.Place.Page), Object: a.outline.Object, Layer: c.Layer,
	}
	if len(edges) > first {
		last := &edges[len(edges)-1]
		longer := *last
		longer.Ends[0], longer.Normals[0], longer.Texels[0] = line.Ends[0], line.Normals[0], line.Texels[0]
		if last.Ends[0] == line.Ends[1] && last.Object == line.Object &&
			longer.texel(line.length()/longer.length()).Sub(a.texel).Len() < 1e-3 {
			*last = longer
			return edges
		}
	}
	return append(edges, line)
}
