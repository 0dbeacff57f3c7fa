package godot

import (
	"cmp"
	"io/fs"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/internal/export/encode"
	"kiln/scene"
)

func assemble(p *encode.Profile, _ fs.FS) (map[string][]byte, error) {
	return map[string][]byte{worldName: worldScene(p), previewName: previewScene(p.Bake.World())}, nil
}

// worldScene streams the chunks and the copies of prefabs, and has the lights that Godot must still draw.
func worldScene(p *encode.Profile) []byte {
	parts := typedArray{of: "Dictionary"}
	add := func(name, id string, bounds scene.Box, transform mgl64.Mat4) {
		parts.items = append(parts.items, properties{
			{"name", name}, {"scene", baked.PathOf(id, chunkName)}, {"bounds", bounds}, {"transform", transform},
		})
	}
	for _, c := range p.Bake.Chunks() {
		add(c.ID, c.ID, c.Bounds, mgl64.Ident4())
	}
	for _, c := range p.Bake.Placements() {
		add(c.Name, c.Prefab, c.Bounds, c.Matrix)
	}
	var s sceneFile
	s.node("World", "Node3D", "", properties{
		{"script", s.external("Script", "world.gd")}, {"radius", p.StreamRadius}, {"parts", parts},
	})
	lights := p.Bake.World().Lights
	for _, l := range lights {
		class, settings := lightNode(&l)
		s.node(cmp.Or(l.Name, class), class, ".", settings)
	}
	if !slices.ContainsFunc(lights, func(l scene.Light) bool { return l.Type == scene.Directional }) {
		// The editor adds a sun of its own to a scene that has none.
		s.node("NoPreviewSun", "DirectionalLight3D", ".", properties{{"visible", false}})
	}
	return s.encode()
}

// previewScene can be run as it is: it has the world, its sky and its cameras.
func previewScene(w baked.World) []byte {
	const plainColor = 1
	var s sceneFile
	s.node("Preview", "Node3D", "", nil)
	s.instance("World", ".", worldName)
	sky, energy := withinOne(w.Sky)
	s.node("Sky", "WorldEnvironment", ".", properties{{"environment", s.resource("Environment", properties{
		{"background_mode", plainColor}, {"background_color", sky}, {"background_energy_multiplier", energy},
	})}})
	for _, c := range w.Cameras {
		s.node(cmp.Or(c.Name, "Camera"), "Camera3D", ".", properties{
			{"transform", aimed(c.Position, c.Forward, c.Up)}, {"fov", mgl64.RadToDeg(float64(c.FieldOfView))},
		})
	}
	return s.encode()
}

func withinOne(c scene.RGB) (color scene.RGB, gain float32) {
	gain = max(c.Peak(), 1)
	return c.Scale(1 / gain), gain
}

// aimed looks along its −Z.
func aimed(position mgl64.Vec3, forward, up scene.Vec3) mgl64.Mat4 {
	z := forward.Wide().Mul(-1)
	x := up.Wide().Cross(z).Normalize()
	return mgl64.Mat4FromCols(x.Vec4(0), z.Cross(x).Vec4(0), z.Vec4(0), position.Vec4(1))
}

func lightNode(l *scene.Light) (class string, p properties) {
	const static, dynamic = 1, 2 // a static light leaves lightmapped meshes alone
	const faint, longestRange = 1e-4, 4096
	color, gain := withinOne(l.Color)
	energy, mode := float64(gain*l.Intensity*l.EmittingArea())/math.Pi, dynamic
	if l.Mode == scene.Subtractive {
		mode = static
	}
	transform := mgl64.Translate3D(l.Position.Elem())
	if l.Type != scene.Point {
		up, _ := l.Direction.Basis()
		transform = aimed(l.Position, l.Direction, up)
	}
	p = properties{
		{"transform", transform}, {"light_color", color}, {"light_energy", energy}, {"light_bake_mode", mode},
		{"shadow_enabled", true},
	}
	if l.Type == scene.Directional {
		return "DirectionalLight3D", p
	}
	reach, decay := cmp.Or(float64(l.Range), min(math.Sqrt(energy/faint), longestRange)), 2
	if l.Falloff == scene.FalloffLegacy { // this is nearest to 1 / d, and equal to that at a third of the range
		p[2].value, decay = energy*reach/3/(1+25.0/9), 1
	}
	if l.Type == scene.Point {
		return "OmniLight3D", append(p, properties{{"omni_range", reach}, {"omni_attenuation", decay}}...)
	}
	angle, softness := cone(l)
	return "SpotLight3D", append(p, properties{
		{"spot_range", reach}, {"spot_attenuation", decay}, {"spot_angle", angle}, {"spot_angle_attenuation", softness},
	}...)
}

// cone fits Godot's spot, whose factor is 1 − rim^(1 / softness), to a light's with equal power. The rim runs from 0
// to 1 in proportion to the solid angle. A spot that is nearly a hemisphere has the cosine of an area light.
func cone(l *scene.Light) (degrees, softness float64) {
	const widest = 85 // past this, its shadows break down
	if l.Type == scene.Area {
		return widest, 1
	}
	core := (1 - math.Cos(float64(l.InnerCone))) / max(1-math.Cos(float64(l.OuterCone)), 1e-12)
	mean := min(core+(1-core)/3, 0.99)
	return min(mgl64.RadToDeg(float64(l.OuterCone)), widest), (1 - mean) / mean
}
