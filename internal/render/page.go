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

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
	"kiln/scene/quality"
)

// Pages returns the sizes of the chunk's pages.
func (m *Model) Pages() (sizes []image.Point) {
	for _, page := range m.chunk.Pages {
		sizes = append(sizes, image.Pt(page.Width, page.Height))
	}
	return sizes
}

// level is one mip level of a pageMap.
type level struct {
	*scene.Page
	*pageMap
	full image.Point // the size of level 0
}

// level returns the mip level that a view shows.
func (m *Model) level(v PageView) (*level, error) {
	id, pages, maps := m.chunk.ID, m.Pages(), m.Maps(v.Page)
	i := slices.Index(maps, cmp.Or(v.Map, ColorMap))
	switch {
	case len(pages) == 0:
		return nil, fmt.Errorf("chunk %s has no lightmap", id)
	case v.Page < 0 || v.Page >= len(pages):
		return nil, fmt.Errorf("chunk %s has no page %d: its last is page %d", id, v.Page, len(pages)-1)
	case v.Mip < 0:
		return nil, fmt.Errorf("there is no mip level %d: the full page is level 0", v.Mip)
	case i < 0:
		return nil, fmt.Errorf("chunk %s has no map %q: it has %s", id, v.Map, strings.Join(maps, ", "))
	}
	p := &m.maps[v.Page][i]
	if v.Mip == 0 {
		return &level{p.page(), p, pages[v.Page]}, nil
	}
	return &level{p.mips()[min(v.Mip, len(p.mips())-1)], p, pages[v.Page]}, nil
}

// drawPage draws a page, at an automatic exposure of the given stops.
func (m *Model) drawPage(ctx context.Context, v PageView, stops float64) (*image.RGBA, error) {
	if err := v.check(); err != nil {
		return nil, err
	}
	if v.Zoom < 0 || !finite(v.Zoom, v.Center[0], v.Center[1]) {
		return nil, fmt.Errorf("a page cannot be zoomed by %g about %v", v.Zoom, v.Center)
	}
	level, err := m.level(v)
	if err != nil {
		return nil, err
	}
	if v.Zoom == 0 {
		v = v.Fitted(level.full)
	}
	picture, n := v.blank(), v.samples()
	columns, rows := v.texelsUnder(level)
	shader := pageShader{level, v.toneMapper(stops + math.Log2(lightModeAlbedo)), v.Coverage}
	for y := 0; y < v.Height && ctx.Err() == nil; y++ {
		for x := range v.Width {
			picture.SetRGBA(x, y, shader.pixel(columns[x*n:][:n], rows[y*n:][:n]))
		}
	}
	if v.Outlines {
		m.drawOutlines(picture, v)
	}
	return picture, ctx.Err()
}

// texelsUnder returns the level's column and row under each column and row of samples, or −1.
func (v PageView) texelsUnder(level *level) (columns, rows []int) {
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
		columns = append(columns, index(x, level.full.X, level.Width))
		rows = append(rows, index(y, level.full.Y, level.Height))
	}
	return columns, rows
}

// pageShader colours the texels of a page.
type pageShader struct {
	page       *level
	toneMapper toneMapper
	coverage   bool
}

func (e *pageShader) pixel(columns, rows []int) color.RGBA {
	var sum scene.RGB
	count := 0
	for _, y := range rows {
		for _, x := range columns {
			if x >= 0 && y >= 0 {
				sum = sum.Add(e.texel(x, y))
				count++
			}
		}
	}
	if count == 0 {
		return color.RGBA{}
	}
	return encode(sum.Scale(1 / float32(count)))
}

func (e *pageShader) texel(x, y int) scene.RGB {
	i := y*e.page.Width + x
	c := e.toneMapper.apply(e.page.Pix[i])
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

func (m *Model) drawOutlines(picture *image.RGBA, v PageView) {
	plot := func(pixel image.Point, _ float64) { picture.SetRGBA(pixel.X, pixel.Y, color.RGBA{70, 240, 200, 255}) }
	for i := range m.chunk.Renderers {
		r := &m.chunk.Renderers[i]
		if r.Page != v.Page {
			continue
		}
		project := func(vertex uint32) mgl64.Vec2 {
			p := onPage(r.Mesh.Lightmap[vertex], r, m.chunk.Pages[v.Page])
			return v.PixelAt(float64(p.X), float64(p.Y))
		}
		for _, edge := range m.charts[r.Mesh]().outline {
			walk(project(edge[0]), project(edge[1]), picture.Rect.Max, plot)
		}
	}
}

// Texel returns the texel of a view's mip level that covers one of the full page, or nil.
func (m *Model) Texel(v PageView, at image.Point) (*Texel, error) {
	level, err := m.level(v)
	if err != nil || !at.In(image.Rectangle{Max: level.full}) {
		return nil, err
	}
	i := (2*at.Y+1)*level.Height/(2*level.full.Y)*level.Width + (2*at.X+1)*level.Width/(2*level.full.X)
	texel := &Texel{Light: level.Pix[i], Single: level.single, Coverage: level.Coverage[i]}
	if texel.Coverage != scene.Empty {
		texel.Object = m.objectNear(v.Page, scene.Vec2{X: float32(at.X) + 0.5, Y: float32(at.Y) + 0.5})
	}
	return texel, nil
}

// objectNear returns the object with the triangle nearest to a place on a page.
func (m *Model) objectNear(index int, at scene.Vec2) (object quality.Object) {
	page, nearest := m.chunk.Pages[index], infinity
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
			if d := distanceToOrigin(corners); d < nearest {
				object, nearest = quality.Object{Name: r.Name, File: r.File, ID: r.ID}, d
			}
		}
	}
	return object
}

func distanceToOrigin(triangle [3]scene.Vec2) float32 {
	nearest, leftOf := infinity, 0
	for i, a := range triangle {
		edge := triangle[(i+1)%3].Sub(a)
		along := clip(-(a.X*edge.X + a.Y*edge.Y) / (edge.X*edge.X + edge.Y*edge.Y))
		nearest = min(nearest, a.Add(edge.Scale(along)).Len())
		if side := a.Cross(edge); side > 0 {
			leftOf++
		} else if side < 0 {
			leftOf--
		}
	}
	if leftOf == 3 || leftOf == -3 {
		return 0
	}
	return nearest
}
