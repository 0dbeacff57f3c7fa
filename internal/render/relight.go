package render

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/bake/light"
	"kiln/scene"
)

// An edit to a light takes some tenths of a second to reach the pages. Until it does, the renderer estimates the direct
// light that the pages hold, and puts the new in its place.

// Lighting is the light of a world, at one moment. Nothing changes it once the Viewer has it.
type Lighting struct {
	Lamps []scene.Light // those that are on
	Sky   scene.RGB     // what multiplies the sky
}

// SetLighting says what the chunks that are reloaded from now on were lit by. A plan says so too.
func (v *Viewer) SetLighting(l *Lighting) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.lighting = l
}

// Expect says what the light is about to be, if the folder has not heard of it yet. It also holds the automatic
// exposure, which would otherwise undo an edit.
func (v *Viewer) Expect(l *Lighting) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.expected = l
}

// relight is one source whose direct light is to change, on the chunks that hold some Lighting.
type relight struct {
	held    *Lighting
	lamp    *scene.Light // nil for the sky
	was, is scene.RGB
}

// maxRelights bounds the shadow rays of a picture. More changes than that wait for the pages.
const maxRelights = 8

// relights returns what turns one Lighting into another. Sky is its mean radiance, before it is multiplied.
func relights(held, wanted *Lighting, sky scene.RGB) (all []relight) {
	if held.Sky != wanted.Sky {
		all = append(all, relight{held, nil, sky.Mul(held.Sky), sky.Mul(wanted.Sky)})
	}
	type shape struct {
		id        string
		position  mgl64.Vec3
		direction scene.Vec3
	}
	index := map[shape]int{}
	for side, lamps := range [][]scene.Light{held.Lamps, wanted.Lamps} {
		for i := range lamps {
			l := &lamps[i]
			if l.Mode != scene.Baked && l.Mode != scene.Subtractive {
				continue
			}
			key := shape{l.ID, l.Position, l.Direction}
			if _, ok := index[key]; !ok {
				index[key] = len(all)
				all = append(all, relight{held: held, lamp: l})
			}
			r := &all[index[key]]
			*[]*scene.RGB{&r.was, &r.is}[side] = l.Color.Scale(l.Intensity)
		}
	}
	all = slices.DeleteFunc(all, func(r relight) bool { return r.was == r.is })
	if len(all) > maxRelights {
		return nil
	}
	return all
}

// anticipate gives a list the light that is expected, in place of what its items hold.
func (v *Viewer) anticipate(list *drawList) {
	v.mu.Lock()
	planned, wanted := v.staged, cmp.Or(v.expected, v.lighting)
	v.mu.Unlock()
	if planned == nil {
		return
	}
	sky := divide(list.Sky, planned.Sky)
	if planned.Sky != wanted.Sky {
		list.SkyGain = new(divide(wanted.Sky, planned.Sky))
	}
	list.Lights = slices.Clone(list.Lights)
	for i, l := range list.Lights {
		own := func(other scene.Light) bool { return other.ID == l.ID && l.Placement == "" }
		if at := slices.IndexFunc(wanted.Lamps, own); at >= 0 && wanted != planned {
			list.Lights[i] = wanted.Lamps[at]
			list.Lights[i].Channel = l.Channel
		}
	}
	seen := map[*Lighting]bool{nil: true, wanted: true}
	for _, item := range list.Items {
		if item.Model != nil && !seen[item.held] && len(list.relights) < 2*maxRelights {
			seen[item.held] = true
			list.relights = append(list.relights, relights(item.held, wanted, sky)...)
		}
	}
}

// divide takes anything over zero for zero.
func divide(a, b scene.RGB) scene.RGB {
	channel := func(a, b float32) float32 {
		if b > 0 {
			return a / b
		}
		return 0
	}
	return scene.RGB{R: channel(a.R, b.R), G: channel(a.G, b.G), B: channel(a.B, b.B)}
}

// relit returns baked light with the direct light of the changed sources replaced. The estimate's shadows are sharper
// than a page's, so it is scaled down wherever it exceeds what the page holds.
func (p *path) relit(baked scene.RGB) scene.RGB {
	channel := func(baked, was, is float32) float32 {
		if was > baked {
			return is * baked / was
		}
		return baked - was + is
	}
	return scene.RGB{
		R: channel(baked.R, p.was.R, p.is.R), G: channel(baked.G, p.was.G, p.is.G),
		B: channel(baked.B, p.was.B, p.is.B),
	}
}

// shadowRay is one estimate of a source's direct light on a path's surface.
type shadowRay struct {
	bvh.Ray // from the eye
	path    *path
	weight  float32
}

// estimateDirect finds what the changed sources gave to each of the tile's surfaces, and what they are to give.
func (t *tracer) estimateDirect() {
	const skyRays = 2
	for i := range t.paths {
		t.paths[i].was, t.paths[i].is = scene.RGB{}, scene.RGB{}
	}
	for _, r := range t.list.relights {
		t.shadowRays = t.shadowRays[:0]
		var lamp light.Lamp
		if r.lamp != nil {
			white := *r.lamp
			white.Color, white.Intensity = scene.Grey(1), 1
			lamp = newLamp(&white, t.proj.eye).Lamp
		}
		for i := range t.paths {
			p := &t.paths[i]
			if p.done || p.item == nil || p.item.Model == nil || p.item.held != r.held {
				continue
			}
			normal := p.facing()
			from := p.point().AddScaled(normal, 0.01)
			if r.lamp == nil {
				for k := range skyRays {
					ray := bvh.Ray{Origin: from, Direction: skyDirection(normal, i*skyRays+k), Far: infinity}
					t.shadowRays = append(t.shadowRays, shadowRay{ray, p, 1.0 / skyRays})
				}
				continue
			}
			const bulb = 0.1 // metres round a lamp in which nothing blocks it
			s := lamp.Sample(from, 0.5, 0.5)
			if weight := s.Light.G * s.Direction.Dot(normal) / math.Pi; weight > 0 {
				ray := bvh.Ray{Origin: from, Direction: s.Direction, Far: s.Distance - bulb}
				t.shadowRays = append(t.shadowRays, shadowRay{ray, p, weight})
			}
		}
		for batch := range slices.Chunk(t.shadowRays, len(t.rays)) {
			for _, m := range t.models {
				t.attenuate(batch, m)
			}
		}
		for _, s := range t.shadowRays {
			s.path.was, s.path.is = s.path.was.AddScaled(r.was, s.weight), s.path.is.AddScaled(r.is, s.weight)
		}
	}
}

// skyDirection returns the nth of some cosine-weighted directions. A point on a ball that rests on the surface is one.
func skyDirection(normal scene.Vec3, n int) scene.Vec3 {
	return normal.Add(ballPoints[n%len(ballPoints)]).Unit()
}

var ballPoints = func() (points [61]scene.Vec3) {
	for i := range points {
		_, u := math.Modf(0.5 + 0.7548777*float64(i))
		_, v := math.Modf(0.5 + 0.5698403*float64(i))
		sin, cos := math.Sincos(2 * math.Pi * v)
		flat := 2 * math.Sqrt(u*(1-u))
		points[i] = scene.Narrow(mgl64.Vec3{flat * cos, 1 - 2*u, flat * sin}.Mul(0.99))
	}
	return points
}()

// attenuate dims some shadow rays by what they pass through in one model.
func (t *tracer) attenuate(batch []shadowRay, m *Model) {
	eye, count := scene.Narrow(t.proj.eye.Sub(m.origin)), 0
	var owners [tileSide * tileSide]*shadowRay
	for i := range batch {
		if s := &batch[i]; s.weight > 0 {
			ray := s.Ray
			ray.Origin = ray.Origin.Add(eye)
			t.rays[count], owners[count] = m.ray(ray), s
			count++
		}
	}
	for holes := 0; count > 0 && holes < maxLayers; holes++ {
		m.accel.Closest(t.rays[:count], t.hits)
		kept := 0
		for i, hit := range t.hits[:count] {
			if hit.Triangle < 0 {
				continue
			}
			owners[i].weight *= m.passes(hit)
			if owners[i].weight > 0 {
				t.rays[kept], owners[kept] = t.rays[i], owners[i]
				t.rays[kept].Near = beyond(hit.Distance)
				kept++
			}
		}
		count = kept
	}
}
