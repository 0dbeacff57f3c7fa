package render

import "kiln/scene"

// charts are the islands of a mesh's lightmap layout.
type charts struct {
	ofVertex []uint32    // numbered from 0
	outline  [][2]uint32 // the edges that only one triangle has
}

func findCharts(mesh *scene.Mesh) *charts {
	// Vertices that differ only in a normal or a colour are one point of the layout.
	welded, parent := make([]uint32, len(mesh.Lightmap)), make([]uint32, len(mesh.Lightmap))
	first := make(map[scene.Vec2]uint32, len(welded))
	for i, uv := range mesh.Lightmap {
		if _, ok := first[uv]; !ok {
			first[uv] = uint32(i)
		}
		welded[i], parent[i] = first[uv], first[uv]
	}
	root := func(v uint32) uint32 {
		for parent[v] != v {
			parent[v] = parent[parent[v]]
			v = parent[v]
		}
		return v
	}
	uses := make(map[[2]uint32]int, 2*len(mesh.Triangles))
	for _, t := range mesh.Triangles {
		for i := range 3 {
			a, b := welded[t[i]], welded[t[(i+1)%3]]
			parent[root(a)] = root(b)
			uses[[2]uint32{min(a, b), max(a, b)}]++
		}
	}

	c := &charts{ofVertex: make([]uint32, len(welded))}
	numbers := map[uint32]uint32{}
	for i := range c.ofVertex {
		r := root(uint32(i))
		if _, ok := numbers[r]; !ok {
			numbers[r] = uint32(len(numbers))
		}
		c.ofVertex[i] = numbers[r]
	}
	for edge, count := range uses {
		if count == 1 {
			c.outline = append(c.outline, edge)
		}
	}
	return c
}

// onPage returns where a lightmap coordinate of a renderer lies on its page, in texels.
func onPage(uv scene.Vec2, r *scene.Renderer, page *scene.Page) scene.Vec2 {
	s := &r.ScaleOffset
	return scene.Vec2{X: (uv.X*s[0] + s[2]) * float32(page.Width), Y: (uv.Y*s[1] + s[3]) * float32(page.Height)}
}
