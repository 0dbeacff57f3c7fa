package probe

import (
	"encoding/binary"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/internal/trace"
	"kiln/bake/plan"
	"kiln/probe"
	"kiln/scene"
)

// prober is one worker's means of looking about. It takes and gives places in world space.
type prober struct {
	*trace.Tracer
	job  *plan.Job
	rays [surface.Batch]bvh.Ray
	hits [surface.Batch]bvh.Hit
}

func (s *prober) local(at mgl64.Vec3) scene.Vec3 { return scene.Narrow(at.Sub(s.job.Origin)) }

// seedAt lets every chunk that traces a place draw the same samples there.
func seedAt(at mgl64.Vec3) uint32 {
	seed := plan.NewDigest("probe").Numbers(at[:]...).Sum()
	return binary.LittleEndian.Uint32(seed[:])
}

func (s *prober) walls(count int) []bvh.Hit {
	s.LOD = surface.LOD{}
	s.ClosestOpaque(s.rays[:count], s.hits[:count])
	return s.hits[:count]
}

// look finds the walls in some directions.
func (s *prober) look(from mgl64.Vec3, directions []scene.Vec3) []bvh.Hit {
	origin := s.local(from)
	for i, direction := range directions {
		s.rays[i] = surface.Endless(origin, direction)
	}
	return s.walls(len(directions))
}

func (s *prober) sees(from, to mgl64.Vec3) bool {
	s.rays[0] = surface.Segment(s.local(from), s.local(to))
	return s.walls(1)[0].Triangle < 0
}

var reachDirections = func() (directions [reachCount]scene.Vec3) {
	for i, direction := range probe.ReachDirections() {
		directions[i] = scene.Narrow(direction)
	}
	return directions
}()

// trace traces a probe, with some times a texel's samples.
func (s *prober) trace(at mgl64.Vec3, effort int) estimate {
	const minSamples = 16
	r := estimate{position: at, valid: true, groups: make([]probe.SH, s.Groups())}
	add := func(direction scene.Vec3, light scene.RGB, group int) {
		r.groups[group].AddDirectional(direction.Wide(), [3]float32{light.R, light.G, light.B})
	}
	r.occlusion = s.Probe(s.local(at), effort*max(s.job.Settings.Trace.Samples, minSamples), seedAt(at), add)
	for i := range r.groups {
		r.light.Add(&r.groups[i], 1)
	}
	for i, hit := range s.look(at, reachDirections[:]) {
		r.reach[i] = hit.Distance
		if hit.Triangle < 0 {
			r.reach[i] = math.MaxFloat32
		}
	}
	return r
}

// allRound spirals from straight up to straight down, so it runs along no wall.
var allRound = func() (directions [24]scene.Vec3) {
	for i := range directions {
		y := 1 - float64(2*i+1)/float64(len(directions))
		sin, cos := math.Sincos(0.5 + float64(i)*math.Pi*(3-math.Sqrt(5)))
		directions[i] = scene.Narrow(mgl64.Vec3{cos * math.Sqrt(1-y*y), y, sin * math.Sqrt(1-y*y)})
	}
	return directions
}()

// buried reports whether a place is inside a solid or under the ground. Materials have no say, since
// exporters mark solids double-sided too; but a room that has light is a room, whichever way it faces.
func (s *prober) buried(at mgl64.Vec3) bool {
	const half, quarter, glance = len(allRound) / 2, len(allRound) / 4, 32
	var backs, misses [2]int // above and below
	for i, hit := range s.look(at, allRound[:]) {
		switch {
		case hit.Triangle < 0:
			misses[i/half]++
		case s.Backface(&s.rays[i], &hit):
			backs[i/half]++
		}
	}
	if misses[1] >= half/2 && s.underground(at) {
		return true
	}
	if backs[0]+backs[1] < quarter || misses[0] > 1 {
		return false
	}
	dark := true
	s.Probe(s.local(at), glance, seedAt(at), func(scene.Vec3, scene.RGB, int) { dark = false })
	return dark
}

// underground reports whether nothing lies under a place, and the way up leaves more solids than it enters.
func (s *prober) underground(at mgl64.Vec3) bool {
	// Nearly upright, so as to run along no wall.
	up := scene.Vec3{X: 0.013, Y: 1, Z: 0.007}
	if s.look(at, []scene.Vec3{up.Scale(-1)})[0].Triangle >= 0 {
		return false
	}
	depth := 0
	hit := s.look(at, []scene.Vec3{up})[0]
	for layer := 0; hit.Triangle >= 0 && layer < maxLayers; layer++ {
		depth--
		if s.Backface(&s.rays[0], &hit) {
			depth += 2
		}
		s.rays[0] = surface.Past(s.rays[0], hit)
		hit = s.walls(1)[0]
	}
	return depth > 0
}

// crowding returns the way out from a wall that is within a distance of a place, if there is one.
// The rays go through the place, so that they also find a wall that it lies exactly on.
func (s *prober) crowding(at mgl64.Vec3, distance float64) (away mgl64.Vec3, crowded bool) {
	for axis := range at {
		var step mgl64.Vec3
		step[axis] = distance
		s.rays[axis] = surface.Segment(s.local(at.Sub(step)), s.local(at.Add(step)))
	}
	for axis, hit := range s.walls(len(at)) {
		if hit.Triangle < 0 {
			continue
		}
		// The hit is half way along if the place is on the wall, and then its front is the way out.
		way := 0.5 - hit.Distance
		if n := s.Face(hit.Triangle).Normal; way*way < 1e-4 {
			way = [3]float32{n.X, n.Y, n.Z}[axis]
		}
		away[axis], crowded = math.Copysign(1, float64(way)), true
	}
	return away, crowded
}

// maxLayers is how many surfaces one ray is followed through.
const maxLayers = 1024

// storey is the free height over a floor.
type storey struct{ floor, ceiling float64 }

// storeys appends those on a vertical line whose floors are between two heights, from the top down.
func (s *prober) storeys(found []storey, x, z, bottom, top float64) []storey {
	const minUp = 0.3
	start := mgl64.Vec3{x, top, z}
	ray := bvh.Ray{Origin: s.local(start), Direction: scene.Vec3{Y: -1}, Far: float32(top - bottom)}
	random, ceiling := sample.ForTexel(seedAt(mgl64.Vec3{x, 0, z}), 0, 0, 1).Random(), math.Inf(1)
	s.LOD = surface.LOD{}
	for range maxLayers {
		// A floor need not cast shadows, so it need not be a wall.
		weights := [1]scene.RGB{}
		s.rays[0] = ray
		s.Closest(s.rays[:1], s.hits[:1], weights[:], &random)
		s.PreferFronts(s.rays[:1], s.hits[:1])
		hit := s.hits[0]
		if hit.Triangle < 0 || s.Face(hit.Triangle).Instance.Far {
			break
		}
		face, height := s.Face(hit.Triangle), top-float64(hit.Distance)
		if face.Normal.Y > minUp || face.Normal.Y < -minUp && face.Material.DoubleSided {
			found = append(found, storey{height, ceiling})
		}
		ray, ceiling = surface.Past(ray, hit), height
	}
	return found
}
