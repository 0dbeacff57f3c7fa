package render

import (
	"math"
	"sync"
	"unsafe"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/scene"
)

// Model is a chunk made ready to draw. It is safe for concurrent use.
type Model struct {
	chunk  *scene.Chunk
	bounds scene.Box
	origin mgl64.Vec3 // of the tree's space
	tree   *bvh.Tree
	shape  scene.Hash // of the tree's triangles
	faces  []face     // indexed as the tree's triangles are
	parts  []part
	meter  Meter
	sheets []sheet // one for each page
	bytes  int64

	extents  []scene.Box // of each renderer that is drawn
	probeLit bool        // it has objects that receive probes
	probeSet

	// stance is set for a copy of a prefab. Its tree, faces and probes stay in the prefab's space.
	stance *stance
}

type face struct {
	normal scene.Vec3
	part   int32
}

// part is the triangles of one renderer that share a material.
type part struct {
	*scene.Renderer
	material       *scene.Material
	index          int         // of the renderer
	firstFace      int         // where the mesh's triangle 0 would be among the faces
	page           *scene.Page // nil without a lightmap
	mask           *scene.Map  // the page's shadowmask, or nil
	base, emission layer
	charts         func() *charts
}

// layer is a texture with the coordinates that it is read at. Without a sampler it is white.
type layer struct {
	sampler *scene.Sampler
	uv      []scene.Vec2
}

// NewModel prepares a chunk. The function bitmap returns nil for an image that it does not have.
// If previous, which may be nil, has the same triangles, the two share a tree.
func NewModel(chunk *scene.Chunk, bitmap func(scene.Hash) *scene.Bitmap, previous *Model) *Model {
	m := &Model{chunk: chunk, bounds: scene.EmptyBox(), meter: meterOf(chunk.Pages)}
	m.extents, m.probeSet = make([]scene.Box, len(chunk.Renderers)), newProbeSet(chunk.Probes)
	for i := range chunk.Renderers {
		if r := &chunk.Renderers[i]; r.LOD == 0 {
			m.extents[i] = r.Mesh.Bounds(&r.Transform)
			m.bounds, m.probeLit = m.bounds.Union(m.extents[i]), m.probeLit || r.Receive == scene.ReceiveProbes
		}
	}
	m.origin = m.bounds.Center()

	var triangles []bvh.Triangle
	chartsOf := map[*scene.Mesh]func() *charts{}
	for i := range chunk.Renderers {
		r := &chunk.Renderers[i]
		if chartsOf[r.Mesh] == nil {
			chartsOf[r.Mesh] = sync.OnceValue(func() *charts { return findCharts(r.Mesh) })
			m.bytes += r.Mesh.Bytes()
		}
		if r.LOD == 0 {
			triangles = m.place(triangles, i, bitmap, chartsOf[r.Mesh])
		}
	}
	m.shape = scene.HashOf(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(triangles))),
		len(triangles)*int(unsafe.Sizeof(bvh.Triangle{}))))
	if previous != nil && previous.shape == m.shape {
		m.tree = previous.tree
	} else {
		m.tree = bvh.Build(nil, triangles)
	}
	m.bytes += m.tree.Bytes() + int64(cap(m.faces))*int64(unsafe.Sizeof(face{}))
	for i, page := range chunk.Pages {
		m.sheets = append(m.sheets, newSheet(chunk, i, chartsOf))
		m.bytes += int64((18 + 34*len(page.Maps)) * len(page.Pix)) // with mips and plates
	}
	m.bytes += probeBytes(chunk)
	return m
}

// Bounds returns the box round all that is drawn.
func (m *Model) Bounds() scene.Box { return m.bounds }

// Bytes returns about how much memory the model holds, without its textures.
func (m *Model) Bytes() int64 { return m.bytes }

// place adds a renderer's parts and faces to the model, and its triangles to those given.
func (m *Model) place(triangles []bvh.Triangle, index int, bitmap func(scene.Hash) *scene.Bitmap, chartsOf func() *charts) []bvh.Triangle {
	r := &m.chunk.Renderers[index]
	points := make([]scene.Vec3, len(r.Mesh.Positions))
	for i, p := range r.Mesh.Positions {
		points[i] = scene.Narrow(p.Transformed(&r.Transform).Sub(m.origin))
	}
	side, gap := float32(1), float32(m.bounds.Size().Len()/(1<<18))
	if scene.Mirrors(&r.Transform) {
		side = -1
	}
	shared := part{Renderer: r, index: index, firstFace: len(m.faces), charts: chartsOf}
	if r.Page >= 0 {
		shared.page, shared.mask = m.chunk.Pages[r.Page], shadowmaskOf(m.chunk.Pages[r.Page])
	}
	for i, material := range r.Materials {
		p := shared
		p.material = material
		p.base, p.emission = layerOf(material.BaseTexture, r.Mesh, bitmap), layerOf(material.EmissionTexture, r.Mesh, bitmap)
		first, end := r.Mesh.Part(i)
		for _, v := range r.Mesh.Triangles[first:end] {
			t := bvh.Triangle{points[v[0]], points[v[1]], points[v[2]]}
			normal := t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Unit().Scale(side)
			triangles = append(triangles, lifted(t, normal, gap))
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

// Meter measures how bright lightmaps are. The zero Meter has seen none.
type Meter struct{ roots, texels float64 }

func meterOf(pages []*scene.Page) (m Meter) {
	for _, page := range pages {
		for i, c := range page.Coverage {
			if l := float64(page.Pix[i].Luminance()); c == scene.Mapped && l > 0 && l <= math.MaxFloat32 {
				m.roots, m.texels = m.roots+math.Sqrt(l), m.texels+1
			}
		}
	}
	return m
}

// Add returns the meter of both.
func (m Meter) Add(o Meter) Meter { return Meter{m.roots + o.roots, m.texels + o.texels} }

// typical is the square of the mean root, which neither a lamp's glare nor a black cellar sways much.
func (m Meter) typical() float64 { return m.roots * m.roots / (m.texels * m.texels) }

// Under returns the meter with an estimate of the sunlight that the lightmaps leave to the engine.
func (m Meter) Under(lights []scene.Light) Meter {
	const sunlitShare, meanCosine = 0.25, 0.5
	sun := Sun(lights)
	if sun == nil || sun.Mode == scene.Subtractive {
		return m
	}
	var shade float64
	if m.texels > 0 {
		shade = m.typical()
	}
	sunlit := shade + meanCosine/math.Pi*float64(sun.Intensity*sun.Color.Luminance())
	return Meter{(1-sunlitShare)*math.Sqrt(shade) + sunlitShare*math.Sqrt(sunlit), 1}
}

// wellLit is the light that a typical texel is exposed to.
const wellLit = 0.4

// Stops returns the exposure that suits the light, or 0 if there is none.
func (m Meter) Stops() float64 {
	if m.texels == 0 {
		return 0
	}
	return math.Log2(wellLit / m.typical())
}
