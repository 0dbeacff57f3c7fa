package scene

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// LightType is the shape of a light.
type LightType uint8

// The kinds of light, with the unit of their intensity.
const (
	Directional LightType = iota // lux
	Point                        // candela
	Spot                         // candela
	Area                         // nits
)

// LightTypeNames are the types' names in settings and in the output.
var LightTypeNames = []string{Directional: "directional", Point: "point", Spot: "spot", Area: "area"}

// LightShape is the surface of an area light.
type LightShape uint8

// The shapes. Each fills the light's Size, seen from the front.
const (
	Rectangle LightShape = iota // one-sided
	Disc                        // one-sided; an ellipse if the sizes differ
	Tube                        // the side of a cylinder about Up
)

// LightShapeNames are the shapes' names in settings and in the output.
var LightShapeNames = []string{Rectangle: "rectangle", Disc: "disc", Tube: "tube"}

// Falloff is how a light fades with distance d and range r.
type Falloff uint8

// The falloffs that engines use.
const (
	FalloffGLTF   Falloff = iota // sat(1 − (d/r)⁴) / d²
	FalloffURP                   // sat(1 − (d/r)⁴)² / d²
	FalloffLegacy                // 1 / (1 + 25d²/r²), faded to zero at r; needs a range
)

// LightMode says how much of a light is baked, and how much is left to the engine.
type LightMode uint8

// The modes. The last three are Unity's mixed ones, which all bake bounced light.
const (
	Baked       LightMode = iota
	Realtime              // nothing is baked
	Indirect              // its direct light and shadows are real-time
	Shadowmask            // its direct light is real-time, with baked shadows
	Subtractive           // lightmaps have its direct light; probes have its shadows
)

// Light is a light placed in the world.
type Light struct {
	Name, File string
	Extras     map[string]any // as Object.Extras

	Type      LightType
	Position  mgl64.Vec3
	Direction Vec3 // unit length, the way the light travels
	Up        Vec3 // unit length, square to Direction: the axis of Size.Y, and the top of a cookie
	Color     RGB
	Intensity float32
	Range     float32 // metres; 0 is none
	Falloff   Falloff

	InnerCone, OuterCone float32    // spot: half-angles in radians
	Size                 Vec2       // area: metres
	Shape                LightShape // area
	// Radius softens shadows: metres for a point or spot, half-angle in radians for a directional.
	Radius float32

	Profile    *Profile // point, spot: Intensity is then that of its brightest direction
	Cookie     *Cookie  // not for an area light
	CookieSize float32  // directional: the metres after which it repeats
	Mirrored   bool     // whether those two have their right at Up × Direction
	Rating     Rating

	// Strengths has one for each scenario, if the world has any. See WithStrengths.
	Strengths []Strength

	Indirect float32 // multiplies the light that it bounces; 1 is physical

	Mode LightMode
	// Channel is its shadowmask channel, 1 to 4 for red to alpha, or 0. Planning sets it.
	Channel   int
	Group     string // its light group, if any
	Important bool   // engines shade it per pixel whatever its rank
	Off       bool   // it is listed, and left out of the bake

	ID        string // as Object.ID
	Placement string // the copy of a prefab that it belongs to, if any
}

// EmittingArea returns the square metres that turn an area light's nits into candela. It is 1 for the other types.
func (l *Light) EmittingArea() float32 {
	switch {
	case l.Type != Area:
		return 1
	case l.Shape == Disc:
		return math.Pi / 4 * l.Size.X * l.Size.Y
	}
	return l.Size.X * l.Size.Y
}

// Patterned reports whether the light has a profile or a cookie.
func (l *Light) Patterned() bool { return l.Profile != nil || l.Cookie != nil }

// ShinesAllRound reports whether the light has no back.
func (l *Light) ShinesAllRound() bool { return l.Type == Point || l.Type == Area && l.Shape == Tube }

// Sky is the light that comes from beyond the world.
type Sky struct {
	Color RGB // the radiance, or what multiplies Image
	// Image, if set, is equirectangular: its top row is +Y, and direction (x, y, z) lies at
	// u = 0.5 + atan2(z, x) / 2π.
	Image    *Picture
	Group    string  // its light group, if any
	Rotation float32 // radians that Image is turned about +Y, counter-clockwise seen from above
}
