package config

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// lightKeys lists the keys that each type of light has, beyond those of every light.
var lightKeys = [][]string{
	scene.Directional: {"direction", "up", "angle", "cookie", "cookie_size"},
	scene.Point:       {"position", "direction", "up", "range", "falloff", "radius", "lumens", "ies", "cookie"},
	scene.Spot: {
		"position", "direction", "up", "range", "falloff", "radius", "inner_angle", "outer_angle",
		"lumens", "ies", "cookie",
	},
	scene.Area: {"position", "direction", "range", "falloff", "size", "up", "shape", "lumens"},
}

const defaultCookieSize = 10

// lightTypesWith names the types that list a key. There are none for a key of every light.
func lightTypesWith(key string) (names []string) {
	for t, own := range lightKeys {
		if slices.Contains(own, key) {
			names = append(names, scene.LightTypeNames[t])
		}
	}
	return names
}

func lightHas(t scene.LightType, key string) bool {
	return slices.Contains(lightKeys[t], key) || lightTypesWith(key) == nil
}

// lightTable declares a [[light]]. Its lengths are metres whatever the scale of the scenes.
func (c *Config) lightTable() table {
	l := &scene.Light{File: FileName}
	towards, up := mgl64.Vec3{0, -1, 0}, mgl64.Vec3{}
	var size mgl64.Vec2
	ks := slices.Concat(keys{
		newKey(&l.Type, "type", nil, enum[scene.LightType](scene.LightTypeNames...)).
			required("a type: " + series(quoted(scene.LightTypeNames), "or")).doc("The kind of light."),
		newKey(&l.Name, "name", nil, text).doc("Its name in messages. The default is its type and number."),
		newKey(&l.Position, "position", origin, vector).doc("Its centre."),
		newKey(&towards, "direction", []any{0, -1, 0}, direction).
			doc("The way the light travels. Its length is ignored."),
		newKey(&up, "up", nil, direction).doc("The axis of its height, or the top of its cookie. " +
			"It is made perpendicular to the direction. " +
			"The default is +Y, or +Z for a light that faces straight up or down."),
		newKey(&l.InnerCone, "inner_angle", 0, radians(between(0, 90), 1)).
			doc("The half-angle where the light starts to fade. It cannot exceed the outer angle."),
		newKey(&l.OuterCone, "outer_angle", 45, radians(positive(90), 1)).doc("The half-angle where the light ends."),
	}, emitterKeys(l, &size), lightControls(l))
	for _, k := range ks {
		if types := lightTypesWith(k.name); types != nil {
			k.onlyFor("type", types...)
		}
	}
	return table{name: "light", keys: ks, next: c.lightTable, finish: func(s section) error {
		patterned := l.Rating.IES != "" || l.Rating.Cookie != ""
		l.Rating.AsMeasured = l.Rating.IES != "" && !s.has("intensity")
		switch {
		case l.Falloff == scene.FalloffLegacy && l.Range == 0:
			return s.errorf("falloff", `light.falloff "legacy" needs a range; add one, in metres`)
		case l.InnerCone > l.OuterCone:
			return s.errorf("inner_angle", "light.inner_angle %v is wider than outer_angle %v; lower it",
				s.values["inner_angle"], cmp.Or(s.values["outer_angle"], ks.find("outer_angle").byDefault))
		case s.has("lumens") && s.has("intensity"):
			return s.errorf("lumens", "light.lumens and intensity both say how strong it is; remove one")
		case s.has("direction") && l.Type == scene.Point && !patterned:
			return s.errorf("direction", "light.direction does nothing for a point light without ies or cookie; "+
				"remove the key or change the type")
		case s.has("up") && l.Type != scene.Area && !patterned:
			return s.errorf("up", "light.up is for an area light, or one with ies or cookie; remove the key")
		case s.has("up") && up.Cross(towards).Len() < 1e-6:
			return s.errorf("up", "light.up lies along the light's direction; point it across, or remove it")
		}
		l.Direction, l.Up = scene.Narrow(towards), scene.Narrow(perpendicularUp(towards, up))
		l.Size = scene.Vec2{X: float32(size[0]), Y: float32(size[1])}
		c.lights = append(c.lights, *l)
		return nil
	}}
}

// emitterKeys are the keys that a [[light]] shares with an area light in extras.
func emitterKeys(l *scene.Light, size *mgl64.Vec2) keys {
	return keys{
		newKey(size, "size", []any{1, 1}, rectangle).
			doc("Its width and height. Those of a tube are its diameter and length."),
		newKey(&l.Shape, "shape", "rectangle", enum[scene.LightShape](scene.LightShapeNames...)).
			doc("A rectangle and a disc shine from one side. A tube lies along `up`, and shines all round."),
		newKey(&l.Color, "color", white, color).doc("Multiplies the intensity."),
		newKey(&l.Intensity, "intensity", 1, narrow(between(0, maxIntensity))).
			doc("Lux for a directional light, candela for a point or spot light, and nits for an area light."),
	}
}

// lightControls are the keys of a [[light]] that rules and extras can also set on a scene's light.
func lightControls(l *scene.Light) keys {
	return keys{
		newKey(&l.Rating.Lumens, "lumens", nil, narrow(positive(maxIntensity))).
			doc("All the light that it gives, before its colour and cookie. It replaces the intensity."),
		newKey(&l.Rating.Kelvin, "temperature", nil, narrow(between(1000, 15000))).
			doc("Tints it as a black body of so many kelvin, and keeps its luminance."),
		newKey(&l.Rating.IES, "ies", nil, filePath).
			doc("An IES file that shapes its light. The intensity is then that of its brightest direction."),
		newKey(&l.Rating.Cookie, "cookie", nil, filePath).doc("An image that its light passes through."),
		newKey(&l.CookieSize, "cookie_size", defaultCookieSize, narrow(between(0.001, 1e6))).
			doc("The distance after which its cookie repeats."),
		newKey(&l.Range, "range", 0, narrow(between(0, 1e6))).doc("The distance at which it ends. 0 sets no range."),
		newKey(&l.Falloff, "falloff", "gltf", enum[scene.Falloff]("gltf", "urp", "legacy")).
			doc("How it fades with distance."),
		newKey(&l.Radius, "radius", 0, narrow(between(0, 1e6))).doc("Its size, which softens shadows."),
		newKey(&l.Radius, "angle", 0, radians(between(0, 180), 0.5)).
			doc("Its angular diameter, which softens shadows. The sun's is 0.53."),
		newKey(&l.Indirect, "indirect", 1, narrow(between(0, 100))).doc("Multiplies its bounced light."),
		newKey(&l.Mode, "mode", "baked", enum[scene.LightMode]("baked", "realtime", "mixed")).
			doc("How much of its light is baked."),
		newKey(&l.Group, "group", nil, groupName).doc("Its light group."),
		newKey(&l.Important, "important", false, flag).
			doc("Tells an engine to shade a mixed or real-time light per pixel, however dim it is."),
		emitKey(&l.Off),
	}
}

// perpendicularUp returns up, or its default if it is zero, made perpendicular to a direction.
func perpendicularUp(direction, up mgl64.Vec3) mgl64.Vec3 {
	if up == (mgl64.Vec3{}) {
		up = mgl64.Vec3{0, 1, 0}
		if math.Abs(direction.Y()) > 0.9999 {
			up = mgl64.Vec3{0, 0, 1}
		}
	}
	return up.Sub(direction.Mul(up.Dot(direction))).Normalize()
}

// radians reads degrees, and returns that part of the angle in radians.
func radians(parse parser[float64], part float64) parser[float32] {
	return convert(parse, func(degrees float64) float32 { return float32(mgl64.DegToRad(degrees * part)) })
}

// SceneLights returns the lights that kiln.toml adds to the world. One with no name is called after
// its type and its place in the file, as "spot 2".
func (c *Config) SceneLights() []scene.Light {
	lights, ids := slices.Concat(c.lights, c.scenarioLights), settingsIDs{}
	for i := range lights {
		l := &lights[i]
		l.Name = cmp.Or(l.Name, fmt.Sprint(scene.LightTypeNames[l.Type], " ", i+1))
		l.ID = ids.next(l.Name)
		if i < len(c.lights) {
			c.applyRules(l)
		}
		l.Mode, l.Off = c.modeOf(l.Mode), l.Off || c.Scene.silences(l.ID)
	}
	return lights
}

// mixed is what a light's mode "mixed" is read as, until [mixed] says which kind.
const mixed = scene.Indirect

var mixedMode = convert(enum[scene.LightMode]("indirect", "shadowmask", "subtractive"),
	func(kind scene.LightMode) scene.LightMode { return mixed + kind })

func (c *Config) mixedTable() table {
	return table{name: "mixed", keys: keys{
		newKey(&c.MixedMode, "mode", "shadowmask", mixedMode).readBy(StagePlan).
			doc("What is baked of the lights whose mode is `mixed`."),
	}}
}

func (c *Config) modeOf(written scene.LightMode) scene.LightMode {
	if written == mixed {
		return c.MixedMode
	}
	return written
}

var groupPattern = regexp.MustCompile(`^[a-z0-9_-]{0,32}$`)

// groupName reads a name that is safe in a file's name, even where letter case does not count.
func groupName(v any) (string, error) {
	name, err := matching(groupPattern, `up to 32 small letters, digits, - and _, such as "street_lamps"`)(v)
	if name == scene.BaseGroup {
		name = ""
	}
	return name, err
}
