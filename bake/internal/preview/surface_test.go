package preview

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

const rectangle = 16 // texels along each side

// addQuad adds a chart of some size in metres, which runs between the middles of two texels.
func addQuad(m *scene.Mesh, width, depth float32, first, last [2]float32) {
	base := uint32(len(m.Positions))
	for _, at := range [4]scene.Vec2{{}, {Y: 1}, {X: 1, Y: 1}, {X: 1}} {
		m.Positions = append(m.Positions, scene.Vec3{X: at.X * width, Y: float32(base), Z: at.Y * depth})
		texel := scene.Vec2{X: first[0] + at.X*(last[0]-first[0]), Y: first[1] + at.Y*(last[1]-first[1])}
		m.Lightmap = append(m.Lightmap, scene.Vec2{X: texel.X + 0.5, Y: texel.Y + 0.5}.Scale(1.0/rectangle))
	}
	m.Triangles = append(m.Triangles, [3]uint32{base, base + 1, base + 2}, [3]uint32{base, base + 2, base + 3})
}

// noisyChunk has two copies of a mesh, and a third that coincides with the first, under random light.
func noisyChunk(mesh *scene.Mesh) *scene.Chunk {
	page, random := scene.NewPage(40, 20), rand.New(rand.NewPCG(1, 2))
	page.Maps = []scene.Map{{Kind: scene.GroupMap, Pix: make([]scene.RGBA, len(page.Pix))}}
	for i := range page.Pix {
		page.Pix[i], page.Maps[0].Pix[i].A = scene.Grey(random.Float32()), random.Float32()
	}
	chunk := &scene.Chunk{Pages: []*scene.Page{page}}
	for _, left := range []float32{2, 20, 2} {
		chunk.Renderers = append(chunk.Renderers, scene.Renderer{
			Object:      scene.Object{Mesh: mesh, Transform: mgl64.Ident4()},
			ScaleOffset: [4]float32{rectangle / 40., rectangle / 20., left / 40, 1. / 20},
		})
	}
	return chunk
}

func texelAt(c *scene.Chunk, renderer int, at place) (x, y float64) {
	r, t := &c.Renderers[renderer], c.Renderers[renderer].Mesh.Triangles[at.triangle]
	uv := r.Mesh.Lightmap[t[0]].Scale(1 - at.u - at.v).Add(r.Mesh.Lightmap[t[1]].Scale(at.u)).Add(r.Mesh.Lightmap[t[2]].Scale(at.v))
	return float64(uv.X*r.ScaleOffset[0]+r.ScaleOffset[2]) * float64(c.Pages[r.Page].Width),
		float64(uv.Y*r.ScaleOffset[1]+r.ScaleOffset[3]) * float64(c.Pages[r.Page].Height)
}

// filtered returns the sum of what an engine reads of a page and of its map.
func filtered(c *scene.Chunk, renderer int, at place) (sum float64) {
	x, y := texelAt(c, renderer, at)
	page := c.Pages[c.Renderers[renderer].Page]
	for i := range page.Pix {
		weight := max(1-math.Abs(float64(i%page.Width)+0.5-x), 0) * max(1-math.Abs(float64(i/page.Width)+0.5-y), 0)
		sum += weight * float64(page.Pix[i].G+page.Maps[0].Pix[i].A)
	}
	return sum
}

func TestMagnifyingKeepsTheLightAndRestoresTheDensity(t *testing.T) {
	mesh := &scene.Mesh{}
	addQuad(mesh, 3, 2, [2]float32{0, 0}, [2]float32{3, 4})      // a quarter and a half of the density
	addQuad(mesh, 1, 1, [2]float32{7, 0}, [2]float32{15, 8})     // twice the density
	addQuad(mesh, 3, 0.01, [2]float32{0, 15}, [2]float32{4, 15}) // a line, at a third
	chunk := noisyChunk(mesh)
	magnified := Magnify(chunk, []float32{0.25, 0.25, 0.25})

	random := rand.New(rand.NewPCG(3, 4))
	for i := range 300 {
		u := random.Float32()
		at := place{int32(i / 3 % len(mesh.Triangles)), u, (1 - u) * random.Float32()}
		if was, now := filtered(chunk, i%3, at), filtered(magnified, i%3, at); math.Abs(was-now) > 1e-3 {
			t.Fatalf("renderer %d read %g at %v, and now reads %g", i%3, was, at, now)
		}
	}
	for chart, want := range [][2]float64{{12, 8}, {8, 8}, {12, 0}} {
		x0, y0 := texelAt(magnified, 1, place{triangle: int32(2 * chart)})
		x1, y1 := texelAt(magnified, 1, place{triangle: int32(2 * chart), v: 1})
		if math.Abs(x1-x0-want[0])+math.Abs(y1-y0-want[1]) > 1e-3 {
			t.Errorf("chart %d spans %.2f by %.2f texels, want %v", chart, x1-x0, y1-y0, want)
		}
	}
	if r := magnified.Renderers; r[0].Mesh != r[1].Mesh || r[0].ScaleOffset != r[2].ScaleOffset {
		t.Error("the copies no longer share their mesh, or those that coincide their texels")
	}
	if Magnify(chunk, []float32{1, 1, 1}) != chunk {
		t.Error("a chunk that is dense enough was laid out again")
	}
	if page := Magnify(chunk, []float32{0.001, 0.001, 0.001}).Pages[0]; len(page.Pix) > 5*len(chunk.Pages[0].Pix) {
		t.Errorf("a density that is out of reach gave a page of %d by %d", page.Width, page.Height)
	}
}

func TestAFootprintCoversItsTexelByArea(t *testing.T) {
	mesh := &scene.Mesh{}
	addQuad(mesh, 1, 1, [2]float32{0, 0}, [2]float32{4, 4})
	addQuad(mesh, 1, 0.03, [2]float32{0, 9}, [2]float32{4, 9}) // two lines share their texels
	addQuad(mesh, 1, 0.01, [2]float32{0, 9}, [2]float32{4, 9})
	chunk := noisyChunk(mesh)
	s := NewSurface(&chunk.Renderers[0], &Page{Shown: chunk.Pages[0]})
	if len(s.spots) != 5*5+5 {
		t.Fatalf("it has %d texels", len(s.spots))
	}
	even := 0
	for _, at := range s.spots {
		var places [8]place
		s.footprint(&at, places[:])
		var onChart [3]int
		for _, p := range append(places[:], at.place) {
			if x, y := texelAt(chunk, 0, p); int(y)*40+int(x) != int(at.index) || p.u <= 0 || p.v <= 0 || p.u+p.v >= 1 {
				t.Fatalf("texel %d has the point %v, at %g, %g", at.index, p, x, y)
			}
			onChart[p.triangle/2]++
		}
		if onChart != [3]int{9, 0, 0} && onChart != [3]int{0, 7, 2} {
			t.Errorf("texel %d has %v points on the charts", at.index, onChart)
		}
		if at.even {
			even++
		}
	}
	if even != 3*3 {
		t.Errorf("%d texels are all on the surface", even)
	}
}
