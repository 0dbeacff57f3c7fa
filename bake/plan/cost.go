package plan

import (
	"kiln/bake/internal/atlas"
	"kiln/scene"
)

// Cost is about how many bytes tracing a job takes, beside its textures and sky. Each part has a setting
// of its own that lowers it.
type Cost struct {
	Texels, GuardTexels         int64
	Maps                        int64 // beside colour, with those of light groups
	Probes, Volume, Reflections int64

	// Triangles: its own, those of objects that reach into it, those of its rings, and those beyond.
	Own, Adjacent, Rings, Distant int64
}

// Total returns the sum of the parts.
func (c Cost) Total() int64 {
	return c.Texels + c.GuardTexels + c.Maps + c.Probes + c.Volume + c.Reflections +
		c.Own + c.Adjacent + c.Rings + c.Distant
}

// Memory returns the total of the job's Cost.
func (j *Job) Memory() int64 { return j.Cost().Total() }

// Cost estimates the job's memory.
func (j *Job) Cost() Cost {
	const perTriangle, perOwnTriangle, perTexel, perMapTexel, perLayerTexel = 250, 300, 430, 140, 100
	const perScenarioTexel, perVertexLayer = 80, 36
	layers := len(j.Layers(0))
	eachTexel, eachMapTexel := float64(perTexel+perLayerTexel*(layers-1)), perMapTexel*j.maps()
	eachMapTexel += (j.Scenarios() - 1) * perScenarioTexel * (1 + j.maps()) // their pages wait for the last
	if j.Settings.Maps.Directional() {
		eachMapTexel += perLayerTexel * (layers - 1)
	}
	c := Cost{Maps: int64(j.Texels()) * int64(eachMapTexel), Distant: 2 * perTriangle * int64(len(j.Quads))}
	near, rings := j.Bounds.Grow(j.Settings.Chunks.GuardBand), j.Rings
	rings.Min[1], rings.Max[1] = -farthest, farthest
	for i, stored := range j.stored() {
		m := j.Members[i]
		// Each triangle has a texel at any density, so that one is counted with it.
		share := j.sampledShare(m) * eachTexel
		least := min(float64(m.Triangles), m.Texels())
		triangles, texels := int64(stored)*perTriangle+int64(share*least), int64(share*(m.Texels()-least))
		switch {
		case m.Role == Own && m.Lightmapped():
			c.Own += triangles + int64(m.Triangles)*perOwnTriangle
			c.Texels += texels
		case m.Role == Own && m.VertexLit():
			c.Own += triangles + int64(m.Triangles*perVertexLayer*(layers+j.Scenarios()))
		case m.Role == Own:
			c.Own += triangles
		case m.Role == Guard || m.Role == Context && m.Bounds.Overlaps(near):
			c.Adjacent += triangles
			c.GuardTexels += texels
		case m.Role == Context && j.Settings.Chunks.ContextRings > 0 && m.Bounds.Overlaps(rings):
			c.Rings += triangles
		default:
			c.Distant += triangles
		}
	}
	if c.Texels > 0 {
		c.Texels = max(c.Texels, atlas.MinBudget*int64(eachTexel))
	}
	j.addProbes(&c, layers)
	return c
}

func (j *Job) addProbes(c *Cost, layers int) {
	const perProbe, perGroup, perCubeTexel, perLayerTexel, perWorkingTexel = 900, 330, 140, 48, 84
	each, volume := int64(perProbe+perGroup*((len(j.Groups)+1)*j.Scenarios()+layers-2)), j.Probes.Volume.Count()
	c.Probes = int64(j.Probes.count(&j.Settings.Probes)-volume) * each
	c.Volume = int64(volume) * each
	side, cubes := int64(j.Settings.Reflections.Size), int64(j.Probes.cubemaps())
	c.Reflections = 6 * side * side * (cubes*int64(perCubeTexel*j.Scenarios()+perLayerTexel*layers) +
		min(cubes, 1)*perWorkingTexel)
}

// PrepareBytes returns about how much memory Prepare takes, beside the meshes and textures that it is given.
func PrepareBytes(objects []scene.Object, options []scene.Options) int64 {
	const perObject, perUnwrapped = 1500, 500
	// A mesh that may not fit a page is unwrapped, or cut, one at a time.
	largest := 0
	for i := range objects {
		if options[i].Receive == scene.ReceiveLightmap {
			largest = max(largest, len(objects[i].Mesh.Triangles))
		}
	}
	return perObject*int64(len(objects)) + perUnwrapped*int64(largest)
}
