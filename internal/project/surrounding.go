package project

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/scene"
)

func isSun(l scene.Light) bool { return l.Type == scene.Directional }

func suns(lights []scene.Light) []scene.Light {
	return slices.DeleteFunc(slices.Clone(lights), func(l scene.Light) bool { return !isSun(l) || l.Off })
}

func shining(lights []scene.Light) []scene.Light {
	return slices.DeleteFunc(slices.Clone(lights), func(l scene.Light) bool { return l.Off })
}

// lampsOf returns the lights of copies, where they stand.
func lampsOf(copies []placement) (lamps []scene.Light) {
	type keyed struct {
		scene.Light
		key scene.Hash
	}
	var all []keyed
	for _, c := range copies {
		for _, l := range c.lamps {
			l = l.Transformed(&c.matrix)
			l.Placement = c.label
			all = append(all, keyed{l, plan.HashLight(&l)})
		}
	}
	// The order decides who keeps a shadowmask channel, and names must not.
	slices.SortStableFunc(all, func(a, b keyed) int { return bytes.Compare(a.key[:], b.key[:]) })
	for _, l := range all {
		lamps = append(lamps, l.Light)
	}
	return lamps
}

func sceneryOf(s *config.Bake, copies []placement) (scenery []*plan.Object) {
	for _, c := range copies {
		scenery = append(scenery, plan.Scenery(s, c.file.objects, &c.matrix)...)
	}
	return scenery
}

// lightPrefab gives a prefab its lamps. Their shadowmask channels are in its pages, so every copy has the same,
// and they keep clear of those of the world's suns.
func (w *World) lightPrefab(p *prefab) {
	if p.lit {
		return
	}
	for _, part := range p.parts {
		w.lightPrefab(part.prefab)
	}
	others := slices.Concat(suns(w.Lights), lampsOf(p.parts))
	own := slices.DeleteFunc(shining(p.file.lights), isSun)
	p.lamps = w.assignChannels(slices.Concat(others, own))[len(others):]
	p.lit = true
}

// surround returns a prefab in what it is baked in. The world must have its lights, and those of its copies.
func (l *Loader) surround(ctx context.Context, w *World, p *prefab) (space plan.Space, err error) {
	s := &w.Config.Bake
	space = plan.Space{
		Objects: append(plan.Pinned(p.file.objects, p.id), sceneryOf(s, p.parts)...),
		Lights:  slices.Concat(p.lamps, lampsOf(p.parts)), Markers: p.file.markers,
	}
	skies := slices.Clone(w.skies)
	others, at, inWorld, err := w.placeInWorld(p)
	switch {
	case err != nil:
		return space, err
	case inWorld:
		back := scene.Invert(&at)
		around := append(sceneryOf(s, others), w.objects...)
		space.Objects = append(space.Objects, plan.Scenery(s, around, &back)...)
		own := slices.DeleteFunc(slices.Clone(w.Lights), func(l scene.Light) bool { return l.Placement != "" })
		for _, light := range append(own, lampsOf(others)...) {
			space.Lights = append(space.Lights, light.Transformed(&back))
		}
		for i, sky := range skies {
			skies[i] = l.skies.seenFrom(sky, scene.Turn(&at))
		}
	case p.settings.Sun:
		space.Lights = append(space.Lights, suns(w.Lights)...)
		w.warnOfTurns(p)
	}
	for _, sun := range suns(p.file.lights) {
		if sun.Mode != scene.Realtime {
			sun.Mode = scene.Baked // no engine draws it
			space.Lights = append(space.Lights, sun)
		}
	}
	space.Lights, _ = plan.AssignChannels(s, space.Lights) // the world has warned of those that clash
	if color := p.settings.SkyColor; color != nil {
		for i, sky := range skies {
			skies[i] = plan.NewSky(scene.Sky{Color: *color, Group: sky.Group})
		}
	}
	space = w.underSkies(space, skies)
	if p.settings.Surrounding == "ground" {
		p.ground, err = l.groundFor(ctx, s, p)
		space.Objects = append(space.Objects, p.ground...)
	}
	shines := func(sky *plan.Sky) bool { return sky.Sampler.Shines() }
	if !slices.ContainsFunc(skies, shines) && len(space.Lights) == 0 && !anyGlows(space.Objects) {
		w.warn(`%s: nothing lights it, so it is black: give it a light, `+
			`or a [[prefab]] with sky_color or surrounding = "world"`, p.file.name)
	}
	return space, err
}

// placeInWorld returns where in the world a prefab is baked, if it is, and the copies that stand round it there.
func (w *World) placeInWorld(p *prefab) (others []placement, at mgl64.Mat4, inWorld bool, err error) {
	settings := &p.settings
	if settings.Surrounding != "world" {
		return nil, at, false, nil
	}
	first := slices.IndexFunc(w.copies, func(c placement) bool {
		return c.prefab == p && (settings.At == "" || c.label == settings.At)
	})
	switch {
	case settings.Position != nil:
		at = settings.Transform()
	case first >= 0:
		at = w.copies[first].matrix
	case settings.At != "":
		return nil, at, false, fmt.Errorf("%s: no copy of %s is called %.200q; "+
			"set prefab.at to the name of its [[place]] or node", settings.Where, p.name, settings.At)
	default:
		w.warn("%s: %s is placed nowhere, so it is baked under the sky; place it, or set prefab.position",
			settings.Where, p.name)
		return nil, at, false, nil
	}
	for i := 0; i < len(w.copies); i++ {
		// At a position, it takes the place of a copy whose middle it holds.
		c := w.copies[i]
		replaced := i == first
		if settings.Position != nil {
			replaced = c.prefab == p && scene.EmptyBox().With(c.box().Center()).Overlaps(p.bounds.Transformed(&at))
		}
		if replaced {
			i += len(p.parts)
		} else {
			others = append(others, c)
		}
	}
	return others, at, true, nil
}

// warnOfTurns tells of copies on which the baked sunlight comes from the wrong side, unless it was asked for.
func (w *World) warnOfTurns(p *prefab) {
	const noticed = 0.985 // the cosine of 10°
	turned := 0
	shining := suns(w.Lights)
	for _, c := range w.copies {
		if c.prefab == p && slices.ContainsFunc(shining, func(l scene.Light) bool {
			return l.Mode != scene.Realtime && l.Mode != scene.Indirect &&
				l.Transformed(&c.matrix).Direction.Dot(l.Direction) < noticed
		}) {
			turned++
		}
	}
	if turned > 0 && !p.settings.SunGiven {
		w.warn("%s: its baked sunlight turns with it, and is wrong for %s of its copies: "+
			"in a [[prefab]], set sun = false to leave the sun out, or sun = true to keep it",
			p.file.name, plain.Number(turned))
	}
}

// groundFor returns a floor under a prefab that reaches as good as to the horizon.
func (l *Loader) groundFor(ctx context.Context, s *config.Bake, p *prefab) ([]*plan.Object, error) {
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
	half := float32(min(reach*max(side, bounds.Max[1]-middle[1]), 1e7))
	up := scene.Vec3{Y: 1}
	corners := []scene.Vec3{{X: -half, Z: -half}, {X: -half, Z: half}, {X: half, Z: half}, {X: half, Z: -half}}
	floor := scene.Object{
		Name: "the ground", File: config.FileName, Transform: mgl64.Translate3D(middle.Elem()),
		Materials: []*scene.Material{{BaseColor: scene.RGBA{RGB: p.settings.GroundColor, A: 1}}},
		Mesh: &scene.Mesh{
			Positions: corners, Normals: []scene.Vec3{up, up, up, up},
			Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}}, PartEnds: []int{2},
		},
	}
	options := scene.DefaultOptions()
	options.Receive = scene.ReceiveNothing
	ground, _, err := l.Prepare(ctx, s, []scene.Object{floor}, []scene.Options{options})
	return plan.Scenery(s, ground, new(mgl64.Ident4())), err
}

// turnedSkies keeps the skies that the last two loads turned, since preparing one for sampling is slow.
type turnedSkies struct{ now, before map[turnedSky]*plan.Sky }

type turnedSky struct {
	sky  scene.Hash
	turn mgl64.Mat3
}

func (t *turnedSkies) age() { t.now, t.before = map[turnedSky]*plan.Sky{}, t.now }

func (t *turnedSkies) seenFrom(sky *plan.Sky, turn mgl64.Mat3) *plan.Sky {
	key := turnedSky{sky.Key, turn}
	t.now[key] = cmp.Or(t.now[key], t.before[key])
	if t.now[key] == nil {
		t.now[key] = sky.SeenFrom(turn)
	}
	return t.now[key]
}
