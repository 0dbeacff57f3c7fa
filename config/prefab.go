package config

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// Prefab is one [[prefab]]: what a prefab is baked in. A pointer is nil unless its key was written.
type Prefab struct {
	Name, Surrounding, At string
	Where                 string // its place in kiln.toml, for a message
	Sun, SunGiven         bool
	SkyColor              *scene.RGB
	GroundColor           scene.RGB
	GroundHeight          *float64
	Position              *mgl64.Vec3
	Rotation              float64
}

func (p *Prefab) keys() keys {
	const in = "surrounding"
	return keys{
		newKey(&p.Name, "name", nil, prefabName).required(`a name; for prefabs/house.glb, add name = "house"`).
			doc("The prefab that these settings are for."),
		newKey(&p.Surrounding, in, "sky", oneOf("sky", "ground", "world")).doc("What the prefab is baked in."),
		newKey(&p.Sun, "sun", true, boolean).onlyFor(in, "sky", "ground").noteGiven(&p.SunGiven).
			doc("Whether the world's directional lights shine on it. " +
				"Baked sunlight turns with a copy, and Kiln warns of that until you write this key."),
		newKey(&p.SkyColor, "sky_color", nil, optional(color)).onlyFor(in, "sky", "ground").
			doc("A plain sky to use instead of the world's. Black leaves only suns and the prefab's own lights."),
		newKey(&p.GroundColor, "ground_color", []any{0.3, 0.3, 0.3}, rgb(1)).onlyFor(in, "ground").
			doc("The floor's albedo."),
		newKey(&p.GroundHeight, "ground_height", nil, optional(between(-1e6, 1e6))).onlyFor(in, "ground").
			doc("The floor's Y in the prefab's space. By default it lies just under the prefab."),
		newKey(&p.At, "at", nil, filled).onlyFor(in, "world").
			doc("The name of the copy at whose place it is baked. The default is its first copy."),
		newKey(&p.Position, "position", nil, optional(vector)).onlyFor(in, "world").
			doc("A place to bake it at, instead of `at`."),
		newKey(&p.Rotation, "rotation", 0, degrees).onlyFor(in, "world").doc("Its turn about +Y at that `position`."),
	}
}

func (c *Config) prefabTable() table {
	var p Prefab
	return table{name: "prefab", keys: p.keys(), next: c.prefabTable, finish: func(s section) error {
		switch {
		case s.has("at") && s.has("position"):
			return s.errorf("at", "prefab.at and prefab.position both say where it is baked; remove one")
		case s.has("rotation") && !s.has("position"):
			return s.errorf("rotation", "prefab.rotation needs a position; to turn a copy, set its [[place]] rotation")
		}
		p.Where = s.where()
		c.Prefabs = append(c.Prefabs, p)
		return nil
	}}
}

// DefaultPrefab returns the settings of a prefab that has no [[prefab]].
func DefaultPrefab() (p Prefab) {
	p.keys().fillDefaults(nil)
	return p
}

// Transform returns the placement that Position, which must be set, and Rotation stand for.
func (p *Prefab) Transform() mgl64.Mat4 {
	m := about(1, p.Rotation)
	m.SetCol(3, p.Position.Vec4(1))
	return m
}

// Place is one copy of a prefab, from a [[place]] or a marked node.
type Place struct {
	Prefab    string // its name, as it was written
	Name      string // may be empty
	File      string
	Where     string // for a message
	Transform mgl64.Mat4
}

// A copy may be this many times larger or smaller than its prefab.
const maxStretch = 1e4

var (
	eulerAngles = numberOrTriple(degrees, mgl64.Vec3{0, 1, 0}, "degrees about +Y, or about each axis as [x, y, z]")
	stretch     = numberOrTriple(between(-maxStretch, maxStretch), mgl64.Vec3{1, 1, 1},
		"a number up to "+decimal(maxStretch)+", or one for each axis as [x, y, z]")
)

func (c *Config) placeTable() table {
	p := Place{File: FileName}
	var position, rotation, scale mgl64.Vec3
	add := func(s section) error {
		p.Where = s.where()
		p.Transform = mgl64.Translate3D(position.Elem())
		for _, step := range []mgl64.Mat4{
			about(1, rotation[1]), about(0, rotation[0]), about(2, rotation[2]), mgl64.Scale3D(scale.Elem()),
		} {
			p.Transform = scene.Compose(&p.Transform, &step)
		}
		if !keepsVolume(&p.Transform) {
			return s.errorf("scale", "place.scale flattens the copy; keep each factor %g or more from 0", 1/maxStretch)
		}
		c.Places = append(c.Places, p)
		return nil
	}
	return table{name: "place", next: c.placeTable, finish: add, keys: keys{
		newKey(&p.Prefab, "prefab", nil, prefabName).required(`a prefab; for prefabs/house.glb, add prefab = "house"`).
			doc("The prefab's name. Letter case, `prefabs/` and the file's extension do not matter."),
		newKey(&p.Name, "name", nil, text).
			doc("The copy's name in messages and engines, by default the prefab's. A repeated name gains a number."),
		newKey(&position, "position", origin, vector).doc("Where the copy stands."),
		newKey(&rotation, "rotation", 0, eulerAngles).
			doc("Degrees about +Y, or `[x, y, z]`, which turns about Z, then X, then Y."),
		newKey(&scale, "scale", 1, stretch).doc("A factor, or `[x, y, z]`. A negative factor mirrors the copy."),
	}}
}

func prefabName(v any) (string, error) {
	if _, err := filled(v); err != nil {
		return "", err
	}
	return filePath(v)
}

// numberOrTriple reads three numbers, or one number as that multiple of unit.
func numberOrTriple(parse parser[float64], unit mgl64.Vec3, want string) parser[mgl64.Vec3] {
	return func(v any) (mgl64.Vec3, error) {
		if n, err := parse(v); err == nil {
			return unit.Mul(n).Add(mgl64.Vec3{}), nil // adding zero turns −0 into 0
		}
		if three, err := triple(parse)(v); err == nil {
			return three, nil
		}
		either := shape{"type": []string{"number", "array"}, "items": shapeOf(parse), "minItems": 3, "maxItems": 3}
		return mgl64.Vec3{}, refusal{want, either, v}
	}
}

// about returns a rotation about an axis. It is rounded, so that a quarter turn is exact and every CPU agrees.
func about(axis int, degrees float64) mgl64.Mat4 {
	const grain = 1 << 40
	sin, cos := math.Sincos(mgl64.DegToRad(degrees))
	sin, cos = math.Round(sin*grain)/grain, math.Round(cos*grain)/grain
	m, a, b := mgl64.Ident4(), (axis+1)%3, (axis+2)%3
	m[4*a+a], m[4*a+b], m[4*b+a], m[4*b+b] = cos, sin, -sin, cos
	return m
}

// keepsVolume reports whether a transform is far enough from flat, and from vast, to be undone.
func keepsVolume(m *mgl64.Mat4) bool {
	const slack = 1.001
	x, y, z := mgl64.Extract3DScale(*m)
	return min(x, y, z)*slack >= 1/maxStretch && max(x, y, z) <= maxStretch*slack && math.Abs(m.Det()) > 1e-6*x*y*z
}

// Placed returns the copy that one of a scene's marked nodes asks for, given the node in metres.
func (c *Config) Placed(node *scene.Object) (Place, error) {
	p := Place{Name: node.Name, File: node.File, Where: subject(node.File, node.Name), Transform: node.Transform}
	var err error
	p.Prefab, err = prefabName(node.Extras["kiln_prefab"])
	if err != nil {
		return p, fmt.Errorf("%s: the prefab in its extras %w", p.Where, err)
	}
	// The prefab is itself scaled to metres as it is read.
	for i := range 12 {
		p.Transform[i] /= c.Scale
	}
	if !keepsVolume(&p.Transform) {
		return p, fmt.Errorf("%s: a copy of a prefab needs a scale from %g to %g along each axis",
			p.Where, 1/maxStretch, maxStretch)
	}
	return p, nil
}
