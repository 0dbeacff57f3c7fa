// Package render draws baked chunks as an engine would show them: in 3D, from above, and page by page.
package render

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
	"kiln/scene/quality"
)

// Mode is what a 3D view shows on each surface.
type Mode string

// The modes.
const (
	Lit     Mode = "lit"     // as an engine shows it
	Light   Mode = "light"   // the baked light alone
	Albedo  Mode = "albedo"  // the base colours alone
	Checker Mode = "checker" // a square for each texel
	Charts  Mode = "charts"  // a colour for each chart
	Chunks  Mode = "chunks"  // a colour for each chunk
	Buried  Mode = "buried"  // buried texels in magenta, seen through what hides them
	Seams   Mode = "seams"   // the measured seams, in the colours of Heat
	Tiers   Mode = "tiers"   // real-time light, coloured by the tier that it is drawn in
)

// Modes lists the modes, the default first.
func Modes() []Mode { return []Mode{Lit, Light, Albedo, Checker, Charts, Chunks, Buried, Seams, Tiers} }

const (
	maxSide        = 8192
	maxSupersample = 8
	maxExposure    = 40
)

// Film is what every kind of picture has. Only its size must be set.
type Film struct {
	Width, Height int
	PixelAspect   float64 // a pixel's width over its height; 0 is square
	Exposure      float64 // stops, on top of the automatic exposure
	Plain         bool    // plain sRGB, clipped at white, in place of the tone curve
	Supersample   int     // samples along each side of a pixel; 0 is 1
	Before        bool    // show what was there before the last round
	Fade          Fade    // a page, and a pair of bakes, are drawn without it
}

// Aspect returns the picture's width over its height, as it is seen.
func (f Film) Aspect() float64 { return float64(f.Width) * f.pixelAspect() / float64(f.Height) }

func (f Film) pixelAspect() float64 { return cmp.Or(f.PixelAspect, 1) }

func (f Film) samples() int { return max(f.Supersample, 1) }

func (f Film) blank() *image.RGBA { return image.NewRGBA(image.Rect(0, 0, f.Width, f.Height)) }

func (f Film) check() error {
	switch {
	case min(f.Width, f.Height) < 1 || max(f.Width, f.Height) > maxSide:
		return fmt.Errorf("a picture cannot be %d×%d: each side must be from 1 to %d pixels",
			f.Width, f.Height, maxSide)
	case f.Supersample < 0 || f.Supersample > maxSupersample:
		return fmt.Errorf("supersampling must be from 1 to %d, not %d", maxSupersample, f.Supersample)
	case !(math.Abs(f.Exposure) <= maxExposure):
		return fmt.Errorf("exposure must be from -%d to %[1]d stops, not %g", maxExposure, f.Exposure)
	case !(f.Fade.Share >= 0 && f.Fade.Share <= 1):
		return fmt.Errorf("a fade must be from 0 to 1, not %g", f.Fade.Share)
	case f.PixelAspect < 0 || !finite(f.PixelAspect):
		return fmt.Errorf("pixels cannot have the aspect %g", f.PixelAspect)
	}
	return nil
}

// View is a picture of the world in 3D.
type View struct {
	Film
	Camera Camera
	Mode   Mode   // "" is lit
	Only   string // a chunk to draw alone
	// SeamLimit is the error at the hot end of the ramp in the seams mode; 0 is 5%.
	SeamLimit float64
	Game      Game
}

// PixelOf returns where a point in the world lies in the picture, which is outside it if the point is out of sight.
func (v View) PixelOf(point mgl64.Vec3) image.Point {
	v.Supersample = 1
	lens := perspective(v.Camera, v.Film)
	local := lens.local(point)
	if local[2] < nearPlane {
		return image.Pt(-1, -1)
	}
	at := lens.project(local)
	return image.Pt(int(math.Floor(mgl64.Clamp(at[0], -1, maxSide))), int(math.Floor(mgl64.Clamp(at[1], -1, maxSide))))
}

// MapView is a picture of the lit world from straight above, with +X to the right and +Z down.
// It is transparent where there is nothing.
type MapView struct {
	Film
	Area scene.Box // stretched over the whole picture; its Y does not count
}

// Spot is a point on a surface.
type Spot struct {
	quality.Place
	Normal    scene.Vec3 // on the side that is seen
	Chunk     string
	Placement string      // the copy, if Chunk is a prefab in the world
	Page      int         // −1 for an object without a lightmap
	Texel     image.Point // on that page
	Light     scene.RGB   // filtered, as an engine reads it
}

// PageView is a picture of one lightmap page. It is transparent beyond the page.
type PageView struct {
	Film
	Chunk     string
	Page, Mip int    // a Mip past the last level is the last
	Map       string // one of the page's maps; "" is ColorMap
	// Zoom is the picture's pixels across one texel of the full page; 0 fits the page and centres it.
	Zoom     float64
	Center   [2]float64 // in texels of the full page
	Outlines bool       // of the charts
	Coverage bool       // tints padding blue and buried texels magenta, and chequers empty ones
}

// Texel is one texel of a page, at some mip level.
type Texel struct {
	Light    scene.RGB // or what the view's map holds
	Single   bool      // the map has one channel, so Light is grey
	Coverage scene.Coverage
	Object   quality.Object // whose surface is on it or next to it; zero if there is none
}

// Fitted returns v centred and zoomed to hold a whole page of the given size.
func (v PageView) Fitted(page image.Point) PageView {
	v.Center = [2]float64{float64(page.X) / 2, float64(page.Y) / 2}
	v.Zoom = min(float64(v.Width)/float64(page.X), float64(v.Height)/v.pixelAspect()/float64(page.Y))
	return v
}

// TexelUnder returns the texel of the full page that lies under a pixel. Zoom must be set.
func (v PageView) TexelUnder(pixel image.Point) image.Point {
	x, y := v.onPage(float64(pixel.X)+0.5, float64(pixel.Y)+0.5)
	return image.Pt(int(math.Floor(x)), int(math.Floor(y)))
}

func (v PageView) onPage(x, y float64) (float64, float64) {
	return v.Center[0] + (x-float64(v.Width)/2)/v.Zoom, v.Center[1] + (y-float64(v.Height)/2)/(v.Zoom*v.pixelAspect())
}

// PixelAt returns where a place on the full page, in texels, lies in the picture. Zoom must be set.
func (v PageView) PixelAt(x, y float64) mgl64.Vec2 {
	return mgl64.Vec2{
		float64(v.Width)/2 + (x-v.Center[0])*v.Zoom, float64(v.Height)/2 + (y-v.Center[1])*v.Zoom*v.pixelAspect(),
	}
}

func finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}
