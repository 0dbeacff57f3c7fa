package seam

import (
	"errors"
	"slices"

	"kiln/bake/internal/atlas"
	"kiln/scene"
	"kiln/scene/quality"
)

const (
	// A step larger than this may have been left open on purpose, as under a wall, which a mesh alone does not show.
	openStep = 0.02
	// An export keeps any step from growing, up to this size. Beyond it, the two sides have different light.
	maxKeptStep = 0.25
)

// Shipped is the seams of a chunk that has been written, for an export to keep closed. Its light is that of the
// pages as they are now, since a locked chunk's may have been retouched. It is safe for concurrent use.
type Shipped struct {
	pages        []*scene.Page
	inner, outer *EdgeSet
	joints       []joint // of inner
}

// reread decodes a border, and gives it the light that its chunk's pages have now.
func reread(border []byte, pages []*scene.Page) (*EdgeSet, error) {
	s, err := Decode(border)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(s.Edges, func(r Edge) bool { return uint(r.Page) >= uint(len(pages)) }) {
		return nil, errors.New("its border does not lie on its pages")
	}
	s.SetEdges(nil, s.Edges, pages, s.color().Floor)
	return s, nil
}

// NewShipped finds a chunk's seams from its meshes, and from the border that it shipped.
func NewShipped(chunk *scene.Chunk, border []byte) (*Shipped, error) {
	outer, err := reread(border, chunk.Pages)
	if err != nil {
		return nil, err
	}
	inner := inside(chunk, outer)
	return &Shipped{chunk.Pages, inner, outer, findJoints(nil, []*EdgeSet{inner}, true)}, nil
}

// BordersNear returns the part of a chunk's border that has a pull on each of some neighbours, given their bounds.
// Its light is that of the pages.
func BordersNear(border []byte, pages []*scene.Page, neighbours ...scene.Box) (parts []*EdgeSet, err error) {
	whole, err := reread(border, pages)
	if err != nil {
		return nil, err
	}
	for _, bounds := range neighbours {
		parts = append(parts, whole.near(bounds, pages))
	}
	return parts, nil
}

// near returns the EdgesNear a box, with nothing that a stitch to them has no use for.
func (s *EdgeSet) near(bounds scene.Box, pages []*scene.Page) *EdgeSet {
	edges := EdgesNear(s.Edges, s.Origin, bounds)
	for i := range edges {
		edges[i].Object = 0
	}
	near := &EdgeSet{Chunk: s.Chunk, Origin: s.Origin, Objects: make([]quality.Object, 1)}
	if len(edges) == 0 {
		near.Layers = layersOf(nil, 0)
	} else {
		near.SetEdges(nil, edges, pages, s.color().Floor)
	}
	return near
}

// eachKept visits the points of the joint that an export keeps from opening further.
func (j *joint) eachKept(visit func(a, b taps)) {
	first, second := j.sides[0].set.color(), j.sides[1].set.color()
	j.each(func(_ float32, a, b taps) {
		step := relativeError(a.read(first.Raw), b.read(second.Raw), (first.Floor+second.Floor)/2)
		if step <= maxKeptStep {
			visit(a, b)
		}
	})
}

// Read is a bilinear read of a page: indices of its texels, with their shares.
type Read struct {
	Index [4]int32
	Share [4]float32
	Count int32
}

// Point is a place on a seam. Its second read is empty if the other side is on another page, or in another chunk.
type Point [2]Read

// Floor returns the least luminance that a step is taken as a share of.
func (s *Shipped) Floor() float32 { return s.outer.color().Floor }

// Points returns the places on a page at which a step must not grow, inside the chunk and along its border.
func (s *Shipped) Points(page int) (points []Point) {
	onPage := func(set *EdgeSet, t taps) Read {
		read := Read{Share: t.share, Count: t.count}
		for k := range t.count {
			read.Index[k] = int32(set.Addresses[t.index[k]].index(s.pages[page]))
		}
		return read
	}
	for i := range s.joints {
		j := &s.joints[i]
		first, second := int(j.sides[0].edge.Page) == page, int(j.sides[1].edge.Page) == page
		if !first && !second {
			continue
		}
		j.eachKept(func(a, b taps) {
			switch {
			case first && second:
				points = append(points, Point{onPage(s.inner, a), onPage(s.inner, b)})
			case first:
				points = append(points, Point{onPage(s.inner, a)})
			default:
				points = append(points, Point{onPage(s.inner, b)})
			}
		})
	}
	s.eachOnBorder(func(edge *Edge, t float32) {
		if read := s.outer.taps(edge, t); int(edge.Page) == page && read.count > 0 {
			points = append(points, Point{onPage(s.outer, read)})
		}
	})
	return points
}

func (s *Shipped) eachOnBorder(visit func(edge *Edge, t float32)) {
	for i := range s.outer.Edges {
		edge := &s.outer.Edges[i]
		count := steps(edge.length(), edge.spacing())
		for k := range count {
			visit(edge, (float32(k)+0.5)/float32(count))
		}
	}
}

// inside returns the set of the edges of a shipped chunk, as found from its meshes. Border is the set
// that the chunk shipped.
func inside(chunk *scene.Chunk, border *EdgeSet) *EdgeSet {
	s := &EdgeSet{Chunk: chunk.ID, Origin: border.Origin}
	var edges []Edge
	cuts := map[*scene.Mesh][]HalfEdge{}
	for i := range chunk.Renderers {
		r := &chunk.Renderers[i]
		s.Objects = append(s.Objects, quality.Object{Name: r.Name, File: r.File})
		if r.Page < 0 {
			continue
		}
		if cuts[r.Mesh] == nil {
			layout := &atlas.Layout{Chart: make([]int32, len(r.Mesh.Triangles))}
			for _, t := range r.Mesh.Triangles {
				uv := r.Mesh.Lightmap
				layout.UV = append(layout.UV, [3]scene.Vec2{uv[t[0]], uv[t[1]], uv[t[2]]})
			}
			cuts[r.Mesh] = ChartEdges(nil, r.Mesh, layout)
		}
		edges = s.appendEdges(edges, r, chunk.Pages[r.Page], cuts[r.Mesh])
	}
	s.SetEdges(nil, edges, chunk.Pages, border.color().Floor)
	return s
}

// appendEdges appends the edges of the set's last object.
func (s *EdgeSet) appendEdges(edges []Edge, r *scene.Renderer, page *scene.Page, cuts []HalfEdge) []Edge {
	normals, mirrors, at := scene.NormalMatrix(&r.Transform), scene.Mirrors(&r.Transform), r.ScaleOffset
	for _, cut := range cuts {
		corners := r.Mesh.Triangles[cut/3]
		ends := [2]uint32{corners[cut%3], corners[(cut+1)%3]}
		if mirrors {
			ends[0], ends[1] = ends[1], ends[0]
		}
		edge := Edge{Page: int32(r.Page), Object: int32(len(s.Objects) - 1), Layer: uint32(r.LOD)}
		for k, v := range ends {
			uv := r.Mesh.Lightmap[v]
			edge.Ends[k] = scene.Narrow(r.Mesh.Positions[v].Transformed(&r.Transform).Sub(s.Origin))
			edge.Normals[k] = scene.Narrow(normals.Mul3x1(r.Mesh.Normals[v].Wide())).Unit()
			edge.Texels[k] = scene.Vec2{
				X: (uv.X*at[0] + at[2]) * float32(page.Width), Y: (uv.Y*at[1] + at[3]) * float32(page.Height),
			}
		}
		// An edge within one texel has no length on the page to tell a texel's size by.
		edge.Size = edge.length() / max(edge.Texels[1].Sub(edge.Texels[0]).Len(), 1)
		if edge.Size > 0 {
			edges = append(edges, edge)
		}
	}
	return edges
}
