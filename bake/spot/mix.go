package spot

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/trace"
	"kiln/bake/light"
	"kiln/scene"
)

// What counts as wrong.
const (
	wrongRatio = 1.5  // between a lightmap and the nearest true light, each with the floor added
	localFloor = 0.2  // of the light round a point
	chunkFloor = 0.02 // of the chunk's mean light
	deviations = 3.5  // of the reference's noise, within which nothing is wrong
)

// Traced is the result of the spot stage: what paths found of each layer, to which any gains can be given.
type Traced struct {
	Unreaching []int // the job's lights that reach no surface

	origin   mgl64.Vec3
	records  []record
	finished int // how many of those, from the first, had more than their pilot paths
}

// record is what was found at one point.
type record struct {
	view
	back                bool
	pilot, here, nearby trace.LayeredSums // here includes the pilot
	neighbours          []int32           // the nearest records in sight
	direct              []scene.RGB       // by layer: the rough direct light at the point, and then at each round it
	place               Point             // without its light
}

func (r *record) found() *record { return r }

func mean(s trace.Sums) float64 { return (s.Direct + s.Gathered) / float64(s.Paths) }

// variance returns that of the mean.
func variance(s trace.Sums) float64 {
	n := float64(s.Paths)
	return (max(s.Squares-s.Gathered*s.Gathered/n, 0) + s.DirectVariance) / (n * n)
}

// Mix returns the reference for the layers' gains.
func (t *Traced) Mix(layers light.Layers) *Reference {
	type judged struct {
		*record
		floor float64
	}
	found, points := surveyOf(t.records, layers), make([]judged, t.finished)
	for i := range points {
		points[i] = judged{&t.records[i], found.floors[i]}
	}
	reference := &Reference{Origin: t.origin}
	for _, p := range withoutHidden(points, layers) { // again, now that their light is well known
		reference.Points = append(reference.Points, p.point(layers, p.floor, found.bright))
	}
	return reference
}

// survey is what the pilot paths say under some gains.
type survey struct {
	pilots []trace.Sums
	floors []float64 // the light below which an eye sees no difference at each point
	// bright is how much light one of the chunk's brighter paths brings. A point whose own paths found little may
	// just have missed such a one, through a window for instance.
	bright float64
}

func surveyOf(records []record, layers light.Layers) (s survey) {
	var level float64
	var lights []float64
	for i := range records {
		pilot := records[i].pilot.Mix(layers)
		s.pilots, level = append(s.pilots, pilot), level+mean(pilot)/float64(len(records))
		if pilot.Gathered > 0 {
			lights = append(lights, pilot.Squares/pilot.Gathered)
		}
	}
	s.bright = quantile(lights, 0.75)
	for i := range records {
		sum, count := mean(s.pilots[i]), float64(1+len(records[i].neighbours))
		for _, k := range records[i].neighbours {
			sum += mean(s.pilots[k])
		}
		s.floors = append(s.floors, max(localFloor*sum/count, chunkFloor*level, scene.BlackLevel))
	}
	return s
}

// withoutHidden drops the points inside solids. They see the backs of faces, but so does a point under a sheet or in
// a room that faces outward. Light tells those apart: the more backs a point sees, the more it must have.
func withoutHidden[P interface{ found() *record }](points []P, layers light.Layers) []P {
	const few, most = 0.1, 0.5
	lights := make([]float64, 0, len(points))
	for _, p := range points {
		if r := p.found(); !r.back && r.backs < few {
			lights = append(lights, r.here.Mean(layers))
		}
	}
	usual := quantile(lights, 0.5)
	return slices.DeleteFunc(points, func(p P) bool {
		r := p.found()
		if r.backs > most && !r.outdoors {
			return r.here.Mean(layers) <= 0.25*usual
		}
		return (r.back || r.backs >= few) && r.here.Mean(layers) <= 0.02*usual
	})
}

// quantile sorts the values. It returns 0 if there are none.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}

// point finds the range of light that a sound lightmap can have at a finished record.
func (r *record) point(layers light.Layers, floor, bright float64) Point {
	here := r.here.Mix(layers)
	level, noise, paths := mean(here), variance(here), float64(here.Paths)

	var darker, brighter float64
	direct := layers.Mix(r.direct).Luminance()
	for around := range slices.Chunk(r.direct, len(layers)) {
		change := float64(layers.Mix(around).Luminance() - direct)
		darker, brighter = min(darker, change), max(brighter, change)
	}
	darker = max(darker, -here.Direct/paths)
	if nearby := r.nearby.Mix(layers); nearby.Paths > 0 {
		change := nearby.Gathered/float64(nearby.Paths) - here.Gathered/paths
		darker, brighter = darker+min(change, 0), brighter+max(change, 0)
	}
	low, high := level+darker, level+brighter

	// If the true light is higher by some gap, so is the variance: by gap × bright / paths, as in a Poisson count.
	missed := deviations * deviations * bright / paths / 2
	above := missed + math.Sqrt(missed*missed+deviations*deviations*noise)
	p := r.place
	p.Light = float32(level)
	p.Min = float32(min((low+floor)/wrongRatio-floor, low-deviations*math.Sqrt(noise)))
	p.Max = float32(max((high+floor)*wrongRatio-floor, high+above))
	return p
}
