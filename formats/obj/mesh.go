package obj

import (
	"math"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/source"
	"kiln/formats/internal/surface"
	"kiln/scene"
)

// noColor marks a vertex without a colour. Its alpha alone marks one without alpha.
var noColor = mgl64.Vec4{-1, -1, -1, -1}

// originStep is the grid of objects' origins. One near the world's origin keeps that, and one far
// from it keeps its precision in float32.
const originStep = 4096

// welder numbers the different corners of one object at a time.
type welder struct {
	corners []corner
	first   []uint32          // by position: the first corner there, if it is of this object
	others  map[corner]uint32 // the rest
}

func (w *welder) number(c corner) uint32 {
	fresh, first := uint32(len(w.corners)), w.first[c.position]
	switch {
	case first >= fresh || w.corners[first].position != c.position:
		w.first[c.position] = fresh
	case w.corners[first] == c:
		return first
	default:
		if known, ok := w.others[c]; ok {
			return known
		}
		w.others[c] = fresh
	}
	w.corners = append(w.corners, c)
	return fresh
}

func (l *loader) addObjects() error {
	w := &welder{first: make([]uint32, len(l.positions)+1)}
	for _, o := range l.objects {
		w.corners = w.corners[:0]
		w.others = map[corner]uint32{}
		m := &scene.Mesh{}
		out := scene.Object{Name: strings.ToValidUTF8(o.name, "\ufffd"), Mesh: m}
		out.ID = source.DerivedID("", out.Name)
		for _, p := range o.parts {
			m.Triangles = slices.Grow(m.Triangles, len(p.triangles))
			w.corners = slices.Grow(w.corners, len(p.triangles))
			for _, t := range p.triangles {
				m.Triangles = append(m.Triangles, [3]uint32{w.number(t[0]), w.number(t[1]), w.number(t[2])})
			}
			material, err := l.library.material(p.material)
			if err != nil {
				return err
			}
			m.PartEnds = append(m.PartEnds, len(m.Triangles))
			out.Materials = append(out.Materials, material)
			p.triangles = nil
		}
		origin := l.positions[w.corners[0].position-1]
		for i, v := range origin {
			origin[i] = originStep * math.Floor(v/originStep+0.5)
		}
		l.addVertices(m, w.corners, origin)
		surface.FillNormals(m)
		out.Transform = mgl64.Translate3D(origin.Elem())
		l.out.Objects = append(l.out.Objects, out)
	}
	l.library.dropUnusedImages()
	return nil
}

func (l *loader) addVertices(m *scene.Mesh, corners []corner, origin mgl64.Vec3) {
	m.Positions, m.Normals = make([]scene.Vec3, len(corners)), make([]scene.Vec3, len(corners))
	m.SourceVertices = make([]uint32, len(corners))
	if l.colors != nil {
		m.Colors = make([]scene.RGBA, len(corners))
	}
	for i, c := range corners {
		m.Positions[i] = scene.Narrow(l.positions[c.position-1].Sub(origin))
		m.SourceVertices[i] = uint32(c.position - 1)
		if c.normal > 0 {
			m.Normals[i] = l.normals[c.normal-1]
		} else if c.normal < 0 {
			m.Normals[i] = surface.Unit(l.smoothed[-c.normal-1])
		}
		if c.uv > 0 {
			if m.UV0 == nil {
				m.UV0 = make([]scene.Vec2, len(corners))
			}
			m.UV0[i] = l.uvs[c.uv-1]
		}
		if m.Colors != nil {
			m.Colors[i] = l.color(int(c.position - 1))
		}
	}
}

// color returns a vertex's colour. Files hold sRGB, from 0 to 1 or from 0 to 255.
func (l *loader) color(position int) scene.RGBA {
	c, full := noColor, 1.0
	if position < len(l.colors) {
		c = l.colors[position]
	}
	if l.colorPeak >= 2 {
		full = 255
	}
	for i, v := range c {
		v /= full
		switch {
		case c[i] == noColor[i]:
			c[i] = 1
		case i == 3:
			c[i] = v
		default:
			c[i] = scene.FromSRGB(v)
		}
	}
	return surface.Reflectance(c)
}
