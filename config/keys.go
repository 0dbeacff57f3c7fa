package config

import (
	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
	"kiln/scene/quality"
)

// A key is one setting of a T: how to check a value for it, and where that goes.
type key[T any] struct {
	name  string
	parse func(written any) (any, error)
	store func(into *T, parsed any)
}

// keys are the settings of one table.
type keys[T any] []key[T]

func newKey[T, V any](name string, parse parser[V], field func(*T) *V) key[T] {
	return key[T]{
		name:  name,
		parse: func(written any) (any, error) { return parse(written) },
		store: func(into *T, parsed any) { *field(into) = parsed.(V) },
	}
}

func (ks keys[T]) find(name string) *key[T] {
	for i := range ks {
		if ks[i].name == name {
			return &ks[i]
		}
	}
	return nil
}

func (ks keys[T]) names() []string {
	names := make([]string, len(ks))
	for i, k := range ks {
		names[i] = k.name
	}
	return names
}

// These bounds lie far above real values and keep a bake's arithmetic finite.
const (
	maxMetres     = 1e9
	maxIntensity  = 1e9
	maxMultiplier = 1e6
	maxBoost      = 10
)

var (
	uv2Choice   = enum[scene.UV2]("auto", "keep", "generate")
	problemKind = oneOf(quality.InsideOut, quality.ReplacedLayout, quality.LowDensity, quality.WhollyBuried)
)

// tables holds the keys of each [table].
var tables = map[string]keys[Config]{
	"scene": {
		newKey("scale", between(1e-6, 1e6), func(c *Config) *float64 { return &c.Scene.Scale }),
		newKey("include", listOf(fileGlob), func(c *Config) *[]string { return &c.Scene.Include }),
		newKey("exclude", listOf(fileGlob), func(c *Config) *[]string { return &c.Scene.Exclude }),
		newKey("up", oneOf("y", "z"), func(c *Config) *string { return &c.Scene.Up }),
		newKey("light_units", oneOf("gltf", "blender"), func(c *Config) *string { return &c.Scene.LightUnits }),
		newKey("albedo_boost", between(0.1, maxBoost), func(c *Config) *float64 { return &c.Scene.AlbedoBoost }),
		newKey("emission_scale", between(0, maxMultiplier), func(c *Config) *float64 { return &c.Scene.EmissionScale }),
	},
	"chunks": {
		newKey("size", between(0.01, maxMetres), func(c *Config) *float64 { return &c.Chunks.Size }),
		newKey("context_rings", whole(0, 8), func(c *Config) *int { return &c.Chunks.ContextRings }),
		newKey("guard_band", between(0, 1000), func(c *Config) *float64 { return &c.Chunks.GuardBand }),
		newKey("by", oneOf("grid", "file"), func(c *Config) *string { return &c.Chunks.By }),
		newKey("far_field", boolean, func(c *Config) *bool { return &c.Chunks.FarField }),
		newKey("light_cutoff", positive(maxIntensity), func(c *Config) *float64 { return &c.Chunks.LightCutoff }),
		newKey("locked", listOf(filled), func(c *Config) *[]string { return &c.Chunks.Locked }),
	},
	"lightmap": {
		newKey("texels_per_meter", positive(1024), func(c *Config) *float64 { return &c.Lightmap.TexelsPerMeter }),
		newKey("page_size", whole(16, 8192), func(c *Config) *int { return &c.Lightmap.PageSize }),
		newKey("padding", whole(0, 32), func(c *Config) *int { return &c.Lightmap.Padding }),
		newKey("mip_level", whole(0, 4), func(c *Config) *int { return &c.Lightmap.MipLevel }),
		newKey("uv2", uv2Choice, func(c *Config) *scene.UV2 { return &c.Lightmap.UV2 }),
		newKey("stitch", boolean, func(c *Config) *bool { return &c.Lightmap.Stitch }),
	},
	"trace": {
		newKey("samples", whole(1, 65536), func(c *Config) *int { return &c.Trace.Samples }),
		newKey("bounces", whole(0, 64), func(c *Config) *int { return &c.Trace.Bounces }),
		newKey("denoise", oneOf("builtin", "oidn", "off"), func(c *Config) *string { return &c.Trace.Denoise }),
		newKey("method", oneOf("cached", "path"), func(c *Config) *string { return &c.Trace.Method }),
		newKey("noise", share, func(c *Config) *float64 { return &c.Trace.Noise }),
	},
	"sky": skyKeys,
	"maps": {
		newKey("direction", boolean, func(c *Config) *bool { return &c.Maps.Direction }),
		newKey("ao", boolean, func(c *Config) *bool { return &c.Maps.AO }),
		newKey("ao_distance", positive(1000), func(c *Config) *float64 { return &c.Maps.AODistance }),
		newKey("sky_occlusion", boolean, func(c *Config) *bool { return &c.Maps.SkyOcclusion }),
		newKey("shadowmask", oneOf("visibility", "distance"), func(c *Config) *string { return &c.Maps.Shadowmask }),
		newKey("shadow_range", between(1, 16), func(c *Config) *float64 { return &c.Maps.ShadowRange }),
	},
	"mixed": {
		newKey("mode", mixedMode, func(c *Config) *scene.LightMode { return &c.Mixed.Mode }),
	},
	"probes": {
		newKey("spacing", spacing, func(c *Config) *float64 { return &c.Probes.Spacing }),
		newKey("height", positive(1000), func(c *Config) *float64 { return &c.Probes.Height }),
		newKey("points", listOf(vector), func(c *Config) *[]mgl64.Vec3 { return &c.Probes.Points }),
		newKey("dering", boolean, func(c *Config) *bool { return &c.Probes.Dering }),
		newKey("volume_spacing", spacing, func(c *Config) *float64 { return &c.Probes.VolumeSpacing }),
	},
	"reflections": {
		newKey("per_chunk", boolean, func(c *Config) *bool { return &c.Reflections.PerChunk }),
		newKey("size", faceSize, func(c *Config) *int { return &c.Reflections.Size }),
	},
	"cache": {
		newKey("size", byteSize, func(c *Config) *int64 { return &c.Cache.Size }),
	},
	"gates": {
		newKey("border_seam", share, func(c *Config) *float64 { return &c.Gates.BorderSeam }),
		newKey("joint_seam", share, func(c *Config) *float64 { return &c.Gates.JointSeam }),
		newKey("chart_seam", share, func(c *Config) *float64 { return &c.Gates.ChartSeam }),
		newKey("direction_seam", share, func(c *Config) *float64 { return &c.Gates.DirectionSeam }),
		newKey("shadowmask_seam", share, func(c *Config) *float64 { return &c.Gates.ShadowmaskSeam }),
		newKey("worst_seam", share, func(c *Config) *float64 { return &c.Gates.WorstSeam }),
		newKey("noise", share, func(c *Config) *float64 { return &c.Gates.Noise }),
		newKey("min_coverage", share, func(c *Config) *float64 { return &c.Gates.MinCoverage }),
		newKey("min_density", share, func(c *Config) *float64 { return &c.Gates.MinDensity }),
		newKey("buried", share, func(c *Config) *float64 { return &c.Gates.Buried }),
		newKey("gpu_memory", byteSize, func(c *Config) *int64 { return &c.Gates.GPUMemory }),
		newKey("bake_memory", byteSize, func(c *Config) *int64 { return &c.Gates.BakeMemory }),
		newKey("problems", listOf(problemKind), func(c *Config) *[]quality.ProblemKind { return &c.Gates.Problems }),
	},
}

// keyTable is any table's keys.
type keyTable interface {
	names() []string
	shape() shape
}

// allTables returns the keys of every [table] and [[table]].
func allTables() map[string]keyTable {
	all := map[string]keyTable{
		"light": lightKeys, "object": ruleKeys, "reflection": reflectionKeys, "waiver": waiverKeys,
		"export": exportKeys, "prefab": prefabKeys, "place": placeKeys,
	}
	for table, ks := range tables {
		all[table] = ks
	}
	return all
}

func keyNames() map[string][]string {
	names := map[string][]string{}
	for table, ks := range allTables() {
		names[table] = ks.names()
	}
	return names
}
