package intent

import (
	"cmp"
	"slices"

	"kiln/bake/bvh"
	"kiln/scene"
)

// Lengths in metres.
const (
	// Reach is how far from its lamp a bulb can end.
	Reach = 1.0
	// A bulb is no thicker than this, unless it glows. A cupboard is.
	maxThickness = 0.8
	// Pieces that close round a lamp only together, or that are joined to something large, lie this near to it.
	maxHousing = 0.5
	// No room is this small, so here it does not matter which way the faces point.
	maxFlipped = 0.15
)

// piece is faces that share corners and a material.
type piece struct {
	faces  []int
	bounds scene.Box
	whole  bool // it ends within Reach
	clear  bool // it has been taken for a part of the bulb
}

func (p *piece) small(glows bool) bool {
	size := p.bounds.Size()
	slices.Sort(size[:])
	return p.whole && (glows || size[1] <= maxThickness)
}

// crossing is where a ray from the lamp is stopped, or would be if it came so far.
type crossing struct {
	*piece
	at            scene.Vec3
	behind, glows bool
}

// fixture is what lies around a lamp, which is at the origin.
type fixture struct {
	faces      []face
	pieces     []*piece
	directions []scene.Vec3
	crossings  [][]crossing // for each direction, from the nearest
}

// Bulb returns the triangles of each object that shut in a lamp, and are small enough to be a picture of it. The
// objects are those within Reach. A shade, which is open, is no bulb unless it glows.
func (x *Finder) Bulb(lamp *scene.Light, objects []scene.Object) [][]int {
	var f fixture
	box := scene.Box{Min: lamp.Position, Max: lamp.Position}.Grow(Reach)
	for i := range objects {
		f.faces = x.near(f.faces, &objects[i], box)
	}
	if !f.look(lamp, x.Textures) {
		return nil
	}
	f.clearEnclosures()
	// A housing may have several layers.
	for f.clearHousing() {
	}
	found := map[*scene.Object][]int{}
	for _, p := range f.pieces {
		for _, i := range p.faces {
			if p.clear {
				found[f.faces[i].Object] = append(found[f.faces[i].Object], f.faces[i].index)
			}
		}
	}
	triangles := make([][]int, len(objects))
	for i := range objects {
		triangles[i] = found[&objects[i]]
	}
	return triangles
}

// look casts rays the way that the lamp shines, and reports whether enough are stopped for there to be a bulb.
func (f *fixture) look(lamp *scene.Light, textures Textures) bool {
	const rays, maxLayers = 256, 16
	axis, cosine := scene.Vec3{Y: 1}, -1.0
	if !lamp.ShinesAllRound() {
		axis, cosine = lamp.Direction, 0
	}
	tree, hits, stopped := treeOf(f.faces), make([][]bvh.Hit, rays), 0
	for i := range rays {
		f.directions = append(f.directions, capDirection(axis, cosine, i, rays))
		ray := bvh.Ray{Direction: f.directions[i], Near: 1e-4, Far: Reach}
		for range maxLayers {
			hit := closest(tree, ray)
			if hit.Triangle < 0 {
				break
			}
			// A translucent shade lets light out by itself.
			met := &f.faces[hit.Triangle]
			m := met.material()
			if m.Translucency == 0 && !m.Shadowless && textures.opacity(met, float64(hit.U), float64(hit.V)) > 0.5 {
				hits[i] = append(hits[i], hit)
			}
			ray.Near = hit.Distance + 1e-5
		}
		stopped += min(len(hits[i]), 1)
	}
	if stopped < rays/2 {
		return false
	}
	pieceOf := f.findPieces()
	f.crossings = make([][]crossing, rays)
	for i, direction := range f.directions {
		for _, hit := range hits[i] {
			at := &f.faces[hit.Triangle]
			f.crossings[i] = append(f.crossings[i], crossing{
				piece: pieceOf[hit.Triangle], at: direction.Scale(hit.Distance), behind: at.normal().Dot(direction) > 0,
				glows: at.material().Unlit || textures.emission(at, float64(hit.U), float64(hit.V)).Peak() > 0,
			})
		}
	}
	return true
}

// findPieces joins the faces into pieces, and returns that of each.
func (f *fixture) findPieces() []*piece {
	type corner struct {
		object *scene.Object
		part   int
		at     scene.Vec3
	}
	parent, first := make([]int, len(f.faces)), map[corner]int{}
	root := func(i int) int {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	for i, face := range f.faces {
		parent[i] = i
		for _, at := range face.corners {
			key := corner{face.Object, face.part, at}
			if other, shared := first[key]; shared {
				parent[root(i)] = root(other)
			} else {
				first[key] = i
			}
		}
	}
	pieceOf := make([]*piece, len(f.faces))
	for i, face := range f.faces {
		if pieceOf[root(i)] == nil {
			pieceOf[root(i)] = &piece{bounds: scene.EmptyBox(), whole: true}
			f.pieces = append(f.pieces, pieceOf[root(i)])
		}
		p := pieceOf[root(i)]
		pieceOf[i] = p
		p.faces = append(p.faces, i)
		for _, at := range face.corners {
			p.bounds = p.bounds.With(at.Wide())
			p.whole = p.whole && max(at.X, -at.X, at.Y, -at.Y, at.Z, -at.Z) < Reach
		}
	}
	return pieceOf
}

// cover is the outermost crossing of something along each ray that meets it.
type cover []crossing

func (c cover) share(test func(crossing) bool) float64 {
	count := 0
	for _, crossing := range c {
		if test(crossing) {
			count++
		}
	}
	return float64(count) / float64(max(len(c), 1))
}

func (c cover) glows() bool { return c.share(func(c crossing) bool { return c.glows }) > 0.5 }

// isSolid reports whether it is modelled to be seen from outside, as a room is not.
func (c cover) isSolid() bool {
	return c.share(func(c crossing) bool { return c.behind || c.at.Len() < maxFlipped }) > 0.75
}

// narrows reports whether it has a neck: an opening well short of its full width.
func (c cover) narrows() bool {
	var axis scene.Vec3
	for _, crossing := range c {
		axis = axis.Sub(crossing.at.Unit())
	}
	axis = axis.Unit()
	across := func(c crossing) float32 { return c.at.Cross(axis).Len() }
	along := func(c crossing) float32 { return c.at.Unit().Dot(axis) }
	rim := slices.MaxFunc(c, func(a, b crossing) int { return cmp.Compare(along(a), along(b)) })
	widest := slices.MaxFunc(c, func(a, b crossing) int { return cmp.Compare(across(a), across(b)) })
	return across(rim) < 0.85*across(widest)
}

// clearEnclosures takes each piece that is a bulb by itself, with whatever is inside it.
func (f *fixture) clearEnclosures() {
	covers := map[*piece]cover{}
	for _, along := range f.crossings {
		for i, c := range along {
			if !slices.ContainsFunc(along[i+1:], func(later crossing) bool { return later.piece == c.piece }) {
				covers[c.piece] = append(covers[c.piece], c)
			}
		}
	}
	for _, p := range f.pieces {
		c := covers[p]
		share := float64(len(c)) / float64(len(f.directions))
		if share < 0.5 || !c.isSolid() {
			continue
		}
		switch {
		case p.small(c.glows()):
			if share < 0.98 && !c.glows() && (share < 0.8 || !c.narrows()) {
				continue
			}
		case share*c.share(func(c crossing) bool { return c.at.Len() < maxHousing }) > 0.97:
			f.trim(p, c)
		default:
			continue
		}
		for _, inner := range f.pieces {
			inner.clear = inner.clear || inner == p || inner.whole && inner.bounds.Union(p.bounds) == p.bounds
		}
	}
}

// trim cuts a large piece down to the faces around the lamp, such as the head of a lamp post that is one surface.
func (f *fixture) trim(p *piece, c cover) {
	radius := float32(0)
	for _, crossing := range c {
		if distance := crossing.at.Len(); distance < maxHousing {
			radius = max(radius, 1.25*distance)
		}
	}
	p.faces = slices.DeleteFunc(p.faces, func(i int) bool {
		return slices.ContainsFunc(f.faces[i].corners[:], func(at scene.Vec3) bool { return at.Len() > radius })
	})
	p.bounds = scene.EmptyBox() // nothing counts as inside it
}

// clearHousing takes the small pieces that still shut in the lamp together, perhaps against a ceiling or a wall, and
// reports whether there were any. If some of them glow, those are its glass, and the others keep their shadows.
func (f *fixture) clearHousing() bool {
	var small, glowing cover
	stopped := 0
	for _, along := range f.crossings {
		first := slices.IndexFunc(along, func(c crossing) bool { return !c.clear })
		if first < 0 || along[first].at.Len() > maxHousing {
			continue
		}
		stopped++
		c := along[first]
		for _, later := range along[first:] {
			if later.piece == c.piece {
				c = later
			}
		}
		if c.small(c.glows) {
			small = append(small, c)
			if c.glows {
				glowing = append(glowing, c)
			}
		}
	}
	rays := len(f.directions)
	switch {
	case len(glowing) > rays/2 || stopped > rays*9/10 && len(glowing) > rays/4:
		small = glowing
	case stopped < rays*97/100 || len(small) < rays*2/5:
		return false
	}
	if !small.isSolid() {
		return false
	}
	for _, c := range small {
		c.clear = true
	}
	return true
}
