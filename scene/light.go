package scene

import "github.com/go-gl/mathgl/mgl64"

// LightType is the shape of a light.
type LightType uint8

// The kinds of light, with the unit of their intensity.
const (
	Directional LightType = iota // lux
	Point                        // candela
	Spot                         // candela
	Area                         // nits; a one-sided rectangle
)

// LightTypeNames are the types' names in settings and in the output.
var LightTypeNames = []string{Directional: "directional", Point: "point", Spot: "spot", Area: "area"}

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
	Up        Vec3 // area: unit length, square to Direction, the axis of Size.Y
	Color     RGB
	Intensity float32
	Range     float32 // metres; 0 is none
	Falloff   Falloff

	InnerCone, OuterCone float32 // spot: half-angles in radians
	Size                 Vec2    // area: metres
	// Radius softens shadows: metres for a point or spot, half-angle in radians for a directional.
	Radius float32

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
	if l.Type == Area {
		return l.Size.X * l.Size.Y
	}
	return 1
}

// Sky is the light that comes from beyond the world.
type Sky struct {
	Color RGB // the radiance, or what multiplies Image
	// Image, if set, is equirectangular: its top row is +Y, and direction (x, y, z) lies at
	// u = 0.5 + atan2(z, x) / 2π.
	Image    *Picture
	Group    string  // its light group, if any
	Rotation float32 // radians that Image is turned about +Y, counter-clockwise seen from above
}
