package config

import (
	"fmt"
	"math/bits"

	"kiln/scene"
)

// Bake is the settings that a bake reads. It is a plain, comparable value that jobs carry to workers.
// The declaration below each struct says what its fields mean. Lengths are in metres.
type Bake struct {
	Scale       float64 // metres per file unit, already applied to the objects' transforms
	Chunks      Chunks
	Lightmap    Lightmap
	Trace       Trace
	Maps        Maps
	Probes      Probes
	Reflections Reflections
}

// Chunks says how the world is divided, and how much of it each chunk sees.
type Chunks struct {
	Size, GuardBand, LightCutoff float64
	ContextRings                 int
	By                           Division
	FarField                     bool
}

// Division is what there is a chunk for.
type Division uint8

// The ways to divide a world.
const (
	ByGrid Division = iota
	ByFile
	ByWorld
)

func (c *Config) chunksTable() table {
	s := &c.Chunks
	return table{name: "chunks", keys: keys{
		newKey(&s.Size, "size", 32, between(0.01, maxMetres)).readBy(StagePlan).inTemplate(nil).
			doc("The side of a grid cell on X and Z, in metres. The grid has a corner at the origin."),
		newKey(&s.By, "by", "grid", enum[Division]("grid", "file", "world")).readBy(StagePlan).inTemplate(nil).
			doc("Whether there is a chunk for each grid cell, for each scene file, or one for the whole world."),
		newKey(&s.ContextRings, "context_rings", 1, whole(0, 8)).readBy(StagePlan).inTemplate(nil).
			doc("How many rings of neighbouring chunks take part in a chunk's bake in full detail."),
		newKey(&s.GuardBand, "guard_band", 2, between(0, 1000)).readBy(StagePlan).
			doc("How many metres beyond a chunk's own surfaces are also sampled. They are never exported."),
		newKey(&s.FarField, "far_field", true, boolean).readBy(StagePlan).
			doc("Whether cheap proxies represent the world beyond the rings."),
		newKey(&s.LightCutoff, "light_cutoff", 0.02, positive(maxIntensity)).readBy(StagePlan).
			doc("A light that gives a chunk less than this many lux, from beyond its rings and 30 m, " +
				"is merged with others in the far field."),
		newKey(&c.Locked, "locked", []any{}, listOf(filled)).
			doc("IDs of chunks that are not rebaked. An object's ID locks the chunks that hold its lightmap."),
	}}
}

// Lightmap shapes the atlas.
type Lightmap struct {
	TexelsPerMeter              float64
	DetailArea                  [4]float64 // zero if all has the full density
	PageSize, Padding, MipLevel int
	UV2                         scene.UV2
	Stitch                      bool
}

var uv2Choice = enum[scene.UV2]("auto", "keep", "generate")

func (l *Lightmap) table() table {
	return table{name: "lightmap", finish: l.checkPageSize, keys: keys{
		newKey(&l.TexelsPerMeter, "texels_per_meter", 4, positive(1024)).readBy(StagePlan).inTemplate(nil).
			doc("The lightmap's density, as a budget: flat light gives texels up to shadow edges. " +
				"Doubling it takes four times the time and memory."),
		newKey(&l.DetailArea, "detail_area", nil, groundRectangle).readBy(StagePlan).
			doc("The rectangle `[x0, z0, x1, z1]` that has the full density. Beyond it, density falls with distance."),
		newKey(&l.PageSize, "page_size", 1024, whole(16, 8192)).readBy(StageLayout).inTemplate(nil).
			doc("The side of the largest page, in texels. A page shrinks to fit its charts."),
		newKey(&l.Padding, "padding", 2, whole(0, 32)).readBy(StageLayout).
			doc("The gap between the bilinear footprints of two charts, in texels."),
		newKey(&l.MipLevel, "mip_level", 0, whole(0, 4)).readBy(StageLayout).
			doc("The last mip level at which the padding still holds."),
		newKey(&l.UV2, "uv2", "auto", uv2Choice).readBy(StagePlan).
			doc("`auto` uses a mesh's TEXCOORD_1 if it is a valid layout, and otherwise unwraps the mesh. " +
				"`keep` makes an invalid layout an error. `generate` always unwraps."),
		newKey(&l.Stitch, "stitch", true, boolean).readBy(StageStitch).
			doc("Whether seams are stitched between charts, objects and chunks."),
	}}
}

// groundRectangle reads two corners on X and Z. It also takes its own result, for Bake.Check.
func groundRectangle(v any) ([4]float64, error) {
	if r, ok := v.([4]float64); ok {
		v = []any{r[0], r[1], r[2], r[3]}
	}
	const want = "[x0, z0, x1, z1] in metres, with x0 below x1 and z0 below z1"
	r, err := tuple(4, want, between(-1e9, 1e9), func(n []float64) [4]float64 { return [4]float64(n) })(v)
	if err == nil && r != [4]float64{} && min(r[2]-r[0], r[3]-r[1]) < 0.01 {
		err = mustBe(want, v)
	}
	return r, err
}

func (l *Lightmap) checkPageSize(s section) error {
	step := max(4, 1<<l.MipLevel)
	if l.PageSize%step != 0 {
		why := ""
		if step > 4 {
			why = fmt.Sprintf(" for mip_level %d", l.MipLevel)
		}
		return s.errorf("page_size", "lightmap.page_size must be a multiple of %d%s, not %d; try %d",
			step, why, l.PageSize, (l.PageSize/step+1)*step)
	}
	// The smallest chart is two texels and the padding at the last level. Two must fit side by side.
	if minSize := 2 * (l.Padding + 2) << l.MipLevel; l.PageSize < minSize {
		blamed := "page_size"
		if !s.has(blamed) {
			blamed = "padding"
		}
		return s.errorf(blamed, "lightmap.page_size %d leaves no room for charts with padding %d at mip_level %d; "+
			"raise it to %d or more, or lower those", l.PageSize, l.Padding, l.MipLevel, (minSize+step-1)/step*step)
	}
	return nil
}

// Trace sets the effort of a bake.
type Trace struct {
	Samples   int
	Bounces   int    // or UnlimitedBounces
	Denoise   string // one of the denoisers below
	PathTrace bool
	Noise     float64
}

// The denoisers.
const (
	DenoiseBuiltin = "builtin"
	DenoiseOIDN    = "oidn"
	DenoiseOff     = "off"
)

var denoiser = oneOf(DenoiseBuiltin, DenoiseOIDN, DenoiseOff)

// UnlimitedBounces is the Bounces of a bake that cuts off no light, and MaxBounceLimit the highest of any other.
const (
	UnlimitedBounces = -1
	MaxBounceLimit   = 64
)

func bounceLimit(v any) (int, error) {
	if v == "unlimited" {
		return UnlimitedBounces, nil
	}
	if limit, err := whole(0, MaxBounceLimit)(v); err == nil {
		return limit, nil
	}
	return 0, refusal{fmt.Sprintf(`a whole number from 0 to %d, or "unlimited"`, MaxBounceLimit), shape{
		"type": []string{"integer", "string"}, "minimum": 0, "maximum": MaxBounceLimit, "pattern": "^unlimited$",
	}, v}
}

func (t *Trace) table() table {
	return table{name: "trace", keys: keys{
		newKey(&t.Samples, "samples", 128, whole(1, 65536)).readBy(StageLight).inTemplate(nil).
			doc("The effort spent on each texel. Noise falls as it rises."),
		newKey(&t.Bounces, "bounces", "unlimited", bounceLimit).readBy(StageLight).
			doc("A limit on how many times light may reflect on its way to a texel. " +
				"At 0, only direct light is baked. Any limit makes pale rooms too dark."),
		newKey(&t.Denoise, "denoise", DenoiseBuiltin, denoiser).readBy(StageFilter).
			doc("The denoiser. `oidn` is Intel Open Image Denoise, which you must install."),
		newKey(&t.PathTrace, "method", "cached", either("cached", "path")).readBy(StageLight).
			doc("`cached` reads bounced light from a cache. `path` is a plain path tracer."),
		newKey(&t.Noise, "noise", 0, fraction).readBy(StageLight).
			doc("A texel stops short of `samples` once its relative noise is this low. 0 sets no target. " +
				"It has no effect with the `path` method or with fewer than 8 samples."),
	}}
}

// Maps chooses what is baked beside colour. Shadowmasks and light groups follow from the lights.
type Maps struct {
	Direction, SH, AO, SkyOcclusion, ShadowDistance bool
	AODistance, ShadowRange                         float64
}

// Directional reports whether any map needs the directions that light comes from.
func (m *Maps) Directional() bool { return m.Direction || m.SH }

func (m *Maps) table() table {
	return table{name: "maps", keys: keys{
		newKey(&m.Direction, "direction", false, boolean).readBy(StageLight).
			doc("Bakes the dominant direction of the light, for normal maps."),
		newKey(&m.SH, "sh", false, boolean).readBy(StageLight).countsIf(m.SH).
			doc("Bakes first-order spherical harmonics for each colour, with which " +
				"a normal map picks out coloured light."),
		newKey(&m.AO, "ao", false, boolean).readBy(StageLight).
			doc("Bakes ambient occlusion. It is not multiplied into the colour."),
		newKey(&m.AODistance, "ao_distance", 1, positive(1000)).readBy(StageLight).countsIf(m.AO).
			doc("How near a surface must be to occlude, in metres."),
		newKey(&m.SkyOcclusion, "sky_occlusion", false, boolean).readBy(StageLight).
			doc("Bakes how much of the sky is visible, with a bent normal."),
		newKey(&m.ShadowDistance, "shadowmask", "visibility", either("visibility", "distance")).readBy(StageFilter).
			doc("What the shadowmask holds. The distance to the shadow's edge stays sharp at a low density."),
		newKey(&m.ShadowRange, "shadow_range", 4, between(1, 16)).readBy(StageFilter).countsIf(m.ShadowDistance).
			doc("How many texels a `distance` shadowmask reaches on each side of an edge."),
	}}
}

// Probes places light probes. A spacing of 0 turns that kind off.
type Probes struct {
	Spacing, Height, VolumeSpacing float64
	Dering                         bool
}

func (c *Config) probesTable() table {
	p := &c.Probes
	return table{name: "probes", keys: keys{
		newKey(&p.Spacing, "spacing", 3, spacing).readBy(StageProbes).inTemplate(nil).
			doc("The distance between the light probes that Kiln places, in metres: at least 0.1, or 0 for none."),
		newKey(&p.Height, "height", 6, positive(1000)).readBy(StageProbes).
			doc("How far above a floor Kiln places probes, in metres."),
		newKey(&c.probePoints, "points", []any{}, listOf(vector)).
			doc("Positions of probes placed by hand. They stay exactly there."),
		newKey(&p.Dering, "dering", true, boolean).readBy(StageStitch).
			doc("Softens strong light, so that the far side of a probe does not go below zero."),
		newKey(&p.VolumeSpacing, "volume_spacing", 0, spacing).readBy(StageProbes).
			doc("The spacing of a regular grid of probes for 3D textures, in metres: at least 0.1, or 0 for none."),
	}}
}

func spacing(v any) (float64, error) {
	if n, ok := number(v); ok && (n == 0 || n >= 0.1 && n <= maxMultiplier) {
		return n, nil
	}
	return 0, refusal{"0 for none, or a number from 0.1 to 1000000", shapeOf(between(0, maxMultiplier)), v}
}

// Reflections places reflection probes.
type Reflections struct {
	PerChunk bool
	Size     int
}

func (r *Reflections) table() table {
	return table{name: "reflections", keys: keys{
		newKey(&r.PerChunk, "per_chunk", false, boolean).readBy(StageProbes).
			doc("Gives a reflection probe to each chunk that has none placed by hand."),
		newKey(&r.Size, "size", 64, faceSize).readBy(StageProbes).doc("The side of a cubemap's face, in texels."),
	}}
}

func faceSize(v any) (int, error) {
	if n, err := whole(8, 512)(v); err == nil && bits.OnesCount(uint(n)) == 1 {
		return n, nil
	}
	return 0, refusal{"8, 16, 32, 64, 128, 256 or 512", shape{"enum": []int{8, 16, 32, 64, 128, 256, 512}}, v}
}
