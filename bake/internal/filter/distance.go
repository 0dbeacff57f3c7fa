package filter

import (
	"kiln/bake/internal/atlas"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// edge is the nearest known point on a shadow's edge, as the texel that found it saw it.
type edge struct {
	at       scene.Vec3
	distance float32 // in texels
}

// shadowDistance turns each channel of mask from visibility into a signed distance to the nearest
// shadow's edge: 0.5 on it, and 0 and 1 at reach texels into the shadow and into the light. The
// distance spreads along the graph's links, so across charts and chunks, and not through walls.
func (g *graph) shadowDistance(t *pool.Task, mask [][4]float32, reach float32) {
	t.For(4, 1, func(_ *pool.Task, channel, _ int) {
		edges, next := make([]edge, len(mask)), make([]edge, len(mask))
		for i := range edges {
			edges[i] = g.nearbyEdge(mask, channel, i, reach)
		}
		// A diagonal takes two links a texel.
		for range int(1.5*reach*g.finest()) + 1 {
			for i := range edges {
				next[i] = edges[i]
				for _, j := range &g.nodes[i].links {
					if edges[j].distance < reach && int(j) != i {
						next[i] = next[i].nearer(g.edgeAt(i, edges[j].at))
					}
				}
			}
			edges, next = next, edges
		}
		for i, e := range edges {
			if mask[i][channel] < 0.5 {
				e.distance = -e.distance
			}
			mask[i][channel] = 0.5 + e.distance/(2*reach)
		}
	})
}

func (g *graph) edgeAt(i int, at scene.Vec3) edge {
	texel := &g.Texels[i]
	return edge{at, at.Sub(texel.Origin).Len() / g.Targets[texel.Target].Size}
}

func (e edge) nearer(other edge) edge {
	if other.distance < e.distance {
		return other
	}
	return e
}

// nearbyEdge finds where visibility passes one half between a texel and its neighbours.
func (g *graph) nearbyEdge(mask [][4]float32, channel, i int, reach float32) edge {
	nearest, own, from := edge{distance: reach}, mask[i][channel], g.Texels[i].Origin
	for _, j := range &g.nodes[i].links {
		if other := mask[j][channel]; (own < 0.5) != (other < 0.5) {
			nearest = nearest.nearer(g.edgeAt(i, from.AddScaled(g.Texels[j].Origin.Sub(from), (0.5-own)/(other-own))))
		}
	}
	return nearest
}

// finest returns how many of the smallest texels lie along one at the density asked for.
func (g *graph) finest() float32 {
	for i := range g.Targets {
		if g.Targets[i].Raster.TexelSizes != nil {
			return 1 << atlas.MaxLevel
		}
	}
	return 1
}
