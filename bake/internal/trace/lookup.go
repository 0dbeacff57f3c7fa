package trace

import (
	"math/bits"

	"kiln/bake/bvh"
	"kiln/bake/internal/atlas"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// This file finds the texels of the cache that a batch of rays has landed on. Each step has a short loop of its own, so
// that the processor waits for many rays' memory at once.

// face is where one of the world's faces lies in a layout. It fills a cache line.
type face struct {
	normal  scene.Vec3
	nearest float32       // from closer than this, a texel is too coarse a picture of its surface
	roots   [2]int32      // in the layout's cuts, by side
	front   texel.Mapping // unless it is cut
	width   int32         // of the layout
	plain   bool          // whether it casts shadows and does not emit, so that a first ray can end on it
	target  *texel.Target
}

// mapFaces finds where each of a world's lies.
func (c *cache) mapFaces(t *pool.Task, world *surface.World) {
	targets := c.targets
	c.faces = make([]face, len(world.Faces))
	t.For(len(c.faces), cacheTile, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			c.faces[i].roots = [2]int32{atlas.NoTriangle, atlas.NoTriangle}
		}
	})
	t.ForSized(len(targets), cacheTile, func(i int) int { return len(targets[i].Faces) }, func(t *pool.Task, i int) {
		t.For(len(targets[i].Faces), cacheTile, func(_ *pool.Task, from, to int) {
			for triangle := from; triangle < to; triangle++ {
				if index := targets[i].Faces[triangle]; !world.Faces[index].Translucent() {
					c.faces[index] = newFace(&world.Faces[index], &targets[i], int32(triangle))
				}
			}
		})
	})
}

// newFace returns where a face lies. It must not be translucent, since a texel knows nothing of the light behind it.
func newFace(f *surface.Face, target *texel.Target, triangle int32) face {
	const nearestShare = 0.2 // of a texel
	r := target.Raster
	found := face{
		normal: f.Normal, nearest: nearestShare * target.Size,
		roots: [2]int32{r.Root(triangle, 0), r.Root(triangle, 1)},
		width: int32(r.Width), plain: f.CastsShadows() && !f.Material.Emits, target: target,
	}
	if root := found.roots[0]; root < 0 && root != atlas.NoTriangle {
		found.front = r.Mapping(^root)
	}
	return found
}

// lanes is how many paths are looked up together.
const lanes = 64

// mask has a bit for each of them. A branch on what a ray has met is often mispredicted, and a mask needs none.
type mask uint64

func bitIf(lane int, set bool) mask {
	var bit mask
	if set {
		bit = 1
	}
	return bit << (lane & (lanes - 1))
}

func (m mask) all(yield func(lane int) bool) {
	for ; m != 0 && yield(bits.TrailingZeros64(uint64(m))&(lanes-1)); m &= m - 1 {
	}
}

// lookup is a run of a batch's paths.
type lookup struct {
	first, count int
	rays         *[lanes]bvh.Ray
	hits         *[lanes]bvh.Hit
	throughput   *[lanes]scene.RGB
	slots        *[lanes]uint8

	places [lanes]scene.Vec2 // in their layouts
	texels [lanes]int32
}

// start takes up the paths from one on.
func (k *lookup) start(p *paths, first int) {
	k.first, k.count = first, min(p.count-first, lanes)
	k.rays, k.hits = (*[lanes]bvh.Ray)(p.rays[first:]), (*[lanes]bvh.Hit)(p.hits[first:])
	k.throughput, k.slots = (*[lanes]scene.RGB)(p.throughput[first:]), (*[lanes]uint8)(p.slots[first:])
}

// findPlaces returns the hits that have a place in a layout, and notes those places.
func (k *lookup) findPlaces(faces []face) (placed, special mask) {
	var struck, cut mask
	for i := range k.hits[:k.count] {
		struck |= bitIf(i, uint(k.hits[i].Triangle) < uint(len(faces)))
	}
	for i := range struck.all {
		hit := &k.hits[i]
		f := &faces[hit.Triangle]
		behind := bitIf(0, f.normal.Dot(k.rays[i].Direction) >= 0)
		root := f.roots[behind]
		k.texels[i], k.places[i] = root, f.front.At(hit.U, hit.V)
		placed |= (bitIf(0, root != atlas.NoTriangle) & bitIf(0, hit.Distance >= f.nearest)) << i
		cut |= (behind | bitIf(0, root >= 0)) << i
		special |= bitIf(i, !f.plain)
	}
	cut &= placed
	for i := range cut.all {
		hit := &k.hits[i]
		k.texels[i] = atlas.Leaf(faces[hit.Triangle].target.Raster.Cuts, k.texels[i], scene.Vec2{X: hit.U, Y: hit.V})
	}
	for i := range cut.all {
		hit := &k.hits[i]
		k.places[i] = faces[hit.Triangle].target.Raster.Place(k.texels[i], hit.U, hit.V)
	}
	return placed, special
}

// findTexels notes those at the places. It returns the hits that are known to be in sight of theirs, and those that a
// wall may part from them.
func (k *lookup) findTexels(c *cache, l *level, placed mask) (seen, walled mask) {
	var found, alike, open mask
	for i := range placed.all {
		f := &c.faces[k.hits[i].Triangle]
		x, y, width, texels := int(k.places[i].X), int(k.places[i].Y), int(f.width), f.target.Texels
		if index := y*width + x; uint(x) < uint(width) && uint(index) < uint(len(texels)) {
			k.texels[i] = texels[index]
			found |= bitIf(i, k.texels[i] >= 0)
		}
	}
	for i := range found.all {
		// The texel's light must have been found on a surface that lies as the face does, on either side.
		at := &l.cells[k.texels[i]]
		cosine := at.normal.Dot(c.faces[k.hits[i].Triangle].normal)
		alike |= bitIf(i, cosine*cosine > 0.64)
		open |= bitIf(i, at.open)
	}
	if crossed := alike &^ open; c.clearings != nil {
		for i := range crossed.all {
			open |= bitIf(i, c.clearings[k.texels[i]].Holds(&k.rays[i], k.hits[i].Distance))
		}
	}
	return alike & open, alike &^ open
}

// take adds the light of some paths' texels to what they have found.
func (k *lookup) take(l *level, seen mask, into *rayResults) {
	for i := range seen.all {
		into.add(0, k.slots[i], k.throughput[i].Mul(l.cells[k.texels[i]].radiance))
	}
	for g, radiance := range l.groups {
		for i := range seen.all {
			into.add(g+1, k.slots[i], k.throughput[i].Mul(radiance[k.texels[i]]))
		}
	}
}

// resolveFirstHits ends the paths whose first rays have found an even sky or a texel of the cache. They
// are most, and need nothing of materials or lights.
func (t *Tracer) resolveFirstHits(cached *level) {
	p, k, sky, kept := &t.paths, &t.lookup, t.lights.Sky, 0
	for first := 0; first < p.count; first += lanes {
		k.start(p, first)
		var missed, ended mask
		distances := (*[lanes]float32)(p.into.distances[first:])
		for i := range k.hits[:k.count] {
			distances[i] = k.hits[i].Distance
			missed |= bitIf(i, k.hits[i].Triangle < 0)
		}
		if cached != nil {
			placed, special := k.findPlaces(t.cache.faces)
			ended, _ = k.findTexels(t.cache, cached, placed&^special)
			k.take(cached, ended, p.into)
		}
		if sky.Image == nil && t.lights.OtherSkies == nil {
			radiance := (*[lanes]scene.RGB)(p.into.radiance[t.lights.SkyGroup][first:])
			for i := range missed.all {
				radiance[i], distances[i] = k.throughput[i].Mul(sky.Color), surface.MaxDistance
			}
			ended |= missed
		}
		for i := range ((1<<k.count - 1) &^ ended).all {
			p.rays[kept], p.hits[kept], p.throughput[kept] = k.rays[i], k.hits[i], k.throughput[i]
			p.points[kept].Normal, p.slots[kept] = p.points[first+i].Normal, k.slots[i]
			kept++
		}
	}
	p.count = kept
}

// readCache ends the paths that have landed on a texel of the cache. Where a wall runs through the
// texel, a short ray makes sure that its light was found on the side that the path is on.
func (t *Tracer) readCache(cached *level) {
	p, k, c := &t.paths, &t.lookup, t.cache
	for first := 0; first < p.count; first += lanes {
		k.start(p, first)
		placed, _ := k.findPlaces(c.faces)
		seen, walled := k.findTexels(c, cached, placed)
		rays := t.shadows.rays[:0]
		for i := range walled.all {
			hit := &k.hits[i]
			f := &c.faces[hit.Triangle]
			normal := f.normal
			if normal.Dot(k.rays[i].Direction) >= 0 {
				normal = normal.Scale(-1)
			}
			origin := t.Position(hit.Triangle, hit.U, hit.V).AddScaled(normal, t.Faces[hit.Triangle].Offset)
			from := surface.Point{Origin: origin, GeometricNormal: normal}
			rays = append(rays, texel.Sightline(&from, &c.texels[k.texels[i]].Point, f.target.Size))
		}
		blocked := t.Blocked(rays)
		for i := range walled.all {
			seen, blocked = seen|bitIf(i, !blocked[0]), blocked[1:]
		}
		k.take(cached, seen, p.into)
		for i := range seen.all {
			k.hits[i].Triangle = -1
		}
	}
}
