package config

import (
	"maps"
	"math"

	"kiln/scene"
)

// Fit is what is measured of scenes to choose their settings, in the units that they were read in.
type Fit struct {
	Bounds  scene.Box
	Area    float64 // of all surfaces
	Objects int

	// Walls bound the steep triangles, which are what casts shadows, by the exponent of two of their width.
	Walls    map[int]scene.Box
	WallArea float64

	Lamps    scene.Box // where those that are not suns stand
	Lights   Lights    // of the files that are not from Blender
	Blender  Lights    // of those from its own exporter, in its units
	Emission float64   // the flux of the emitters
	// Complete says that the scenes have a sky or come from Kiln's own exporters, so no light is missing.
	Complete bool
}

// Lights sums up some lights.
type Lights struct {
	Sun, Lamp float64 // the brightest, in lux and in candela
	Flux      float64 // of all the lamps, in lumens
}

func (l Lights) plus(o Lights) Lights {
	return Lights{max(l.Sun, o.Sun), max(l.Lamp, o.Lamp), l.Flux + o.Flux}
}

// NewFit returns that of no scene.
func NewFit() Fit {
	return Fit{Bounds: scene.EmptyBox(), Lamps: scene.EmptyBox(), Walls: map[int]scene.Box{}}
}

// Add takes in more scenes.
func (f *Fit) Add(o Fit) {
	f.Bounds, f.Lamps = f.Bounds.Union(o.Bounds), f.Lamps.Union(o.Lamps)
	f.Lights, f.Blender = f.Lights.plus(o.Lights), f.Blender.plus(o.Blender)
	f.Area += o.Area
	f.Objects += o.Objects
	f.WallArea += o.WallArea
	f.Emission += o.Emission
	f.Complete = f.Complete || o.Complete
	for size, box := range o.Walls {
		f.AddWall(size, box)
	}
}

// AddWall takes in steep triangles that are up to 2^size wide.
func (f *Fit) AddWall(size int, box scene.Box) {
	if known, ok := f.Walls[size]; ok {
		box = box.Union(known)
	}
	f.Walls[size] = box
}

func (f Fit) measurable() bool {
	return f.Objects > 0 && f.Area > 0 && !math.IsInf(f.Area, 0) && !f.Bounds.Empty() && f.Bounds.Size().Len() < 1e12
}

// Units guesses what the scenes are measured in; the name is empty for metres. Width says little, as worlds are
// wide. But in metres they are seldom both very tall and made of very large objects, unless they are bare terrain.
func (f Fit) Units() (scale float64, name string) {
	extent := f.Bounds.Size()
	objectSize := math.Sqrt(f.Area / float64(f.Objects))
	terrain := f.Area < 1.5*extent.X()*extent.Z() && extent.Y() < max(extent.X(), extent.Z())/3
	switch {
	case !f.measurable() || terrain || extent.Y() < 150 || objectSize < 60:
		return 1, ""
	case extent.Y() < 2000 || objectSize < 1500:
		return 0.01, "centimetres"
	}
	return 0.001, "millimetres"
}

func widthOf(b scene.Box) float64 { return max(b.Size().X(), b.Size().Z()) }

// core returns the space that the first bake is to be good in, and the area of the surfaces there. It is less than
// the whole if the rest is a backdrop: far wider, and with nothing on it but faces over 64 m across.
func (f Fit) core(metre float64) (box scene.Box, area float64) {
	box = scene.EmptyBox()
	for size, walls := range f.Walls {
		if math.Ldexp(1, size) <= 64*metre {
			box = box.Union(walls)
		}
	}
	if box.Empty() {
		return f.Bounds, f.Area
	}
	box = box.Union(f.Lamps)
	box = box.Grow(max(box.Size().Y(), widthOf(box)/16, 4*metre)) // shadows and lamplight fall beyond it
	area = 2*f.WallArea + box.Size().X()*box.Size().Z()
	if widthOf(f.Bounds) < 3*widthOf(box) || f.Area < 4*area || densityFor(f.Area/metre/metre) >= 16 {
		return f.Bounds, f.Area
	}
	return box, area
}

// geometry chooses the settings that follow from the scenes' size, except for those that are given. If rescale is not
// set, scenes that seem to be in other units keep their size, and get settings that suit it.
func (f Fit) geometry(given map[string]any, rescale bool) map[string]any {
	fitted := map[string]any{}
	if !f.measurable() {
		return fitted
	}
	unit, name := f.Units()
	if given["scene.scale"] != nil {
		unit = 1
	}
	box, area := f.core(1 / unit)
	scale := 1.0
	if rescale && name != "" {
		scale = unit
		fitted["scene.scale"] = scale
	}
	metre, width := scale/unit, widthOf(box)*unit
	density, spacing := densityFor(area*unit*unit), 3.0
	if side := box.Size().Len() * unit; side < 4 { // a model of a place, as likely as a small thing
		density = max(density, roundDown(min(math.Sqrt(texelBudget/4/area)/unit, 1024)))
		spacing = max(roundDown(side/4), 0.1)
	}
	if written, ok := number(given["lightmap.texels_per_meter"]); ok && written > 0 {
		density = written * metre
	}
	fitted["lightmap.texels_per_meter"] = max(density/metre, 1e-4)
	// Chunks of 128 texels a side, and at most 64 of them across the world.
	size := math.Exp2(math.Ceil(math.Log2(min(max(32, 128/density, width/64), 8192))))
	fitted["chunks.size"] = min(size*metre, maxMetres)
	if box != f.Bounds {
		low, high := box.Min.Mul(scale), box.Max.Mul(scale)
		fitted["lightmap.detail_area"] = []any{
			math.Floor(low.X()), math.Floor(low.Z()), math.Ceil(high.X()), math.Ceil(high.Z()),
		}
	}
	spacing *= metre
	if spacing != 3 {
		fitted["probes.spacing"] = min(spacing, maxMultiplier)
	}

	// Chunks cost their guard bands, and repay that only where an edit leaves most of them alone.
	cell := func(v float64) float64 { return math.Floor(v * unit / size) }
	divided := cell(f.Bounds.Min.X()) != cell(f.Bounds.Max.X()) || cell(f.Bounds.Min.Z()) != cell(f.Bounds.Max.Z())
	small := area*unit*unit*density*density < 1.5*texelBudget && (width <= 2*size || f.Objects <= 32)
	if divided && small && given["chunks.size"] == nil {
		fitted["chunks.by"] = "world"
	}
	maps.DeleteFunc(fitted, func(name string, _ any) bool { return given[name] != nil })
	return fitted
}

// texelBudget is the most that a first bake aims at.
const texelBudget = 1e6

// densityFor keeps to the budget, but leaves a large world two texels a metre until that would pass 64 million.
func densityFor(area float64) float64 {
	density := max(math.Sqrt(texelBudget/area), min(2, math.Sqrt(64e6/area)))
	return roundDown(min(max(density, 1.0/64), 32))
}

// roundDown returns 4, 5 or 6 times a power of two.
func roundDown(v float64) float64 {
	fraction, exponent := math.Frexp(v)
	return math.Ldexp(min(math.Floor(8*fraction), 6), exponent-3)
}

// blenderUnits returns the light_units that the scenes need, or nothing if they cannot all have the same. Blender's
// exporter can also leave its watts unconverted, and its lights are then dim.
func (f Fit) blenderUnits() string {
	switch {
	case f.Blender == Lights{} || f.Lights != Lights{}:
		return ""
	case f.Blender.Sun < 50 && f.Blender.Lamp < 200:
		return "gltf"
	}
	return "blender"
}

// daylight returns how much of the usual sky the scenes lack, and whether they lack a sun. No exporter writes a sky
// into a glTF file, so a sun gets one to match. Lamps and emitters suffice if they give a tenth of a lux on average.
func (f Fit) daylight(units string, scale float64) (sky float64, sun bool) {
	own := f.Lights.plus(f.Blender)
	if units == "blender" {
		own.Sun /= lumensPerWatt
		own.Flux /= lumensPerWatt
	}
	area := f.Area
	if f.measurable() {
		_, area = f.core(1 / scale)
	}
	switch {
	case f.Complete:
		return 0, false
	case own.Sun > 0:
		return min(own.Sun/daylightLux, maxIntensity), false
	case own.Flux/(scale*scale)+f.Emission > 0.1*area:
		return 0, false
	}
	return 1, true
}
