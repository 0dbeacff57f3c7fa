package render

import (
	"sync"
	"unsafe"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/probe"
	"kiln/scene"
)

// Model is a chunk made ready to draw. It is safe for concurrent use.
type Model struct {
	chunk  *scene.Chunk
	bounds scene.Box
	origin mgl64.Vec3 // of the BVH's space
	accel  *bvh.Tree
	gap    float32    // by which its triangles are lifted
	shape  scene.Hash // of the BVH's triangles
	faces  []face     // indexed as the BVH's triangles are
	parts  []part
	meter  meter
	maps   [][]pageMap                    // of each page
	charts map[*scene.Mesh]func() *charts // found when first asked for
	bytes  int64

	extents []scene.Box // of each renderer that is drawn
	instance

	probeBounds  scene.Box // empty if there are no light probes
	interpolator func() *probe.Interpolator
}

type face struct {
	normal scene.Vec3
	part   int32
}

// part is the triangles of one renderer that share a material.
type part struct {
	*scene.Renderer
	material       *scene.Material
	index          int           // of the renderer
	firstFace      int           // where the mesh's triangle 0 would be among the faces
	page           *scene.Page   // nil without a lightmap
	mask           *scene.Map    // the page's shadowmask, or nil
	directions     [3]*scene.Map // these two are the page's Directions
	directionGain  float32
	base, emission layer
	bumps          layer // the normal map
}

// layer is a texture with the coordinates that it is read at. Without a sampler it is white.
type layer struct {
	sampler *scene.Sampler
	uv      []scene.Vec2
}

// newModel prepares a chunk. The function bitmap returns nil for an image that it does not have.
// If previous, which may be nil, has the same triangles, the two share a BVH.
func newModel(chunk *scene.Chunk, bitmap func(scene.Hash) *scene.Bitmap, previous *Model) *Model {
	m := &Model{
		chunk: chunk, meter: meterOf(chunk), extents: make([]scene.Box, len(chunk.Renderers)),
		bounds: scene.EmptyBox(), probeBounds: scene.EmptyBox(),
		instance:     instance{toWorld: mgl64.Ident4(), toOwn: mgl64.Ident4()},
		interpolator: sync.OnceValue(func() *probe.Interpolator { return probe.NewInterpolator(chunk.Probes) }),
	}
	for i := range chunk.Renderers {
		if r := &chunk.Renderers[i]; r.LOD == 0 {
			m.extents[i] = r.Mesh.Bounds(&r.Transform)
			m.bounds = m.bounds.Union(m.extents[i])
		}
	}
	if chunk.Probes != nil {
		for i := range chunk.Probes.Probes {
			m.probeBounds = m.probeBounds.With(chunk.Probes.Probes[i].Position)
		}
	}
	m.origin = m.bounds.Center()
	m.gap = float32(m.bounds.Size().Len() / (1 << 18))

	var triangles []bvh.Triangle
	m.charts = map[*scene.Mesh]func() *charts{}
	for i := range chunk.Renderers {
		r := &chunk.Renderers[i]
		if m.charts[r.Mesh] == nil {
			m.charts[r.Mesh] = sync.OnceValue(func() *charts { return findCharts(r.Mesh) })
			m.bytes += r.Mesh.Bytes()
		}
		m.bytes += int64(len(r.VertexLight)) * int64(unsafe.Sizeof(scene.RGB{}))
		if r.LOD == 0 {
			triangles = append(triangles, m.addRenderer(i, bitmap)...)
		}
	}
	m.shape = scene.HashOf(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(triangles))),
		len(triangles)*int(unsafe.Sizeof(bvh.Triangle{}))))
	if previous != nil && previous.shape == m.shape {
		m.accel = previous.accel
	} else {
		m.accel = bvh.Build(nil, triangles)
	}
	m.bytes += m.accel.Bytes() + int64(cap(m.faces))*int64(unsafe.Sizeof(face{}))
	for _, page := range chunk.Pages {
		m.maps = append(m.maps, mapsOf(page))
		m.bytes += int64((18 + 34*len(page.Maps)) * len(page.Pix)) // with mips and maps
	}
	m.bytes += probeBytes(chunk)
	return m
}

// addRenderer adds a renderer's parts and faces to the model, and returns its triangles.
func (m *Model) addRenderer(index int, bitmap func(scene.Hash) *scene.Bitmap) []bvh.Triangle {
	r := &m.chunk.Renderers[index]
	points := make([]scene.Vec3, len(r.Mesh.Positions))
	for i, p := range r.Mesh.Positions {
		points[i] = scene.Narrow(p.Transformed(&r.Transform).Sub(m.origin))
	}
	triangles := make([]bvh.Triangle, 0, len(r.Mesh.Triangles))
	side := float32(1)
	if scene.Mirrors(&r.Transform) {
		side = -1
	}
	shared := part{Renderer: r, index: index, firstFace: len(m.faces)}
	if r.Page >= 0 {
		shared.page, shared.mask = m.chunk.Pages[r.Page], shadowmaskOf(m.chunk.Pages[r.Page])
		shared.directions, shared.directionGain = shared.page.Directions()
	}
	for i, material := range r.Materials {
		p := shared
		p.material = material
		p.base = layerOf(material.BaseTexture, r.Mesh, bitmap)
		p.emission = layerOf(material.EmissionTexture, r.Mesh, bitmap)
		p.bumps = layerOf(material.NormalMap, r.Mesh, bitmap)
		first, end := r.Mesh.Part(i)
		for _, v := range r.Mesh.Triangles[first:end] {
			t := bvh.Triangle{points[v[0]], points[v[1]], points[v[2]]}
			normal := t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Unit().Scale(side)
			triangles = append(triangles, lifted(t, normal, m.gap))
			m.faces = append(m.faces, face{normal, int32(len(m.parts))})
		}
		m.parts = append(m.parts, p)
	}
	return triangles
}

// lifted moves a triangle forward by a hair. Of two that lie back to back, a ray then meets the one
// that faces it first, and does not skip both as one back face. It also widens the triangle by as
// much, so that no crack opens at an edge.
func lifted(t bvh.Triangle, normal scene.Vec3, gap float32) bvh.Triangle {
	a, b, c := t[1].Sub(t[2]).Len(), t[2].Sub(t[0]).Len(), t[0].Sub(t[1]).Len()
	inradius := t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Len() / (a + b + c)
	if !(inradius > 0) {
		return t
	}
	incentre := t[0].Scale(a).AddScaled(t[1], b).AddScaled(t[2], c).Scale(1 / (a + b + c))
	for i, p := range t {
		t[i] = p.AddScaled(p.Sub(incentre), min(1.5*gap/inradius, 0.02)).AddScaled(normal, gap)
	}
	return t
}

func layerOf(t *scene.Texture, mesh *scene.Mesh, bitmap func(scene.Hash) *scene.Bitmap) layer {
	if t == nil {
		return layer{}
	}
	uv := mesh.UV0
	if t.UVSet == 1 {
		uv = mesh.UV1
	}
	if b := bitmap(t.Image); b != nil {
		return layer{scene.NewSampler(t, b), uv}
	}
	return layer{}
}
