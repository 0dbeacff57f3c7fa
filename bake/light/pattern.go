package light

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// Pattern is how a light's profile and cookie lie in a chunk's space.
type Pattern struct {
	profile           *scene.Profile
	cookie            *scene.Cookie
	kind              scene.LightType
	right, up, facing scene.Vec3
	center            scene.Vec3 // a sun's is that of the tile nearest to the chunk's origin
	scale             float32    // cookies for each metre under a sun, or for each unit of a spot's tangent
}

// NewPattern returns nil for a light that has none.
func NewPattern(l *scene.Light, origin mgl64.Vec3) *Pattern {
	if !l.Patterned() {
		return nil
	}
	center := l.Position.Sub(origin)
	p := &Pattern{
		profile: l.Profile, cookie: l.Cookie, kind: l.Type,
		right: l.Direction.Cross(l.Up), up: l.Up, facing: l.Direction, center: scene.Narrow(center),
	}
	if l.Mirrored {
		p.right = p.right.Scale(-1)
	}
	switch l.Type {
	case scene.Directional:
		along := func(axis scene.Vec3) float32 {
			return float32(math.Remainder(center.Dot(axis.Wide()), float64(l.CookieSize)))
		}
		p.center, p.scale = p.right.Scale(along(p.right)).AddScaled(p.up, along(p.up)), 1/l.CookieSize
	case scene.Spot:
		const widest = 89 * math.Pi / 180
		p.scale = float32(0.5 / math.Tan(min(max(float64(l.OuterCone), 1e-6), widest)))
	}
	return p
}

// At returns the share of the light that goes to a point.
func (p *Pattern) At(point scene.Vec3) scene.RGB {
	share := scene.Grey(1)
	to := point.Sub(p.center)
	x, y, z := to.Dot(p.right), to.Dot(p.up), to.Dot(p.facing)
	switch {
	case p.cookie == nil:
	case p.kind == scene.Directional:
		share = p.cookie.At(0.5+x*p.scale, 0.5-y*p.scale, scene.Repeat, scene.Repeat)
	case p.kind == scene.Point:
		share = p.cookie.At(0.5+atan2(x, z)/(2*math.Pi), atan2(scene.Vec2{X: x, Y: z}.Len(), y)/math.Pi,
			scene.Repeat, scene.Clamp)
	case z > 1e-6*to.Len():
		share = p.cookie.At(0.5+x/z*p.scale, 0.5-y/z*p.scale, scene.Clamp, scene.Clamp)
	default:
		return scene.RGB{}
	}
	if p.profile != nil {
		share = share.Scale(p.profile.At(atan2(scene.Vec2{X: x, Y: y}.Len(), z), math.Pi+atan2(-y, -x)))
	}
	return share
}

func atan2(y, x float32) float32 { return float32(math.Atan2(float64(y), float64(x))) }
