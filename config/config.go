// Package config reads a project's settings: kiln.toml, --set, and the controls that scenes carry
// in their glTF extras. docs/settings.md is the reference for every key.
//
// A Config is checked as it is loaded and never changed afterwards, so any goroutine may use it.
package config

import (
	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
	"kiln/scene/quality"
)

// FileName is the name of the settings file in a project's folder.
const FileName = "kiln.toml"

// Config is all of a project's settings, with defaults filled in.
type Config struct {
	Scene       Scene
	Chunks      Chunks
	Lightmap    Lightmap
	Trace       Trace
	Sky         Sky
	Maps        Maps
	Mixed       Mixed
	Probes      Probes
	Reflections Reflections
	Cache       Cache
	Gates       Gates
	Waivers     []Waiver // [[waiver]]
	Lights      []Light  // [[light]]
	Rules       []Rule   // [[object]]
	Exports     []Export // [[export]]
	Prefabs     []Prefab // [[prefab]]
	Places      []Place  // [[place]]
}

// Scene says which files make the world and how to read them.
type Scene struct {
	Scale            float64  // metres per file unit
	Include, Exclude []string // see Config.Includes
	Up               string   // "y" or "z"; for OBJ files only
	LightUnits       string   // "gltf" or "blender"; Config.Adjust applies it
	AlbedoBoost      float64  // Config.Options applies this and EmissionScale
	EmissionScale    float64

	ScaleGiven, LightUnitsGiven bool // whether Scale and LightUnits were written
}

// Chunks says how the world is divided, and how much of it each chunk sees.
type Chunks struct {
	Size         float64 // metres
	ContextRings int
	GuardBand    float64 // metres
	By           string  // "grid" or "file"
	FarField     bool
	LightCutoff  float64  // lux at which a light without a range ends
	Locked       []string // chunk IDs
}

// Lightmap shapes the atlas.
type Lightmap struct {
	TexelsPerMeter float64
	PageSize       int
	Padding        int
	MipLevel       int // the padding holds down to this level
	UV2            scene.UV2
	Stitch         bool
}

// Trace sets the effort of a bake.
type Trace struct {
	Samples int
	Bounces int
	Denoise string  // "builtin", "oidn" or "off"
	Method  string  // "cached", or "path" for the plain path tracer
	Noise   float64 // the relative noise at which a texel stops short of Samples; 0 for none
}

// Sky is the light from beyond the world. There is none unless Given is set.
type Sky struct {
	Given      bool      // whether [sky] or any of its keys was written
	ColorGiven bool      // whether Color was written
	Color      scene.RGB // the radiance, or the tint of Image; white by default
	Image      string    // absolute or from the project's folder, with forward slashes
	Intensity  float64   // multiplies Color
	Rotation   float64   // degrees
	Group      string    // its light group, if any
	Model      string    // "none", or "gradient" or "daylight" in place of Image
	Gradient   Gradient
	Daylight   Daylight
}

// Maps chooses what is baked beside colour.
type Maps struct {
	Direction    bool
	AO           bool
	AODistance   float64 // metres
	SkyOcclusion bool
	Shadowmask   string  // "visibility" or "distance"
	ShadowRange  float64 // texels
}

// Mixed says what is baked of the lights whose mode is "mixed".
type Mixed struct {
	Mode scene.LightMode // Indirect, Shadowmask or Subtractive
}

// Probes places light probes. Its lengths are metres, and a spacing of 0 is off.
type Probes struct {
	Spacing       float64
	Height        float64
	Points        []mgl64.Vec3
	Dering        bool
	VolumeSpacing float64
}

// Reflections places reflection probes.
type Reflections struct {
	PerChunk bool
	Size     int          // texels along a face
	Placed   []Reflection // [[reflection]]
}

// Cache limits the cache of results.
type Cache struct {
	Size int64 // bytes
}

// Gates are the limits that a bake is held to. A limit of 0 is off. Shares are fractions.
type Gates struct {
	BorderSeam, JointSeam, ChartSeam float64 // on the shipped 99th percentile
	DirectionSeam, ShadowmaskSeam    float64 // on the shipped 99th percentile between chunks
	WorstSeam                        float64 // on any one shipped border or joint seam
	Noise                            float64
	MinCoverage, MinDensity          float64
	Buried                           float64               // share of mapped texels
	GPUMemory, BakeMemory            int64                 // bytes a chunk
	Problems                         []quality.ProblemKind // the kinds that fail
}

// Default returns the settings of a project that has no kiln.toml.
func Default() *Config {
	return &Config{
		Scene:       Scene{Scale: 1, Up: "y", LightUnits: "gltf", AlbedoBoost: 1, EmissionScale: 1},
		Chunks:      Chunks{Size: 32, ContextRings: 1, GuardBand: 2, By: "grid", FarField: true, LightCutoff: 0.02},
		Lightmap:    Lightmap{TexelsPerMeter: 4, PageSize: 1024, Padding: 2, Stitch: true},
		Trace:       Trace{Samples: 128, Bounces: 4, Denoise: "builtin", Method: "cached"},
		Sky:         defaultSky(),
		Maps:        Maps{AODistance: 1, Shadowmask: "visibility", ShadowRange: 4},
		Mixed:       Mixed{Mode: scene.Shadowmask},
		Probes:      Probes{Spacing: 3, Height: 6, Dering: true},
		Reflections: Reflections{Size: 64},
		Cache:       Cache{Size: 4 << 30},
		Gates: Gates{
			BorderSeam: 0.01, JointSeam: 0.01, DirectionSeam: 0.01, ShadowmaskSeam: 0.01, Noise: 0.05, MinDensity: 0.7,
			Problems: []quality.ProblemKind{quality.InsideOut},
		},
	}
}
