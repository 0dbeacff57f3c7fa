package preview

import (
	"math"
	"slices"

	"kiln/internal/base/unionfind"
	"kiln/scene"
)

// A bake gives few texels to a chart whose light is flat, and an edit may put a shadow there. So a preview starts by
// bringing such charts back to the density that was asked for. Each old texel's middle stays the middle of a new one,
// so bilinear filtering reads the same light as before.

const (
	maxMagnification = 4
	maxSide          = 2048 // of the one page that a magnified chunk has
)

// Magnify returns a chunk that shows the same light, with no chart much coarser than its renderer's texel size, in
// metres. It leaves charts coarser if the pages would grow more than three times, or past maxSide.
func Magnify(chunk *scene.Chunk, texelSizes []float32) *scene.Chunk {
	type rectangle struct {
		page int
		at   [4]float32
		mesh *scene.Mesh
	}
	layouts, first, texels := map[*scene.Mesh]*layout{}, map[rectangle]int{}, 0
	var distinct []int // objects that coincide share their texels
	for i := range chunk.Renderers {
		r := &chunk.Renderers[i]
		if r.Page >= 0 && layouts[r.Mesh] == nil {
			layouts[r.Mesh] = newLayout(r, chunk.Pages[r.Page], texelSizes[i])
		}
		if _, known := first[rectangle{r.Page, r.ScaleOffset, r.Mesh}]; r.Page >= 0 && !known {
			first[rectangle{r.Page, r.ScaleOffset, r.Mesh}], distinct = len(distinct), append(distinct, i)
		}
	}
	for _, page := range chunk.Pages {
		if len(page.Maps) != len(chunk.Pages[0].Maps) {
			return chunk
		}
		texels += len(page.Pix)
	}
	added := func(limit int) (sum int) {
		for _, i := range distinct {
			for _, c := range layouts[chunk.Renderers[i].Mesh].coarse(limit) {
				sum += c.size(limit)[0] * c.size(limit)[1]
			}
		}
		return sum
	}
	limit := maxMagnification
	for added(limit) > 2*texels {
		limit--
	}
	if added(limit) == 0 {
		return chunk
	}

	for _, l := range layouts {
		l.arrange(limit)
	}
	sizes := make([][2]int, len(distinct))
	for k, i := range distinct {
		sizes[k] = layouts[chunk.Renderers[i].Mesh].size
	}
	corners, size := shelve(sizes)
	if max(size[0], size[1]) > maxSide {
		return chunk
	}
	size = [2]int{(size[0] + 3) &^ 3, (size[1] + 3) &^ 3} // as all pages are, for block compression
	page, magnified := pageLike(chunk.Pages[0], size), new(*chunk)
	magnified.Renderers, magnified.Pages = slices.Clone(chunk.Renderers), []*scene.Page{page}
	for i := range magnified.Renderers {
		r := &magnified.Renderers[i]
		if r.Page < 0 {
			continue
		}
		k, l := first[rectangle{r.Page, r.ScaleOffset, r.Mesh}], layouts[r.Mesh]
		if distinct[k] == i {
			l.copyTexels(page, corners[k], chunk.Pages[r.Page], r)
		}
		r.Mesh, r.Page = l.mesh, 0
		for axis, side := range size {
			r.ScaleOffset[axis] = float32(l.size[axis]) / float32(side)
			r.ScaleOffset[2+axis] = float32(corners[k][axis]) / float32(side)
		}
	}
	return magnified
}

// shelve puts rectangles in rows, two texels apart, and returns their corners and the size of the whole. The atlas
// packs closer, but takes longer than the preview does.
func shelve(sizes [][2]int) (corners [][2]int, whole [2]int) {
	const gap = 2
	order, area, width := make([]int, len(sizes)), 0, 0
	for i, size := range sizes {
		order[i], area, width = i, area+(size[0]+gap)*(size[1]+gap), max(width, size[0])
	}
	slices.SortStableFunc(order, func(a, b int) int { return sizes[b][1] - sizes[a][1] })
	corners, width = make([][2]int, len(sizes)), max(width, int(math.Sqrt(float64(area))))
	x, y := 0, 0
	for _, i := range order {
		if x+sizes[i][0] > width {
			x, y = 0, whole[1]+gap
		}
		corners[i], whole = [2]int{x, y}, [2]int{max(whole[0], x+sizes[i][0]), max(whole[1], y+sizes[i][1])}
		x += sizes[i][0] + gap
	}
	return corners, whole
}

func pageLike(model *scene.Page, size [2]int) *scene.Page {
	page := scene.NewPage(size[0], size[1])
	page.Maps = slices.Clone(model.Maps)
	for i := range page.Maps {
		page.Maps[i].Pix = make([]scene.RGBA, len(page.Pix))
	}
	return page
}

// layout is a mesh's rectangle of texels. Once it is arranged, that holds the old one and the magnified charts.
type layout struct {
	mesh    *scene.Mesh
	size    [2]int
	charts  []chart
	chartOf []int32 // by vertex
	whole   chart   // the old rectangle
}

// chart is a box of texels in the old rectangle.
type chart struct {
	first, last [2]int
	factor      [2]int // new texels for each old one
	to          [2]int // its corner in the new rectangle
}

func (c *chart) size(limit int) (size [2]int) {
	for axis := range size {
		size[axis] = (c.last[axis]-c.first[axis])*min(c.factor[axis], limit) + 1
	}
	return size
}

func round(x float32) int { return int(math.Round(float64(x))) }

func newLayout(r *scene.Renderer, page *scene.Page, texelSize float32) *layout {
	l := &layout{mesh: r.Mesh}
	for axis, side := range [2]int{page.Width, page.Height} {
		l.size[axis] = min(max(round(r.ScaleOffset[axis]*float32(side)), 1), side)
	}
	l.whole = chart{last: [2]int{l.size[0] - 1, l.size[1] - 1}, factor: [2]int{1, 1}}
	sets, seen := unionfind.New(len(r.Mesh.Lightmap)), make(map[scene.Vec2]int32, len(r.Mesh.Lightmap))
	for v, uv := range r.Mesh.Lightmap {
		if other, known := seen[uv]; known {
			sets.Join(int32(v), other)
		}
		seen[uv] = int32(v)
	}
	for _, t := range r.Mesh.Triangles {
		sets.Join(int32(t[0]), int32(t[1]))
		sets.Join(int32(t[0]), int32(t[2]))
	}
	var count int
	l.chartOf, count = sets.Number()
	l.charts = slices.Repeat([]chart{{first: l.size}}, count)
	for v, index := range l.chartOf {
		const slack = 1e-2
		for axis, x := range l.inTexels(v) {
			c := &l.charts[index]
			c.first[axis] = max(min(c.first[axis], int(math.Floor(x+slack))), -1)
			c.last[axis] = min(max(c.last[axis], int(math.Ceil(x-slack))), l.size[axis])
		}
	}
	l.measure(r, texelSize)
	return l
}

// inTexels returns where a vertex lies, from the middle of the rectangle's first texel.
func (l *layout) inTexels(v int) [2]float64 {
	uv := l.mesh.Lightmap[v]
	return [2]float64{float64(uv.X)*float64(l.size[0]) - 0.5, float64(uv.Y)*float64(l.size[1]) - 0.5}
}

// measure sets the charts' factors. It fits the squares of a texel's sides to those of the edges' lengths, by least
// squares. An axis along which a chart is collapsed stays as it is.
func (l *layout) measure(r *scene.Renderer, texelSize float32) {
	const prior = 1e-2
	type sums struct{ xx, xy, yy, x, y float64 }
	fits, linear := slices.Repeat([]sums{{prior, 0, prior, prior, prior}}, len(l.charts)), r.Transform.Mat3()
	for _, t := range l.mesh.Triangles {
		f := &fits[l.chartOf[t[0]]]
		for k, a := range t {
			b := t[(k+1)%3]
			from, to := l.inTexels(int(a)), l.inTexels(int(b))
			x, y := (to[0]-from[0])*(to[0]-from[0]), (to[1]-from[1])*(to[1]-from[1])
			edge := linear.Mul3x1(l.mesh.Positions[b].Sub(l.mesh.Positions[a]).Wide())
			length := edge.LenSqr() / float64(texelSize*texelSize)
			f.xx, f.xy, f.yy, f.x, f.y = f.xx+x*x, f.xy+x*y, f.yy+y*y, f.x+x*length, f.y+y*length
		}
	}
	for i, f := range fits {
		det := f.xx*f.yy - f.xy*f.xy
		for axis, square := range [2]float64{(f.x*f.yy - f.y*f.xy) / det, (f.y*f.xx - f.x*f.xy) / det} {
			c := &l.charts[i]
			c.factor[axis] = 1
			if square > 1 && c.last[axis] > c.first[axis] {
				c.factor[axis] = int(min(math.Sqrt(square)+0.5, maxMagnification))
			}
		}
	}
}

// coarse returns the charts that are to be magnified.
func (l *layout) coarse(limit int) (charts []*chart) {
	for i := range l.charts {
		if c := &l.charts[i]; min(max(c.factor[0], c.factor[1]), limit) > 1 {
			charts = append(charts, c)
		}
	}
	return charts
}

// arrange makes room for the magnified charts, and gives the layout a mesh that reads them.
func (l *layout) arrange(limit int) {
	coarse := l.coarse(limit)
	sizes := [][2]int{l.size}
	for _, c := range coarse {
		c.factor, sizes = [2]int{min(c.factor[0], limit), min(c.factor[1], limit)}, append(sizes, c.size(limit))
	}
	if len(coarse) == 0 {
		l.charts = nil
		return
	}
	corners, size := shelve(sizes)
	for i, c := range append([]*chart{&l.whole}, coarse...) {
		c.to = corners[i]
	}
	mesh := new(*l.mesh)
	mesh.Lightmap = make([]scene.Vec2, len(l.chartOf))
	for v, index := range l.chartOf {
		c, at := &l.charts[index], l.inTexels(v)
		if c.factor == l.whole.factor {
			c = &l.whole
		}
		for axis, x := range at {
			x = (x-float64(c.first[axis]))*float64(c.factor[axis]) + float64(c.to[axis])
			at[axis] = (x + 0.5) / float64(size[axis])
		}
		mesh.Lightmap[v] = scene.Vec2{X: float32(at[0]), Y: float32(at[1])}
	}
	l.mesh, l.size = mesh, size
}

// copyTexels fills a new rectangle, whose corner is given, from that of a renderer.
func (l *layout) copyTexels(to *scene.Page, corner [2]int, from *scene.Page, r *scene.Renderer) {
	left, top := round(r.ScaleOffset[2]*float32(from.Width)), round(r.ScaleOffset[3]*float32(from.Height))
	for _, c := range append(l.coarse(maxMagnification), &l.whole) {
		size := c.size(maxMagnification)
		// The ring round it is padding.
		for y := max(-1, -corner[1]-c.to[1]); y <= size[1] && corner[1]+c.to[1]+y < to.Height; y++ {
			for x := max(-1, -corner[0]-c.to[0]); x <= size[0] && corner[0]+c.to[0]+x < to.Width; x++ {
				at := (corner[1]+c.to[1]+y)*to.Width + corner[0] + c.to[0] + x
				resample(to, at, from, float32(left+c.first[0])+float32(x)/float32(c.factor[0]),
					float32(top+c.first[1])+float32(y)/float32(c.factor[1]))
			}
		}
	}
}

// resample sets a texel to what bilinear filtering reads at a place on another page, in texels from the middle of its
// first. The texel is buried if all that it reads is, and else is padding until a surface claims it.
func resample(to *scene.Page, at int, from *scene.Page, x, y float32) {
	x, y = min(max(x, 0), float32(from.Width-1)), min(max(y, 0), float32(from.Height-1))
	left, top := int(x), int(y)
	to.Coverage[at] = scene.Buried
	for j, down := range [2]float32{float32(top+1) - y, y - float32(top)} {
		for i, across := range [2]float32{float32(left+1) - x, x - float32(left)} {
			weight, source := across*down, (top+j)*from.Width+left+i
			if weight == 0 {
				continue
			}
			to.Pix[at] = to.Pix[at].AddScaled(from.Pix[source], weight)
			for k, m := range from.Maps {
				sum := &to.Maps[k].Pix[at]
				sum.RGB, sum.A = sum.AddScaled(m.Pix[source].RGB, weight), sum.A+weight*m.Pix[source].A
			}
			if from.Coverage[source] != scene.Buried {
				to.Coverage[at] = scene.Padding
			}
		}
	}
}
