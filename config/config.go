// Package config reads a project's settings: kiln.toml, --set, and the controls that scenes carry in their glTF
// extras. Each setting is declared once, with newKey, next to the struct that holds it.
// docs/reference/settings.md is generated from those declarations.
//
// A Config is checked as it is loaded and never changed afterwards, so any goroutine may use it.
package config

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
	"kiln/scene/quality"
)

// FileName is the name of the settings file in a project's folder.
const FileName = "kiln.toml"

// Config is all of a project's settings, with defaults filled in.
type Config struct {
	Bake
	Scene         Scene
	Locked        []string // see Locks
	Sky           Sky
	MixedMode     scene.LightMode // Indirect, Shadowmask or Subtractive
	CacheSize     int64           // bytes
	Gates         Gates
	Waivers       []Waiver
	Rules         []Rule
	MaterialRules []MaterialRule
	Exports       []Export
	Prefabs       []Prefab
	Places        []Place
	Scenarios     []Scenario

	lights           []scene.Light // see SceneLights
	scenarioLights   []scene.Light // likewise, in the settings of one scenario
	probePoints      []mgl64.Vec3  // see Markers
	reflectionProbes []scene.Marker
}

// tables declares every [table], bound to c.
func (c *Config) tables() []table {
	return []table{
		c.sceneTable(), c.chunksTable(), c.Lightmap.table(), c.Trace.table(), c.Sky.table(), c.Maps.table(),
		c.mixedTable(), c.probesTable(), c.Reflections.table(), c.cacheTable(), c.Gates.table(),
	}
}

// allTables declares every [table] and [[table]].
func (c *Config) allTables() []table {
	return append(c.tables(), c.lightTable(), c.ruleTable(), c.materialTable(), c.reflectionTable(), c.waiverTable(),
		c.exportTable(), c.prefabTable(), c.placeTable(), c.scenarioTable())
}

func (c *Config) table(name string) (table, bool) {
	all := c.allTables()
	if i := slices.IndexFunc(all, func(t table) bool { return t.name == name }); i >= 0 {
		return all[i], true
	}
	return table{}, false
}

// Default returns the settings of a project that has no kiln.toml.
func Default() *Config {
	c := &Config{}
	for _, t := range c.tables() {
		t.keys.fillDefaults(nil)
	}
	return c
}

// Scene says which files make the world and how to read them. Its scale is in Bake.
type Scene struct {
	Include, Exclude           []string // see Config.Includes
	Up, LightUnits             string
	AlbedoBoost, EmissionScale float64
	Solo                       []string // IDs, and SkyID

	ScaleGiven, LightUnitsGiven bool // whether the scale and LightUnits were written
}

var (
	lightUnits    = oneOf("gltf", "blender")
	albedoBoost   = between(0.1, 10)
	emissionScale = between(0, maxMultiplier)
)

func (c *Config) sceneTable() table {
	s := &c.Scene
	return table{name: "scene", keys: keys{
		newKey(&c.Scale, "scale", 1, between(1e-6, 1e6)).readBy(StagePlan).noteGiven(&s.ScaleGiven).inTemplate(1).
			doc("Metres per unit of the scene files. Use 0.01 for centimetres."),
		newKey(&s.Include, "include", []any{}, listOf(fileGlob)).
			doc("Globs of the scene files to read. An empty list reads them all."),
		newKey(&s.Exclude, "exclude", []any{}, listOf(fileGlob)).inTemplate([]any{"drafts/**"}).
			doc("Globs of scene files to leave out, even if `include` matches them."),
		newKey(&s.Up, "up", "y", oneOf("y", "z")).readBy(StagePlan).
			doc("The up axis of OBJ files. glTF is always Y up."),
		newKey(&s.LightUnits, "light_units", "gltf", lightUnits).readBy(StagePlan).noteGiven(&s.LightUnitsGiven).
			inTemplate("blender").
			doc("`blender` divides the scenes' lights by 683, to match the emitters in Blender's default export."),
		newKey(&s.AlbedoBoost, "albedo_boost", 1, albedoBoost).readBy(StagePlan).
			doc("Strengthens bounced light, which uses albedo^(1/boost)."),
		newKey(&s.EmissionScale, "emission_scale", 1, emissionScale).readBy(StagePlan).
			doc("Multiplies the light of emissive materials."),
		newKey(&s.Solo, "solo", []any{}, listOf(filled)).
			doc("Turns off all light but that of these IDs, where `sky` is the sky's. " +
				"`kiln check` fails while it is set."),
	}}
}

// SkyID stands for the sky among the IDs of sources of light.
const SkyID = "sky"

// silences reports whether a source is off because others are soloed.
func (s *Scene) silences(id string) bool {
	return len(s.Solo) > 0 && !slices.ContainsFunc(s.Solo, func(solo string) bool { return matchID(solo, id) })
}

func (c *Config) cacheTable() table {
	return table{name: "cache", keys: keys{
		newKey(&c.CacheSize, "size", "4GiB", byteSize).doc("The size limit of the cache in `.kiln/`."),
	}}
}

// Gates are the limits that a bake is held to. A limit of 0 is off.
type Gates struct {
	BorderSeam, JointSeam, ChartSeam, DirectionSeam, ShadowmaskSeam, WorstSeam float64

	Noise, MinCoverage, MinDensity, Buried, WrongLight float64
	GPUMemory, BakeMemory                              int64                 // bytes for a chunk
	Problems                                           []quality.ProblemKind // the kinds that fail
}

var problemKind = oneOf(quality.InsideOut, quality.ReplacedLayout, quality.LowDensity, quality.WhollyBuried,
	quality.BlackBake, quality.UnusedLight)

func (g *Gates) table() table {
	return table{name: "gates", keys: keys{
		newKey(&g.BorderSeam, "border_seam", 0.01, fraction).
			doc("The largest seam error between chunks, at the 99th percentile."),
		newKey(&g.JointSeam, "joint_seam", 0.01, fraction).doc("The same limit between objects of one chunk."),
		newKey(&g.ChartSeam, "chart_seam", 0, fraction).doc("The same limit between charts of one object."),
		newKey(&g.DirectionSeam, "direction_seam", 0.01, fraction).
			doc("The same limit between chunks in the direction map."),
		newKey(&g.ShadowmaskSeam, "shadowmask_seam", 0.01, fraction).
			doc("The same limit between chunks in the shadowmask."),
		newKey(&g.WorstSeam, "worst_seam", 0, fraction).doc("The largest error of any single border or joint seam."),
		newKey(&g.WrongLight, "wrong_light", 0.005, fraction).
			doc("The largest fraction of the spot check's points that show a leak, a black face or a halo."),
		newKey(&g.Noise, "noise", 0.05, fraction).doc("The most noise that may remain."),
		newKey(&g.MinCoverage, "min_coverage", 0, fraction).
			doc("The smallest fraction of a page's texels that lie on a surface."),
		newKey(&g.MinDensity, "min_density", 0.7, fraction).
			doc("The lowest density reached, as a fraction of the density asked for."),
		newKey(&g.Buried, "buried", 0, fraction).doc("The largest fraction of mapped texels inside other geometry."),
		newKey(&g.GPUMemory, "gpu_memory", 0, byteSize).doc("The most GPU memory that a chunk's pages may take."),
		newKey(&g.BakeMemory, "bake_memory", 0, byteSize).doc("The most memory that baking a chunk may take."),
		newKey(&g.Problems, "problems", []any{"inside-out", "black-bake", "unused-light"}, listOf(problemKind)).
			doc("The kinds of problem that fail a chunk."),
	}}
}
