package render

import (
	"math"
	"sync/atomic"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/scene"
)

const (
	patchSide  = 8   // texels of a shadow map that are drawn together
	filterSide = 4   // as wide as the dither, which it therefore smooths away
	fadeStart  = 0.8 // of the shadow distance
)

// splits are how far each cascade reaches, as shares of the shadow distance.
var splits = [...]float64{1.0 / 15, 3.0 / 15, 7.0 / 15, 1}

// bayer orders the texels of the dither.
var bayer = [filterSide][filterSide]float32{{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}}

// cascades are a sun's cascaded shadow maps, read with percentage-closer filtering (Reeves et al. 1987).
// Each covers a ball round the eye, so turning changes nothing. Its
// texels are counted from the world's origin, so moving only changes which of them it holds.
type cascades struct {
	right, up, forward mgl64.Vec3 // the sun's own space
	centre             mgl64.Vec3
	depthOrigin        float64 // the depth that the maps' depths are measured from
	maps               [len(splits)]shadowMap
	casters            []caster
}

// shadowMap is drawn a patch at a time, as it is read, so what the picture does not see costs nothing.
type shadowMap struct {
	reach, texel float64 // metres
	left, top    int     // its first patch
	side         int     // in patches
	patches      []atomic.Pointer[patch]
}

// patch holds the depth at which the sun is stopped in each texel.
type patch [patchSide * patchSide]float32

type caster struct {
	*Model
	box scene.Box // in the sun's space
}

// shadowMapSide suits a shadow map to a picture of some height.
func shadowMapSide(height int) int {
	side := 256
	for side < 4*height && side < 2048 {
		side *= 2
	}
	return side
}

func newCascades(direction scene.Vec3, centre mgl64.Vec3, distance float64, side int, models []*Model) *cascades {
	c := &cascades{centre: centre}
	c.right, c.up, c.forward = Camera{Target: direction.Wide()}.axes()
	middle := c.local(centre)
	c.depthOrigin = middle[2]
	for i, share := range splits {
		const margin = 2 // patches, for the filter and for snapping
		m := &c.maps[i]
		m.reach, m.texel = share*distance, 2*share*distance/float64(side)
		m.side = side/patchSide + 2*margin
		m.left = int(math.Floor(middle[0]/m.texel/patchSide)) - m.side/2
		m.top = int(math.Floor(middle[1]/m.texel/patchSide)) - m.side/2
		m.patches = make([]atomic.Pointer[patch], m.side*m.side)
	}
	for _, m := range models {
		if m.bounds.Empty() {
			continue
		}
		box := scene.EmptyBox()
		for _, corner := range corners(m.bounds) {
			box = box.With(c.local(corner))
		}
		c.casters = append(c.casters, caster{m, box.Grow(0.01)})
	}
	return c
}

func (c *cascades) local(p mgl64.Vec3) mgl64.Vec3 {
	return mgl64.Vec3{p.Dot(c.right), p.Dot(c.up), p.Dot(c.forward)}
}

// fade returns how far real-time shadows have given way at a point, from 0 to 1.
func (c *cascades) fade(at mgl64.Vec3) float32 {
	return clip(float32((at.Sub(c.centre).Len()/c.maps[len(c.maps)-1].reach - fadeStart) / (1 - fadeStart)))
}

// sunlight returns the share of the sun that reaches a point of a surface.
func (c *cascades) sunlight(at, normal mgl64.Vec3) float32 {
	distance := at.Sub(c.centre).Len()
	for i := range c.maps {
		if m := &c.maps[i]; distance < m.reach {
			return c.filter(m, c.local(at.Add(normal.Mul(m.texel/2))), c.local(normal))
		}
	}
	return 1
}

// filter averages a square of texels round a point in the sun's space. Each is compared with the
// surface's own plane where that is nearer the sun, so a slope does not shade itself.
func (c *cascades) filter(m *shadowMap, at, normal mgl64.Vec3) (lit float32) {
	const minCosine = 0.05 // the cosine below which a slope is taken to get no steeper
	u, v := at[0]/m.texel-filterSide/2, at[1]/m.texel-filterSide/2
	left, top := math.Floor(u), math.Floor(v)
	fu, fv := float32(u-left), float32(v-top)
	slope := m.texel / max(-normal[2], minCosine)
	slopeU, slopeV := float32(normal[0]*slope), float32(normal[1]*slope)
	depth := float32(at[2] - c.depthOrigin - m.texel)
	for j, height := range [...]float32{1 - fv, 1, 1, 1, fv} {
		for i, width := range [...]float32{1 - fu, 1, 1, 1, fu} {
			plane := slopeU*(float32(i)+0.5-filterSide/2-fu) + slopeV*(float32(j)+0.5-filterSide/2-fv)
			if c.depth(m, int(left)+i, int(top)+j) >= depth+min(plane, 0) {
				lit += width * height
			}
		}
	}
	return lit / (filterSide * filterSide)
}

// depth reads a texel. Threads that race to draw its patch draw the same.
func (c *cascades) depth(m *shadowMap, x, y int) float32 {
	u, v := uint(x-m.left*patchSide), uint(y-m.top*patchSide)
	slot := &m.patches[v/patchSide*uint(m.side)+u/patchSide]
	p := slot.Load()
	if p == nil {
		p = c.draw(m.texel, x-int(u%patchSide), y-int(v%patchSide))
		slot.Store(p)
	}
	return p[v%patchSide*patchSide+u%patchSide]
}

var openPatch = func() (p patch) {
	for i := range p {
		p[i] = infinity
	}
	return p
}()

// draw returns the patch whose first texel is given.
func (c *cascades) draw(texel float64, left, top int) *patch {
	area := scene.Box{
		Min: mgl64.Vec3{float64(left) * texel, float64(top) * texel, -math.MaxFloat64},
		Max: mgl64.Vec3{float64(left+patchSide) * texel, float64(top+patchSide) * texel, math.MaxFloat64},
	}
	p := &openPatch
	for i := range c.casters {
		if from := &c.casters[i]; from.box.Overlaps(area) {
			if p == &openPatch {
				p = new(openPatch)
			}
			c.cast(p, from, area.Min, texel)
		}
	}
	return p
}

// cast adds a caster to a patch. A patch is a whole number of dithers wide, so a texel's place in it
// is also its place in the world's pattern.
func (c *cascades) cast(p *patch, from *caster, corner mgl64.Vec3, texel float64) {
	var (
		rays    [len(p)]bvh.Ray
		hits    [len(p)]bvh.Hit
		texels  [len(p)]int
		through [len(p)]float32
		passed  [len(p)]bvh.Hit // the last
	)
	start, first := float32(from.box.Min[2]-c.depthOrigin), c.forward.Mul(from.box.Min[2]).Sub(from.origin)
	for i := range p {
		x, y := corner[0]+(float64(i%patchSide)+0.5)*texel, corner[1]+(float64(i/patchSide)+0.5)*texel
		origin := scene.Narrow(first.Add(c.right.Mul(x)).Add(c.up.Mul(y)))
		rays[i] = from.ray(bvh.Ray{Origin: origin, Direction: scene.Narrow(c.forward), Far: p[i] - start})
		texels[i], through[i] = i, 1
	}
	for count, holes := len(p), 0; count > 0 && holes < maxHoles; holes++ {
		from.accel.Closest(rays[:count], hits[:])
		kept := 0
		for k, hit := range hits[:count] {
			if hit.Triangle < 0 {
				continue
			}
			i := texels[k]
			if holes == 0 || !from.twins(passed[i], hit, rays[k].Direction) {
				through[i] *= from.passes(hit)
			}
			passed[i] = hit
			if through[i]*filterSide*filterSide < bayer[i/patchSide%filterSide][i%filterSide]+0.5 {
				p[i] = start + hit.Distance
				continue
			}
			rays[kept], texels[kept] = rays[k], i
			rays[kept].Near = beyond(hit.Distance)
			kept++
		}
		count = kept
	}
}

// twins reports whether two hits in a row are the front and the back of one face, which dims light only once.
func (m *Model) twins(first, second bvh.Hit, direction scene.Vec3) bool {
	const widest = 5e-4 // metres; the bake puts backs 0.2 mm behind, and further at a crease
	a, b := &m.faces[first.Triangle], &m.faces[second.Triangle]
	apart := (second.Distance - first.Distance) * -a.normal.Dot(direction)
	return a.part == b.part && a.normal.Dot(b.normal) < -0.9 && max(apart, -apart) < widest+2*m.gap
}

// passes returns the share of light that goes through a hit, from either side.
func (m *Model) passes(hit bvh.Hit) float32 {
	part := &m.parts[m.faces[hit.Triangle].part]
	if part.Shadowless {
		return 1
	}
	material := part.material
	if material.AlphaMode == scene.AlphaOpaque && material.Transmission == 0 {
		return 0
	}
	base := m.surface(hit).baseColor()
	if material.AlphaMode == scene.AlphaMask && base.A < material.AlphaCutoff {
		return 1
	}
	if material.AlphaMode != scene.AlphaBlend {
		base.A = 1
	}
	return 1 - base.A + base.A*material.Transmission*base.Luminance()
}
