package trace

import (
	"math"

	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/bake/light"
	"kiln/scene"
)

// views are what a batch of rays has seen, by slot.
type views struct {
	directions [surface.Batch]scene.Vec3
	distances  [surface.Batch]float32
	found      [light.MostGroups][surface.Batch]scene.RGB // the radiance of each light group
}

func (v *views) add(group int, slot uint8, radiance scene.RGB) {
	v.found[group][slot] = v.found[group][slot].Add(radiance)
}

// frames are a texel's sites, made ready to send rays from in turn.
type frames struct {
	all         [texel.MostSites]frame
	count, next int
}

type frame struct {
	surface.Point
	tangent, bitangent scene.Vec3
}

// set takes the sites. Start, from 0 up to 1, chooses the one to begin with.
func (f *frames) set(sites []texel.Site, start float32) {
	f.count, f.next = len(sites), int(start*float32(len(sites)))
	for i := range sites {
		f.all[i].Point = sites[i].Point
		if i > 0 && sites[i].Normal == sites[i-1].Normal {
			f.all[i].tangent, f.all[i].bitangent = f.all[i-1].tangent, f.all[i-1].bitangent
		} else {
			f.all[i].tangent, f.all[i].bitangent = sites[i].Normal.Basis()
		}
	}
}

// shares say, by slot, how much each ray counts: above zero in the first half of its run, and below
// in the second, since the difference between the halves is the draw of noise.
type shares [surface.Batch]float32

// fill sets, from a slot on, the shares of some rays of a run of count.
func (s *shares) fill(slot, from, to, count int, each float32) {
	for i := from; i < to; i++ {
		s[slot+i-from] = each
		if 2*i >= count {
			s[slot+i-from] = -each
		}
	}
}

// gather adds the light that rays find by looking evenly about from the sites. Rivalry is how many
// rays are aimed at each kind of source for each of these.
func (t *Tracer) gather(sites []texel.Site, rays, bounces int, rivalry float32) {
	sequence := t.sequence.Stream(gatherStream)
	t.frames.set(sites[:min(len(sites), rays)], 0)
	for first := 0; first < rays; first += surface.Batch {
		count := min(rays-first, surface.Batch)
		for i := range count {
			t.paths.squares[i].X, t.paths.squares[i].Y = sequence.At(first + i)
		}
		t.look(&t.frames, count, bounces, rivalry, &t.views)
		t.shares.fill(0, first, first+count, rays, 1/float32(rays))
		t.tally(&t.views, count)
		if t.cache != nil {
			t.notice(&t.views, count, sites[0].Origin)
		}
	}
	if rays > 1 && rays%2 == 1 {
		t.result.evenHalves(1 / float32(rays))
	}
}

// look sends a ray for each of the batch's first count points of the unit square.
func (t *Tracer) look(f *frames, count, bounces int, rivalry float32, into *views) {
	p := &t.paths
	// The square is warped in one loop and turned in the next, so that each has a short chain of steps.
	for i, at := range p.squares[:count] {
		x, y := sample.Disc(at.X, at.Y)
		into.directions[i] = scene.Vec3{X: x, Y: y, Z: sample.Sqrt(1 - x*x - y*y)}
	}
	next := f.next
	for i, d := range into.directions[:count] {
		from := &f.all[next]
		next++
		if next == f.count {
			next = 0
		}
		direction := from.Above(from.tangent.Scale(d.X).AddScaled(from.bitangent, d.Y).AddScaled(from.Normal, d.Z))
		p.rays[i], p.points[i].Normal, into.directions[i] = bvh.Ray{Origin: from.Origin, Direction: direction, Far: surface.Endless}, from.Normal, direction
	}
	f.next = next
	t.follow(count, bounces, rivalry, into)
}

// tally counts what some rays have seen in the result, each for its share.
func (t *Tracer) tally(v *views, count int) {
	r := &t.result
	for group := range t.lights.Groups {
		var sum, signed scene.RGB
		for i, radiance := range v.found[group][:count] {
			sum, signed = sum.AddScaled(radiance, abs(t.shares[i])), signed.AddScaled(radiance, t.shares[i])
		}
		seen := Estimate{sum, signed.Luminance()}
		r.Light.Gathered, r.Groups[group].Gathered = r.Light.Gathered.Add(seen), r.Groups[group].Gathered.Add(seen)
		for i := 0; t.options.Direction && i < count; i++ {
			r.Towards[1] = r.Towards[1].AddScaled(v.directions[i], abs(t.shares[i])*v.found[group][i].Luminance())
		}
	}
	for i := 0; t.options.occlusion() && i < count; i++ {
		one := Estimate{scene.Grey(abs(t.shares[i])), t.shares[i]}
		if v.distances[i] > t.options.AODistance {
			r.Open = r.Open.Add(one)
		}
		if v.distances[i] == surface.Endless {
			r.Sky, r.Bent = r.Sky.Add(one), r.Bent.AddScaled(v.directions[i], one.Mean.G)
		}
	}
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
