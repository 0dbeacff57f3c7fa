package build

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/scene"
)

func isSun(l scene.Light) bool { return l.Type == scene.Directional }

func suns(lights []scene.Light) []scene.Light {
	return slices.DeleteFunc(slices.Clone(lights), func(l scene.Light) bool { return !isSun(l) })
}

// lampsOf returns the lights of copies, where they stand.
func lampsOf(copies []placed) (lamps []scene.Light) {
	type keyed struct {
		scene.Light
		key scene.Hash
	}
	var all []keyed
	for _, c := range copies {
		for _, l := range c.lamps {
			l = l.Transformed(&c.matrix)
			l.Placement = c.label
			all = append(all, keyed{l, bake.LightKey(&l)})
		}
	}
	// The order decides who keeps a shadowmask channel, and names must not.
	slices.SortStableFunc(all, func(a, b keyed) int { return bytes.Compare(a.key[:], b.key[:]) })
	for _, l := range all {
		lamps = append(lamps, l.Light)
	}
	return lamps
}

func sceneryOf(s *config.Bake, copies []placed) (scenery []*plan.Object) {
	for _, c := range copies {
		scenery = append(scenery, bake.Scenery(s, c.file.objects, &c.matrix)...)
	}
	return scenery
}

// lightPrefab gives a prefab its lamps. Their shadowmask channels are in its pages, so every copy has the same,
// and they keep clear of those of the world's suns.
func (world *world) lightPrefab(s *config.Bake, p *prefab) {
	if p.lit {
		return
	}
	for _, part := range p.parts {
		world.lightPrefab(s, part.prefab)
	}
	others := slices.Concat(suns(world.lights), lampsOf(p.parts))
	lights, warnings := bake.AssignChannels(s, slices.Concat(others, slices.DeleteFunc(slices.Clone(p.file.lights), isSun)))
	p.lamps, p.lit, world.warnings = lights[len(others):], true, append(world.warnings, warnings...)
}

// surround returns a prefab in what it is baked in. The world must have its lights, and those of its copies.
func (w *Workspace) surround(world *world, s *config.Bake, p *prefab) (space bake.Space, err error) {
	space = bake.Space{
		Objects: append(bake.Pinned(p.file.objects, p.id), sceneryOf(s, p.parts)...),
		Lights:  slices.Concat(p.lamps, lampsOf(p.parts)), Markers: p.file.markers, Sky: world.sky,
	}
	others, at, inWorld, err := world.siteOf(p)
	switch {
	case err != nil:
		return space, err
	case inWorld:
		back := scene.Invert(&at)
		space.Objects = append(space.Objects, bake.Scenery(s, append(sceneryOf(s, others), world.objects...), &back)...)
		own := slices.DeleteFunc(slices.Clone(world.lights), func(l scene.Light) bool { return l.Placement != "" })
		for _, l := range append(own, lampsOf(others)...) {
			space.Lights = append(space.Lights, l.Transformed(&back))
		}
		space.Sky = w.skies.seenFrom(world.sky, scene.Turn(&at))
	case p.settings.Sun:
		space.Lights = append(space.Lights, suns(world.lights)...)
		world.warnOfTurns(p)
	}
	for _, l := range suns(p.file.lights) {
		if l.Mode != scene.Realtime {
			l.Mode = scene.Baked // no engine draws it
			space.Lights = append(space.Lights, l)
		}
	}
	space.Lights, _ = bake.AssignChannels(s, space.Lights) // the world has warned of those that clash
	if color := p.settings.SkyColor; color != nil {
		space.Sky = world.sky.Plain(*color)
	}
	if p.settings.Surrounding == "ground" {
		p.ground, err = w.groundFor(s, p)
		space.Objects = append(space.Objects, p.ground...)
	}
	if space.Sky.Mean.Peak() == 0 && len(space.Lights) == 0 && !slices.ContainsFunc(space.Objects, func(o *plan.Object) bool { return glows(o.Materials) }) {
		world.warn(`%s: nothing lights it, so it is black: give it a light, `+
			`or a [[prefab]] with sky_color or surrounding = "world"`, p.path)
	}
	return space, err
}

// siteOf returns where in the world a prefab is baked, if it is, and the copies that stand round it there.
func (world *world) siteOf(p *prefab) (others []placed, at mgl64.Mat4, inWorld bool, err error) {
	settings := &p.settings
	if settings.Surrounding != "world" {
		return nil, at, false, nil
	}
	first := slices.IndexFunc(world.copies, func(c placed) bool { return c.prefab == p && (settings.At == "" || c.label == settings.At) })
	switch {
	case settings.Position != nil:
		at = settings.Transform()
	case first >= 0:
		at = world.copies[first].matrix
	case settings.At != "":
		return nil, at, false, fmt.Errorf("%s: no copy of %s is called %.200q; set prefab.at to the name of its [[place]] or node", settings.Where, p.name, settings.At)
	default:
		world.warn("%s: %s is placed nowhere, so it is baked under the sky; place it, or set prefab.position",
			settings.Where, p.name)
		return nil, at, false, nil
	}
	for i := 0; i < len(world.copies); i++ {
		// At a position, it takes the place of a copy whose middle it holds.
		c := world.copies[i]
		middle := scene.EmptyBox().With(c.box().Center())
		if c.prefab == p && (settings.Position == nil && i == first || settings.Position != nil && middle.Overlaps(p.bounds.Transformed(&at))) {
			i += len(p.parts)
		} else {
			others = append(others, c)
		}
	}
	return others, at, true, nil
}

// warnOfTurns tells of copies on which the baked sunlight comes from the wrong side, unless it was asked for.
func (world *world) warnOfTurns(p *prefab) {
	const noticed = 0.985 // the cosine of 10°
	turned, shining := 0, suns(world.lights)
	for _, c := range world.copies {
		if c.prefab == p && slices.ContainsFunc(shining, func(l scene.Light) bool {
			return l.Mode != scene.Realtime && l.Mode != scene.Indirect && l.Transformed(&c.matrix).Direction.Dot(l.Direction) < noticed
		}) {
			turned++
		}
	}
	if turned > 0 && !p.settings.SunGiven {
		world.warn("%s: its baked sunlight turns with it, and is wrong for %s of its copies: "+
			"in a [[prefab]], set sun = false to leave the sun out, or sun = true to keep it", p.path, plain.Number(turned))
	}
}

// groundFor returns a floor under a prefab that reaches as good as to the horizon.
func (w *Workspace) groundFor(s *config.Bake, p *prefab) ([]*plan.Object, error) {
	const reach, gap = 100, 1.0 / 2000 // of the prefab's size
	bounds := p.bounds
	for _, part := range p.parts {
		bounds = bounds.Union(part.box())
	}
	size, middle := bounds.Size(), bounds.Center()
	side := max(size[0], size[1], size[2])
	middle[1] = bounds.Min[1] - float64(gap*side)
	if p.settings.GroundHeight != nil {
		middle[1] = *p.settings.GroundHeight
	}
	half, up := float32(math.Min(reach*max(side, bounds.Max[1]-middle[1]), 1e7)), scene.Vec3{Y: 1}
	floor := scene.Object{
		Name: "the ground", File: config.FileName, Transform: mgl64.Translate3D(middle.Elem()),
		Materials: []*scene.Material{{BaseColor: scene.RGBA{RGB: p.settings.GroundColor, A: 1}}},
		Mesh: &scene.Mesh{
			Positions: []scene.Vec3{{X: -half, Z: -half}, {X: -half, Z: half}, {X: half, Z: half}, {X: half, Z: -half}},
			Normals:   []scene.Vec3{up, up, up, up}, Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}}, PartEnds: []int{2},
		},
	}
	options := scene.DefaultOptions()
	options.Receive = scene.ReceiveNothing
	ground, _, err := w.baker.Prepare(s, []scene.Object{floor}, []scene.Options{options})
	return bake.Scenery(s, ground, new(mgl64.Ident4())), err
}

// turnedSkies keeps the skies that the last two loads turned, which are slow to survey.
type turnedSkies struct{ now, before map[turnedSky]*bake.Sky }

type turnedSky struct {
	sky  scene.Hash
	turn mgl64.Mat3
}

func (t *turnedSkies) age() { t.now, t.before = map[turnedSky]*bake.Sky{}, t.now }

func (t *turnedSkies) seenFrom(sky *bake.Sky, turn mgl64.Mat3) *bake.Sky {
	key := turnedSky{sky.Key, turn}
	if t.now[key] == nil {
		t.now[key] = t.before[key]
		if t.now[key] == nil {
			t.now[key] = sky.SeenFrom(turn)
		}
	}
	return t.now[key]
}
