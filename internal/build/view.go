package build

import (
	"image"
	"image/color"

	"kiln/bake"
)

type (
	// Film is what every kind of picture has: size, pixel aspect, exposure, tone curve,
	// supersampling, and whether it shows what was there before the last round.
	Film = bake.Film
	// View is a picture of the world in 3D: a Film, a Camera and a Mode.
	View = bake.View
	// Mode is what a View shows on each surface. Its value is its name on the command line.
	Mode = bake.ViewMode
	// Camera is a point of view, with methods to orbit, fly and frame things.
	Camera = bake.Camera
	// Spot is the point of a surface under a pixel.
	Spot = bake.Spot
	// MapView is a picture of the lit world from straight above.
	MapView = bake.MapView
	// PageView is a picture of one lightmap page.
	PageView = bake.PageView
	// Texel is one texel of a page.
	Texel = bake.PageTexel
	// Game is how a View plays the part of a game: its test object, shading model and shadows.
	Game = bake.Game
	// TestObject is a ball that stands for something that moves.
	TestObject = bake.TestObject
	// Finish is what a TestObject is made of. Its value is its name on the command line.
	Finish = bake.ViewFinish
	// Shading is how surfaces answer real-time lights. Its value is its name on the command line.
	Shading = bake.Shading
	// RankedLight is a light that reaches an object, with the tier that it is drawn in.
	RankedLight = bake.RankedLight
)

// The defaults of a Game, the test object's radius in metres, and the name of a page's own light.
const (
	DefaultPixelLights    = bake.DefaultPixelLights
	DefaultShadowDistance = bake.DefaultShadowDistance
	TestObjectRadius      = bake.TestObjectRadius
	ColorMap              = bake.ColorMap
)

// Finishes lists the finishes, matt first.
func Finishes() []Finish { return bake.ViewFinishes() }

// Shadings lists the shading models, the default first.
func Shadings() []Shading { return bake.Shadings() }

// The modes of a View.
const (
	ModeLit     Mode = "lit"     // as an engine shows it
	ModeLight   Mode = "light"   // the baked light alone
	ModeAlbedo  Mode = "albedo"  // the base colours alone
	ModeChecker Mode = "checker" // a square for each texel
	ModeCharts  Mode = "charts"  // a colour for each chart
	ModeChunks  Mode = "chunks"  // a colour for each chunk
	ModeBuried  Mode = "buried"  // buried texels in magenta, seen through what hides them
	ModeSeams   Mode = "seams"   // the measured seams, in the colours of Heat
	ModeTiers   Mode = "tiers"   // real-time light, coloured by the tier that it is drawn in
)

// Modes lists the modes, the default first.
func Modes() []Mode { return bake.ViewModes() }

// Heat returns a colour from deep blue at 0 to pale yellow at 1. It gets steadily lighter, so it
// reads the same to colour-blind eyes.
func Heat(t float64) color.RGBA { return bake.Heat(t) }

// Frame is a drawn picture.
type Frame struct {
	Image *image.RGBA
	// Partial says that the Viewer's patience ran out before all was read. Draw again for more.
	Partial bool
	// Damage tells of a chunk that was left out because it could not be read.
	Damage error
	// Tiers are the lights that reach the test object, in ModeTiers.
	Tiers []RankedLight
}
