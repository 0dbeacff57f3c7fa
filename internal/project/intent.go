package project

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/project/internal/intent"
	"kiln/scene"
)

// decision is something that objects can be taken for, which the user is told of.
type decision struct{ what, undo string }

const undoByShadows = "cast_shadows = true"

var (
	takenForHidden  = decision{"left out, since engines hide meshes of such names", undoByShadows}
	takenForLOD     = decision{"taken for copies of a level of detail", `lod_group = ""`}
	takenForDome    = decision{"taken for the sky, so it hides no sun and gets no lightmap", undoByShadows}
	takenForOutline = decision{"taken for an outline shell, which darkens nothing", undoByShadows}
	takenForBulb    = decision{"taken for the bulb of a lamp inside, whose light passes through", undoByShadows}
)

// tell returns a message about the named objects, if there are any.
func (d decision) tell(names []string) []scene.Warning {
	const maxNames = 5
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	var quoted []string
	for _, name := range slices.Compact(names) {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	const format = "%s: %s; to undo that, set %s in an [[object]] rule or in extras"
	return []scene.Warning{scene.Warnf(format, plain.List(quoted, maxNames), d.what, d.undo).About(d.what)}
}

// cast is the objects of a file that take part in the world, with their options and bounds.
type cast struct {
	objects  []scene.Object
	options  []scene.Options
	bounds   []scene.Box
	domes    []int
	warnings []scene.Warning
}

// newCast leaves out the objects that engines hide, and finds the sky domes.
func newCast(file string, objects []scene.Object, options []scene.Options) *cast {
	c := &cast{objects: objects[:0], options: options[:0]}
	var hidden, copies []string
	meshBounds, identity := map[*scene.Mesh]scene.Box{}, mgl64.Ident4()
	for i, o := range objects {
		if !options[i].Literal && options[i].ProxyFor == "" && (o.UnderHidden || scene.IsHiddenName(o.Name)) {
			hidden = append(hidden, o.Name)
			continue
		}
		if options[i].LODGroup != "" && config.IsCopiedLOD(o.Name) {
			copies = append(copies, o.Name)
		}
		if _, known := meshBounds[o.Mesh]; !known {
			meshBounds[o.Mesh] = o.Mesh.Bounds(&identity)
		}
		box := meshBounds[o.Mesh].Transformed(&o.Transform)
		c.objects, c.options, c.bounds = append(c.objects, o), append(c.options, options[i]), append(c.bounds, box)
	}
	c.warnings = append(takenForHidden.tell(hidden), takenForLOD.tell(copies)...)
	if !isPrefab(file) {
		c.domes = slices.DeleteFunc(intent.Domes(c.objects, c.bounds), c.isLiteral)
	}
	return c
}

// isLiteral reports whether an object is to be baked as the user has set it.
func (c *cast) isLiteral(i int) bool {
	o := &c.options[i]
	return o.Literal || !o.CastShadows && o.ReceiveGiven && o.Receive != scene.ReceiveNothing
}

// withoutDomes returns the objects that say how large the world is.
func (c *cast) withoutDomes() (objects []scene.Object) {
	if len(c.domes) == 0 {
		return c.objects
	}
	for i, o := range c.objects {
		if !slices.Contains(c.domes, i) {
			objects = append(objects, o)
		}
	}
	return objects
}

// withdraw takes an object out of the light's way, and out of the bake unless it was asked to receive light.
func (c *cast) withdraw(i int) {
	o := &c.options[i]
	o.CastShadows, o.Bounce = false, false
	if !o.ReceiveGiven || o.Receive == scene.ReceiveNothing {
		o.Receive, o.Untraced, o.EmissionScale = scene.ReceiveNothing, true, 0
	}
}

// takeDomes withdraws the domes, and returns the light that they give as a sky in each scenario, if any.
func (c *cast) takeDomes(
	textures intent.Textures, scenarios int,
) (light [scene.MaxScenarios]*scene.Picture, group string) {
	for s := range max(scenarios, 1) {
		gain := func(i int) float32 { return c.options[i].EmissionScaleIn(s) }
		light[s] = intent.Panorama(c.objects, c.bounds, c.domes, gain, textures)
	}
	var names []string
	for _, i := range c.domes {
		if c.options[i].CastShadows {
			names = append(names, c.objects[i].Name)
		}
		c.withdraw(i)
		c.options[i].EmissionScale = 0
		group = c.options[i].LightGroup
	}
	c.warnings = append(c.warnings, takenForDome.tell(names)...)
	return light, group
}

// takeOutlines withdraws the outline shells, be they objects or parts of one.
func (c *cast) takeOutlines(ctx context.Context) {
	var names []string
	for i, parts := range new(intent.Finder).Outlines(ctx, c.objects, c.bounds) {
		o := &c.objects[i]
		if c.options[i].Literal || !c.options[i].CastShadows {
			continue
		}
		names = append(names, o.Name)
		if len(parts) == len(o.Materials) {
			c.withdraw(i)
			continue
		}
		o.Materials = slices.Clone(o.Materials)
		for _, part := range parts {
			o.Materials[part] = shadowless(o.Materials[part])
		}
	}
	c.warnings = append(c.warnings, takenForOutline.tell(names)...)
}

func shadowless(m *scene.Material) *scene.Material {
	clear := *m
	clear.Shadowless, clear.Reflects = true, false
	return &clear
}
