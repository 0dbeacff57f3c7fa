package trace

import (
	"math/bits"

	"kiln/bake/internal/surface"
)

// This file is the quick way out for a gather's rays.

// resolveFirstHits ends the paths whose first rays have found an even sky or a texel of the cache. They
// are most, and need nothing of materials or lights.
func (t *Tracer) resolveFirstHits(count int, cached *level) {
	p, into := &t.paths, t.paths.into
	var missed, struck slots
	for i := range uint8(count) {
		hit := &p.hits[i%surface.Batch]
		missed.addIf(i, hit.Triangle < 0)
		struck.addIf(i, hit.Triangle >= 0)
		into.distances[i%surface.Batch] = hit.Distance
	}
	var texels [surface.Batch]int32
	found, left := &slots{}, &struck
	if cached != nil {
		left = new(slots)
		t.cache.findOpen(cached, p, &struck, &texels, found, left)
		cached.takeAll(found, &texels, p)
	}
	if sky := t.lights.Sky; sky.Image == nil && t.lights.OtherSkies == nil {
		radiance := &into.radiance[t.lights.SkyGroup]
		for _, i := range missed.all() {
			radiance[i], into.distances[i] = p.throughput[i].Mul(sky.Color), surface.MaxDistance
		}
		missed.count = 0
	}
	var going [2]uint64
	for _, list := range [2]*slots{left, &missed} {
		for _, i := range list.all() {
			going[i/64%2] |= 1 << (i % 64)
		}
	}
	p.count = 0
	for half, set := range going {
		for ; set != 0; set &= set - 1 {
			i, kept := 64*half+bits.TrailingZeros64(set), p.count
			p.rays[kept], p.hits[kept], p.throughput[kept] = p.rays[i], p.hits[i], p.throughput[i]
			p.points[kept].Normal, p.slots[kept] = p.points[i].Normal, uint8(i)
			p.count++
		}
	}
}

// slots lists some of a batch's rays. A branch on what a ray has met is often mispredicted, and sorting the rays into
// lists needs none.
type slots struct {
	count uint8
	list  [256]uint8
}

func (s *slots) all() []uint8 { return s.list[:s.count] }

func (s *slots) addIf(slot uint8, wanted bool) {
	s.list[s.count] = slot
	s.count += oneIf(wanted)
}

func oneIf(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// findOpen sorts some hits into those on a texel of a simple face, with no wall between, and the rest. It notes the
// texels. Each step has a short loop of its own, so that the processor waits for many rays' memory at once.
func (c *cache) findOpen(l *level, p *paths, struck *slots, texels *[surface.Batch]int32, found, left *slots) {
	var usable, plain, split, located, walled slots
	for _, i := range struck.all() {
		hit := &p.hits[i]
		if int(hit.Triangle) >= len(c.faces) {
			left.addIf(i, true)
			continue
		}
		far := hit.Distance >= c.faces[hit.Triangle].nearest
		usable.addIf(i, far)
		left.addIf(i, !far)
	}
	for _, i := range usable.all() {
		f := &c.faces[p.hits[i].Triangle]
		direct := oneIf(f.normal.Dot(p.rays[i].Direction) < 0)&^oneIf(f.split) != 0
		plain.addIf(i, direct)
		split.addIf(i, !direct)
	}
	for _, i := range plain.all() {
		hit := &p.hits[i]
		f := &c.faces[hit.Triangle]
		texels[i] = f.texelAt(f.front.At(hit.U, hit.V))
	}
	for _, i := range split.all() {
		texels[i] = c.faces[p.hits[i].Triangle].locate(&p.hits[i], p.rays[i].Direction)
	}
	for _, i := range usable.all() {
		located.addIf(i, texels[i] >= 0)
		left.addIf(i, texels[i] < 0)
	}
	for _, i := range located.all() {
		at := &l.cells[texels[i]]
		faces, open := oneIf(at.faces(&c.faces[p.hits[i].Triangle])), oneIf(at.open)
		found.addIf(i, faces&open != 0)
		walled.addIf(i, faces&^open != 0)
		left.addIf(i, faces == 0)
	}
	for _, i := range walled.all() {
		seen := c.inClearing(texels[i], &p.rays[i], &p.hits[i])
		found.addIf(i, seen)
		left.addIf(i, !seen)
	}
}

// takeAll is take for some of a batch's first rays, which have found nothing else.
func (l *level) takeAll(found *slots, texels *[surface.Batch]int32, p *paths) {
	for _, i := range found.all() {
		p.into.radiance[0][i] = p.throughput[i].Mul(l.cells[texels[i]].radiance)
	}
	for g, radiance := range l.groups {
		into := &p.into.radiance[g+1]
		for _, i := range found.all() {
			into[i] = p.throughput[i].Mul(radiance[texels[i]])
		}
	}
}
