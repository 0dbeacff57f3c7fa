package render

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
	"kiln/scene/quality"
)

// sheet is a page, with what is worked out of it when first asked for.
type sheet struct {
	*scene.Page
	plates  []plate
	outline func() [][2]scene.Vec2 // in texels
}

func newSheet(chunk *scene.Chunk, index int, chartsOf map[*scene.Mesh]func() *charts) sheet {
	page := chunk.Pages[index]
	return sheet{page, platesOf(page), sync.OnceValue(func() (lines [][2]scene.Vec2) {
		for i := range chunk.Renderers {
			if r := &chunk.Renderers[i]; r.Page == index {
				for _, edge := range chartsOf[r.Mesh]().outline {
					lines = append(lines, [2]scene.Vec2{onPage(r.Mesh.Lightmap[edge[0]], r, page), onPage(r.Mesh.Lightmap[edge[1]], r, page)})
				}
			}
		}
		return lines
	})}
}

func (s *sheet) size() image.Point { return image.Pt(s.Width, s.Height) }

// Pages returns the sizes of the chunk's pages.
func (m *Model) Pages() []image.Point {
	sizes := make([]image.Point, len(m.sheets))
	for i := range m.sheets {
		sizes[i] = m.sheets[i].size()
	}
	return sizes
}

// level is one mip level of a plate.
type level struct {
	*scene.Page
	*plate
}

// level returns a view's page, and the mip level of its map.
func (m *Model) level(v PageView) (*sheet, *level, error) {
	switch {
	case len(m.sheets) == 0:
		return nil, nil, fmt.Errorf("chunk %s has no lightmap", m.chunk.ID)
	case v.Page < 0 || v.Page >= len(m.sheets):
		return nil, nil, fmt.Errorf("chunk %s has no page %d: its last is page %d", m.chunk.ID, v.Page, len(m.sheets)-1)
	case v.Mip < 0:
		return nil, nil, fmt.Errorf("there is no mip level %d: the full page is level 0", v.Mip)
	}
	s := &m.sheets[v.Page]
	i := slices.Index(m.Maps(v.Page), cmp.Or(v.Map, ColorMap))
	if i < 0 {
		return nil, nil, fmt.Errorf("chunk %s has no map %q: it has %s", m.chunk.ID, v.Map, strings.Join(m.Maps(v.Page), ", "))
	}
	p := &s.plates[i]
	if v.Mip == 0 {
		return s, &level{p.page(), p}, nil
	}
	return s, &level{p.mips()[min(v.Mip, len(p.mips())-1)], p}, nil
}

// DrawPage draws a page, at an automatic exposure of the given stops.
func (m *Model) DrawPage(ctx context.Context, v PageView, stops float64) (*image.RGBA, error) {
	if err := v.check(); err != nil {
		return nil, err
	}
	if v.Zoom < 0 || !finite(v.Zoom, v.Center[0], v.Center[1]) {
		return nil, fmt.Errorf("a page cannot be zoomed by %g about %v", v.Zoom, v.Center)
	}
	s, level, err := m.level(v)
	if err != nil {
		return nil, err
	}
	if v.Zoom == 0 {
		v = v.Fitted(s.size())
	}
	picture, n := v.blank(), v.samples()
	columns, rows := v.texelsUnder(s.size(), level.Page)
	easel := easel{level, v.developer(stops + math.Log2(whitewash)), v.Coverage}
	for y := 0; y < v.Height && ctx.Err() == nil; y++ {
		for x := range v.Width {
			picture.SetRGBA(x, y, easel.pixel(columns[x*n:][:n], rows[y*n:][:n]))
		}
	}
	if v.Outlines {
		v.drawOutline(picture, s.outline())
	}
	return picture, ctx.Err()
}

// texelsUnder returns the level's column and row under each column and row of samples, or −1.
func (v PageView) texelsUnder(page image.Point, level *scene.Page) (columns, rows []int) {
	index := func(at float64, full, size int) int {
		if at < 0 || at >= float64(full) {
			return -1
		}
		return min(int(at*float64(size)/float64(full)), size-1)
	}
	n := v.samples()
	for i := range max(v.Width, v.Height) * n {
		at := (float64(i) + 0.5) / float64(n)
		x, y := v.onPage(at, at)
		columns, rows = append(columns, index(x, page.X, level.Width)), append(rows, index(y, page.Y, level.Height))
	}
	return columns, rows
}

// easel colours the texels of a page.
type easel struct {
	page      *level
	developer developer
	coverage  bool
}

func (e *easel) pixel(columns, rows []int) color.RGBA {
	var sum scene.RGB
	count := 0
	for _, y := range rows {
		for _, x := range columns {
			if x >= 0 && y >= 0 {
				sum, count = sum.Add(e.texel(x, y)), count+1
			}
		}
	}
	if count == 0 {
		return color.RGBA{}
	}
	return encode(sum.Scale(1 / float32(count)))
}

func (e *easel) texel(x, y int) scene.RGB {
	i := y*e.page.Width + x
	c := e.developer.develop(e.page.Pix[i])
	if e.page.data {
		c = asStored(e.page.Pix[i])
	}
	if !e.coverage {
		return c
	}
	switch e.page.Coverage[i] {
	case scene.Empty:
		return slate.Scale(float32(1 + (x>>2+y>>2)&1))
	case scene.Padding:
		return scene.RGB{R: 0.01, G: 0.08, B: 0.36}.AddScaled(c, 0.15)
	case scene.Buried:
		return magenta.Scale(0.6)
	}
	return c
}

func (v PageView) drawOutline(picture *image.RGBA, lines [][2]scene.Vec2) {
	ink := color.RGBA{70, 240, 200, 255}
	project := func(p scene.Vec2) mgl64.Vec2 {
		return mgl64.Vec2{
			float64(v.Width)/2 + (float64(p.X)-v.Center[0])*v.Zoom,
			float64(v.Height)/2 + (float64(p.Y)-v.Center[1])*v.Zoom*v.pixelAspect(),
		}
	}
	for _, line := range lines {
		walk(project(line[0]), project(line[1]), picture.Rect.Max, func(pixel image.Point, _ float64) {
			picture.SetRGBA(pixel.X, pixel.Y, ink)
		})
	}
}

// Texel returns the texel of a view's mip level that covers one of the full page, or nil.
func (m *Model) Texel(v PageView, at image.Point) (*Texel, error) {
	s, level, err := m.level(v)
	if err != nil || !at.In(image.Rectangle{Max: s.size()}) {
		return nil, err
	}
	i := (2*at.Y+1)*level.Height/(2*s.Height)*level.Width + (2*at.X+1)*level.Width/(2*s.Width)
	texel := &Texel{Light: level.Pix[i], Single: level.single, Coverage: level.Coverage[i]}
	if texel.Coverage != scene.Empty {
		texel.Object = m.objectNear(v.Page, scene.Vec2{X: float32(at.X) + 0.5, Y: float32(at.Y) + 0.5})
	}
	return texel, nil
}

// objectNear returns the object with the triangle nearest to a place on a page.
func (m *Model) objectNear(index int, at scene.Vec2) (object quality.Object) {
	page, least := m.chunk.Pages[index], infinity
	for i := range m.chunk.Renderers {
		r := &m.chunk.Renderers[i]
		if r.Page != index {
			continue
		}
		for _, t := range r.Mesh.Triangles {
			var corners [3]scene.Vec2
			for k, v := range t {
				corners[k] = onPage(r.Mesh.Lightmap[v], r, page).Sub(at)
			}
			if d := distanceToOrigin(corners); d < least {
				object, least = quality.Object{Name: r.Name, File: r.File, ID: r.ID}, d
			}
		}
	}
	return object
}

func distanceToOrigin(triangle [3]scene.Vec2) float32 {
	least, leftOf := infinity, 0
	for i, a := range triangle {
		edge := triangle[(i+1)%3].Sub(a)
		along := clip(-(a.X*edge.X + a.Y*edge.Y) / (edge.X*edge.X + edge.Y*edge.Y))
		least = min(least, a.Add(edge.Scale(along)).Len())
		if side := a.Cross(edge); side > 0 {
			leftOf++
		} else if side < 0 {
			leftOf--
		}
	}
	if leftOf == 3 || leftOf == -3 {
		return 0
	}
	return least
}
