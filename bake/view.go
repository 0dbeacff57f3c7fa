package bake

import (
	"image/color"

	"kiln/internal/render"
	"kiln/scene"
)

// What a picture of baked chunks is to show, and what lies under its pixels.
type (
	Film      = render.Film
	View      = render.View
	ViewMode  = render.Mode
	Camera    = render.Camera
	Spot      = render.Spot
	MapView   = render.MapView
	PageView  = render.PageView
	PageTexel = render.Texel
)

// How a view plays the part of a game.
type (
	Game        = render.Game
	TestObject  = render.TestObject
	ViewFinish  = render.Finish
	Shading     = render.Shading
	RankedLight = render.RankedLight
)

// The defaults of a Game, the test object's radius in metres, and the name of a page's own light.
const (
	DefaultPixelLights    = render.DefaultPixelLights
	DefaultShadowDistance = render.DefaultShadowDistance
	TestObjectRadius      = render.TestObjectRadius
	ColorMap              = render.ColorMap
)

// What pictures are drawn from, and with.
type (
	ViewModel     = render.Model
	ViewThumbnail = render.Thumbnail
	ViewMeter     = render.Meter
	ViewSeam      = render.SeamLine
	ViewPiece     = render.Piece
	ViewStage     = render.Stage
	Shot          = render.Shot
)

// NewViewModel makes a chunk ready to draw. The function bitmap returns nil for an image that it does
// not have. If previous, which may be nil, has the same triangles, its tree is kept.
func NewViewModel(chunk *scene.Chunk, bitmap func(scene.Hash) *scene.Bitmap, previous *ViewModel) *ViewModel {
	return render.NewModel(chunk, bitmap, previous)
}

// NewShot prepares a 3D view of a world with the given bounds.
func NewShot(v View, world scene.Box) (*Shot, error) { return render.NewShot(v, world) }

// NewMapShot prepares a view from above of a world with the given bounds.
func NewMapShot(v MapView, world scene.Box) (*Shot, error) { return render.NewMapShot(v, world) }

// ViewModes lists the modes of a [View], the default first.
func ViewModes() []ViewMode { return render.Modes() }

// ViewFinishes lists the finishes of a [TestObject].
func ViewFinishes() []ViewFinish { return render.Finishes() }

// Shadings lists the shading models, the default first.
func Shadings() []Shading { return render.Shadings() }

// ViewSun returns the light that views draw real-time shadows of, or nil.
func ViewSun(lights []scene.Light) *scene.Light { return render.Sun(lights) }

// CameraOf returns a scene's camera, ready to orbit in a world of the given bounds.
func CameraOf(c scene.Camera, world scene.Box) Camera { return render.CameraOf(c, world) }

// Heat returns a colour of the ramp that seams are drawn in, from 0 to 1.
func Heat(t float64) color.RGBA { return render.Heat(t) }
