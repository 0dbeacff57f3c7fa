package project_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/plan"
	"kiln/internal/project"
	"kiln/scene"
)

// band is the part of a sphere at the origin between two angles from its top, in degrees.
func band(name string, radius, from, to float64) scene.Object {
	const rows, columns = 8, 16
	mesh := &scene.Mesh{}
	for i := range (rows + 1) * columns {
		flat, up := math.Sincos(mgl64.DegToRad(from + (to-from)*float64(i/columns)/rows))
		sin, cos := math.Sincos(2 * math.Pi * float64(i%columns) / columns)
		n := mgl64.Vec3{flat * cos, up, flat * sin}
		mesh.Positions, mesh.Normals = append(mesh.Positions, scene.Narrow(n.Mul(radius))), append(mesh.Normals, scene.Narrow(n))
		if a, b := uint32(i), uint32(i/columns*columns+(i+1)%columns); i < rows*columns {
			mesh.Triangles = append(mesh.Triangles, [3]uint32{a, b, b + columns}, [3]uint32{a, b + columns, a + columns})
		}
	}
	mesh.PartEnds = []int{len(mesh.Triangles)}
	return scene.Object{Name: name, Mesh: mesh, Materials: coat(scene.Grey(0.5)), Transform: mgl64.Ident4()}
}

func ball(name string, radius float64) scene.Object { return band(name, radius, 0, 180) }

// cube is centred on the origin.
func cube(name string, side float32) scene.Object {
	return moved(crate(name, 0, 0, side, side), -float64(side)/2, -float64(side)/2, -float64(side)/2)
}

func moved(o scene.Object, x, y, z float64) scene.Object {
	nudge(&o, x, y, z)
	return o
}

func inverted(o scene.Object) scene.Object {
	for i, t := range o.Mesh.Triangles {
		o.Mesh.Triangles[i] = [3]uint32{t[0], t[2], t[1]}
	}
	for i, n := range o.Mesh.Normals {
		o.Mesh.Normals[i] = n.Scale(-1)
	}
	return o
}

func with(o scene.Object, changes ...func(*scene.Material)) scene.Object {
	for _, change := range changes {
		change(o.Materials[0])
	}
	return o
}

func twoSided(m *scene.Material) { m.DoubleSided = true }
func unlit(m *scene.Material)    { m.Unlit = true }
func glowing(m *scene.Material)  { m.Emission = scene.Grey(2) }
func inked(m *scene.Material)    { m.BaseColor.RGB = scene.RGB{} }

// joined makes one mesh of several, with a part for each unless they are to share the first's material.
func joined(name string, oneMaterial bool, objects ...scene.Object) scene.Object {
	all := scene.Object{Name: name, Mesh: &scene.Mesh{}, Transform: mgl64.Ident4()}
	for _, o := range objects {
		first := uint32(len(all.Mesh.Positions))
		for _, p := range o.Mesh.Positions {
			all.Mesh.Positions = append(all.Mesh.Positions, scene.Narrow(p.Transformed(&o.Transform)))
		}
		all.Mesh.Normals = append(all.Mesh.Normals, o.Mesh.Normals...)
		for _, t := range o.Mesh.Triangles {
			all.Mesh.Triangles = append(all.Mesh.Triangles, [3]uint32{first + t[0], first + t[1], first + t[2]})
		}
		all.Mesh.PartEnds, all.Materials = append(all.Mesh.PartEnds, len(all.Mesh.Triangles)), append(all.Materials, o.Materials[0])
	}
	if oneMaterial {
		all.Mesh.PartEnds, all.Materials = []int{len(all.Mesh.Triangles)}, all.Materials[:1]
	}
	return all
}

// sides returns each side of a cube as an object.
func sides(o scene.Object) (objects []scene.Object) {
	for i := range 6 {
		side := o
		side.Name, side.Mesh = fmt.Sprint(o.Name, i), &scene.Mesh{
			Positions: o.Mesh.Positions[4*i:][:4], Normals: o.Mesh.Normals[4*i:][:4], Triangles: o.Mesh.Triangles[:2], PartEnds: []int{2},
		}
		objects = append(objects, side)
	}
	return objects
}

func (s *fixture) world() *project.World {
	s.Helper()
	world, err := s.read()
	s.must(err)
	return world
}

// shadowless lists the objects that block no light, and "part of" those that have a part which blocks none.
func shadowless(w *project.World) string {
	var names []string
	for _, o := range w.Objects() {
		if !o.Options.CastShadows {
			names = append(names, o.Name)
		} else if slices.ContainsFunc(o.Materials, func(m *scene.Material) bool { return m.Shadowless }) {
			names = append(names, "part of "+o.Name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, ",")
}

const literally = "[[object]]\nname = '*'\ncast_shadows = true\n"

type intentCase struct {
	objects []scene.Object
	want    string
}

func objects(all ...scene.Object) []scene.Object { return all }

// wantShadowless holds each case to its result and to one message, and sees that a rule undoes both.
func wantShadowless(t *testing.T, settings, words string, cases map[string]intentCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t)
			s.save("a.glb", c.objects...)
			settings := "scene.scale = 1\nlightmap.texels_per_meter = 0.05\nprobes.spacing = 0\nchunks.size = 256\nsky.color = [0, 0, 0]\n" + settings
			s.write("kiln.toml", []byte(settings))
			if got := shadowless(s.world()); got != c.want {
				t.Fatalf("%q cast no shadow, want %q", got, c.want)
			}
			if c.want == "" {
				s.wantWarning("")
				return
			}
			s.wantWarning(words)
			s.write("kiln.toml", []byte(settings+literally))
			if got := shadowless(s.world()); got != "" {
				t.Errorf("under a rule, %q cast no shadow", got)
			}
			s.wantWarning("")
		})
	}
}

func TestBulbsLetTheirLightOut(t *testing.T) {
	ceiling := inverted(moved(slab("Ceiling", -3, -3, 6, 6), 0, 0.03, 0))
	post := moved(crate("Post", -0.05, -0.05, 0.1, 3), 0, -3.2, 0)
	mirrored := ball("Bulb", 0.3)
	mirrored.Transform = mgl64.Scale3D(-1, 1, 1)
	tube := ball("Tube", 0.03)
	tube.Transform = mgl64.Scale3D(20, 1, 1)
	// One surface from the lantern down to the foot of its post.
	lathed := band("Lamp", 0.15, 0, 175)
	for i := len(lathed.Mesh.Positions) - 16; i < len(lathed.Mesh.Positions); i++ {
		lathed.Mesh.Positions[i].Y = -3
	}
	wantShadowless(t, "[[light]]\ntype = 'point'\n", "taken for the bulb", map[string]intentCase{
		"closed":         {objects(ball("Bulb", 0.06)), "Bulb"},
		"double-sided":   {objects(with(ball("Bulb", 0.06), twoSided)), "Bulb"},
		"flipped":        {objects(inverted(ball("Bulb", 0.06))), "Bulb"},
		"mirrored":       {objects(mirrored), "Bulb"},
		"a tube":         {objects(tube), "Tube"},
		"open neck":      {objects(band("Bulb", 0.06, 40, 180)), "Bulb"},
		"two halves":     {objects(band("A", 0.1, 0, 90), band("B", 0.1, 90, 180)), "A,B"},
		"six panes":      {sides(cube("P", 0.3)), "P0,P1,P2,P3,P4,P5"},
		"nested":         {objects(ball("Globe", 0.3), ball("Bulb", 0.06), moved(cube("Wire", 0.01), 0, -0.02, 0)), "Bulb,Globe,Wire"},
		"under a shade":  {objects(ball("Bulb", 0.06), band("Shade", 0.2, 0, 100)), "Bulb"},
		"glass and cap":  {objects(with(band("Glass", 0.2, 60, 180), glowing), band("Cap", 0.2, 0, 60)), "Glass"},
		"on the ceiling": {objects(moved(band("Dome", 0.2, 90, 180), 0, 0.03, 0), ceiling), "Dome"},
		"in a post":      {objects(joined("Lamp", true, post, ball("", 0.15))), "part of Lamp"},
		"one surface":    {objects(lathed), "part of Lamp"},

		"a shade":      {objects(band("Shade", 0.2, 0, 110)), ""},
		"a room":       {objects(inverted(cube("Room", 1.8))), ""},
		"a model room": {objects(inverted(cube("Room", 0.55))), ""},
		"a hut":        {objects(with(cube("Hut", 1.5), twoSided)), ""},
		"in a wall":    {objects(moved(slab("A", -3, -3, 6, 6), 0, 0.05, 0), inverted(moved(slab("B", -3, -3, 6, 6), 0, -0.05, 0))), ""},
		"beside it":    {objects(moved(ball("Ball", 0.2), 0.21, 0, 0), ceiling), ""},
		"clear glass":  {objects(with(ball("Bulb", 0.06), func(m *scene.Material) { m.Transmission = 1 })), ""},
	})
}

func TestABulbFollowsItsLampWithoutItsFileBeingRead(t *testing.T) {
	s := newFixture(t)
	s.save("a.glb", ball("Left", 0.1), moved(ball("Right", 0.1), 3, 0, 0))
	l := s.loader()
	for _, c := range [][2]string{{"0", "Left"}, {"3", "Right"}, {"1.5", ""}, {"0", "Left"}} {
		s.settings("[[light]]\ntype = 'point'\nposition = [" + c[0] + ", 0, 0]")
		world, err := l.Load(t.Context(), project.Hooks{})
		s.must(err)
		if got := shadowless(world); got != c[1] {
			t.Errorf("with the lamp at x = %s, %q cast no shadow", c[0], got)
		}
	}
}

func TestSkyDomesAreNoRoof(t *testing.T) {
	ground := func() scene.Object { return slab("Ground", -4, -4, 8, 8) }
	cave := with(inverted(ball("Cave", 100)), unlit)
	for i := range cave.Mesh.Positions {
		cave.Mesh.Positions[i] = cave.Mesh.Positions[i].Scale(1 + 0.15*float32(i%3))
	}
	wantShadowless(t, "", "taken for the sky", map[string]intentCase{
		"a sphere":     {objects(ground(), with(inverted(ball("S", 400)), unlit)), "S"},
		"a small one":  {objects(ground(), with(inverted(ball("S", 15)), unlit)), "S"},
		"a hemisphere": {objects(slab("Ground", -500, -500, 1000, 1000), with(inverted(band("S", 300, 0, 90)), unlit)), "S"},
		"a box":        {objects(ground(), with(inverted(cube("S", 500)), glowing)), "S"},
		"six sides":    {append(sides(with(inverted(cube("S", 500)), unlit)), ground()), "S0,S1,S2,S3,S4,S5"},
		"double-sided": {objects(ground(), with(ball("S", 400), unlit, twoSided)), "S"},
		"two layers":   {objects(ground(), with(inverted(ball("S", 400)), unlit), with(inverted(ball("T", 300)), unlit)), "S,T"},
		"by its name":  {objects(ground(), inverted(ball("SkyDome.001", 50))), "SkyDome.001"},
		"alone":        {objects(with(inverted(ball("S", 400)), unlit)), "S"},

		"a lit vault":   {objects(ground(), inverted(ball("Vault", 400))), ""},
		"a skyscraper":  {objects(ground(), inverted(cube("Skyscraper", 50))), ""},
		"an unlit cave": {objects(ground(), cave), ""},
		"an unlit hall": {objects(crate("Table", 0, 0, 1, 1), moved(with(inverted(cube("Hall", 30)), unlit), 0, 15, 0)), ""},
		"a furnace":     {objects(with(inverted(cube("Room", 20)), glowing)), ""},
		"a sun":         {objects(ground(), moved(with(ball("Sun", 100), glowing, twoSided), 0, 500, 0)), ""},
	})
}

func TestADomeIsExportedAndLightsAsASky(t *testing.T) {
	s := newYard(t)
	s.save("sky.glb", with(inverted(band("Dome", 400, 0, 90)), glowing))
	world := s.world()
	if len(world.Chunks) != 1 || world.Chunks[0].Bounds.Size().X() != 8 || len(world.Chunks[0].Members) != 2 {
		t.Fatalf("the dome takes part in the chunks %v", world.IDs())
	}
	if !slices.ContainsFunc(world.Chunks[0].Exported(), func(o *plan.Object) bool { return o.Name == "Dome" && !o.Lightmapped() }) {
		t.Error("the dome is not exported without a lightmap")
	}
	// Half of all directions have its 2 nits, on top of the settings' 1.
	if mean := world.Stage.Sky; math.Abs(float64(mean.G)-2) > 0.02 {
		t.Errorf("the sky's mean is %v, want 2", mean)
	}
}

func TestOutlineShellsDarkenNothing(t *testing.T) {
	statue := func() scene.Object { return with(ball("Statue", 1), twoSided) }
	wantShadowless(t, "", "taken for an outline", map[string]intentCase{
		"an object":    {objects(statue(), with(inverted(ball("Ink", 1.05)), inked)), "Ink"},
		"a pale one":   {objects(statue(), inverted(ball("Ink", 1.01))), "Ink"},
		"a material":   {objects(joined("Toon", false, statue(), with(inverted(ball("", 1.02)), inked))), "part of Toon"},
		"a dark room":  {objects(with(inverted(cube("Room", 4)), inked), moved(cube("Bed", 2), -0.99, -0.99, -0.99)), ""},
		"back to back": {objects(ball("Outside", 2), with(inverted(ball("Inside", 2)), inked)), ""},
		"a cover":      {objects(statue(), with(inverted(ball("Cover", 1.02)), inked, twoSided)), ""},
	})
}

func TestMeshesThatEnginesHideAreAbsent(t *testing.T) {
	hidden := []string{"UCX_Table_00", "UBX_Table.001", "USP_a", "UCP_a", "wall-colonly", "Wall-ConvColOnly.003", "floor_navmesh 2", "a$occonly b", "ref-noimp"}
	shown := []string{"wall-col", "wall-convcol", "wall-occ", "navmesh", "Lucx_a", "a-noimport", "protocolonly"}
	var all []scene.Object
	for i, name := range slices.Concat(hidden, shown) {
		all = append(all, crate(name, float64(i), 0, 0.5, 1))
	}
	s := newFixture(t)
	s.save("a.glb", all...)
	s.write("b.gltf", []byte(textGLTF("", "", `"name": "Guides-noimp", "children": [0]`)))
	names := func() (names []string) {
		for _, o := range s.world().Objects() {
			names = append(names, o.Name)
		}
		return names
	}
	if got := names(); !slices.Equal(got, shown) {
		t.Errorf("the world has %q, want %q", got, shown)
	}
	s.wantText(fmt.Sprint(s.world().Warnings), `a.glb: "UBX_Table.001", `, "and 4 more: left out", `b.gltf: "Shelf": left out`)
	s.settings(literally)
	if got := names(); len(got) != len(all)+1 {
		t.Errorf("under a rule, the world has only %q", got)
	}
}

func TestCopiedLevelsOfDetailAreOneThing(t *testing.T) {
	s := newFixture(t)
	s.save("a.glb", crate("Rock_LOD0", 0, 0, 1, 1), crate("Rock_LOD1.002", 0, 0, 1.1, 1),
		crate("Rock_LOD0.001", 4, 0, 1, 1), crate("Rock_LOD1 (1)", 4, 0, 1.1, 1))
	o := s.world().Objects()
	if o[0].Group != o[1].Group || o[2].Group != o[3].Group || o[0].Group == o[2].Group || o[3].Options.LODLevel != 1 {
		t.Errorf("the groups are %v %v %v %v", o[0].Group, o[1].Group, o[2].Group, o[3].Group)
	}
	s.wantWarning(`"Rock_LOD1 (1)", "Rock_LOD1.002": taken for copies of a level of detail`)
	s.settings("[[object]]\nname = 'Rock*'\nlod_group = ''")
	s.wantWarning("")
}
