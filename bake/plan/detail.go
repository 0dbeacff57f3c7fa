package plan

import (
	"math"

	"kiln/scene"
)

// detailArea is the rectangle [x0, z0, x1, z1] that has the full density. It is ring 0, and each ring around it is four
// times as wide as the last, at a quarter of the density. So a backdrop of any size costs few texels.
type detailArea [4]float64

func (a detailArea) width() float64 { return max(a[2]-a[0], a[3]-a[1]) }

// margin returns how far beyond the rectangle a ring ends.
func (a detailArea) margin(ring int) float64 { return a.width() * (math.Ldexp(1, 2*ring) - 1) / 6 }

// rings returns the first and the last that a box lies in.
func (a detailArea) rings(b scene.Box) (first, last int) {
	if a.width() == 0 || b.Empty() {
		return 0, 0
	}
	ringAt := func(distance float64) (ring int) {
		for distance > a.margin(ring) {
			ring++
		}
		return ring
	}
	return ringAt(max(a[0]-b.Max[0], a[1]-b.Max[2], b.Min[0]-a[2], b.Min[2]-a[3])),
		ringAt(max(a[0]-b.Min[0], a[1]-b.Min[2], b.Max[0]-a[2], b.Max[2]-a[3]))
}

// cuts reports whether an object is cut where the rings meet. Any other has the density of its first ring.
func (a detailArea) cuts(o *Object) bool {
	first, last := a.rings(o.Bounds)
	size := o.Bounds.Size()
	return first < last && max(size[0], size[2]) > a.width() &&
		o.Lightmapped() && !o.Options.KeepWhole && o.Options.UV2 != scene.UV2Keep
}

// cutRings peels the rings off an object from the outside in, each as four strips.
func (c *cutter) cutRings(polygons []polygon) error {
	area, whole := detailArea(c.Lightmap.DetailArea), *c.whole
	first, last := area.rings(whole.Bounds)
	for ring := last; ring >= first; ring-- {
		strips := [][]polygon{polygons}
		if ring > first {
			strips = make([][]polygon, 4)
			margin := area.margin(ring - 1)
			for i, axis := range [2]int{0, 2} {
				strips[i], polygons = part(polygons, axis, area[i]-margin)
				polygons, strips[i+2] = part(polygons, axis, area[i+2]+margin)
			}
		}
		c.whole = new(whole)
		c.whole.Density = math.Ldexp(whole.Density, 2*(first-ring))
		for _, strip := range strips {
			done, err := c.finish(strip, false)
			if err == nil && !done {
				err = c.cut(strip, 0)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
