package unreal

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/probe"
	"kiln/scene"
)

// packedProbes are a chunk's light probes as the shaders' KilnProbe, split up as its pages are. Each list has a
// row for each probe, in the order of the chunk's own.
type packedProbes struct {
	// Light is all but the sky group's.
	Light [][7][4]float32 `json:"light"`
	Sky   [][7][4]float32 `json:"sky,omitempty"`
	// Openness gives AO in red and the share of sky in green.
	Openness [][7][4]float32 `json:"openness,omitempty"`
}

// packProbes splits up a chunk's light probes, given the world's light groups. It returns nil if there are none.
func packProbes(chunk *scene.Chunk, groups []string, o layout) (*packedProbes, error) {
	if chunk.Probes == nil {
		return nil, nil
	}
	packed, skyGroup := new(packedProbes), slices.Index(groups, o.SkyGroup)
	for i := range chunk.Probes.Probes {
		p := &chunk.Probes.Probes[i]
		rest := p.Light
		if o.SkyGroup != "" {
			if skyGroup < 0 || skyGroup >= len(p.Groups) {
				return nil, errNoGroup(o.SkyGroup)
			}
			rest.Add(&p.Groups[skyGroup], -1)
			packed.Sky = append(packed.Sky, p.Groups[skyGroup].Unity())
		}
		packed.Light = append(packed.Light, rest.Unity())
		if o.hasAO() || o.SkyOcclusion {
			open := openness(p.Reach, o.AODistance)
			packed.Openness = append(packed.Openness, open.Unity())
		}
	}
	return packed, nil
}

// openness finds, from how far a probe sees, what the AO and sky maps would hold for any normal there.
func openness(reach []float32, aoDistance float32) (open probe.SH) {
	if len(reach) == 0 {
		open.AddAmbient([3]float32{1, 1})
		return open
	}
	for i, distance := range reach {
		var seen [3]float32
		if distance > aoDistance {
			seen[0] = reachAngles[i]
		}
		if distance == math.MaxFloat32 {
			seen[1] = reachAngles[i]
		}
		open.AddDirectional(reachDirections[i], seen)
	}
	return open
}

var (
	reachDirections = probe.ReachDirections()
	reachAngles     = solidAngles(reachDirections)
)

// solidAngles shares the sphere among directions that are spread evenly over an octahedron. A patch of its face
// subtends an angle by the inverse cube of its distance, and a corner has four patches where the rest have six.
func solidAngles(directions []mgl64.Vec3) []float32 {
	angles, sum := make([]float32, len(directions)), float32(0)
	for i, d := range directions {
		nearness := float32(math.Abs(d[0]) + math.Abs(d[1]) + math.Abs(d[2]))
		angles[i] = nearness * nearness * nearness
		if nearness == 1 {
			angles[i] *= 4.0 / 6
		}
		sum += angles[i]
	}
	for i := range angles {
		angles[i] *= 4 * math.Pi / sum
	}
	return angles
}
