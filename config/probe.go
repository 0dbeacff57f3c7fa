package config

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// A mark is what a [[reflection]] or a node's extras say of a probe.
type mark struct {
	light, reflection bool
	box               func(position mgl64.Vec3) scene.Box // nil unless it was written
}

// keys are what extras can set on a node that holds nothing.
func (m *mark) keys() keys {
	return keys{
		newKey(&m.light, "probe", false, flag).doc("Puts a light probe at the node."),
		newKey(&m.reflection, "reflection_probe", false, flag).doc("Puts a reflection probe at the node."),
		newKey(&m.box, "box", nil, projectionBox).
			doc("The box that an engine projects the cubemap onto: two opposite corners, or a size centred on the " +
				"probe. It must contain the probe. By default it is fitted to the walls around the probe."),
	}
}

func (c *Config) reflectionTable() table {
	var m mark
	marker := scene.Marker{File: FileName, Reflection: true}
	add := func(s section) error {
		if err := m.placeBox(&marker); err != nil {
			return s.errorf("box", "reflection.box %w", err)
		}
		c.reflectionProbes = append(c.reflectionProbes, marker)
		return nil
	}
	return table{name: "reflection", next: c.reflectionTable, finish: add, keys: keys{
		newKey(&marker.Position, "position", nil, vector).required("a position; add position = [x, y, z]").
			doc("The point that the cubemap is seen from."),
		newKey(&marker.Name, "name", nil, text).
			doc("Its name in messages and in the output. The default is `reflection` and its number."),
		m.keys().find("box"),
	}}
}

var twoCorners = tuple(2, "", vector, func(c []mgl64.Vec3) scene.Box { return scene.EmptyBox().With(c[0]).With(c[1]) })

// projectionBox reads two opposite corners, or the size of a box centred on its probe.
func projectionBox(v any) (func(mgl64.Vec3) scene.Box, error) {
	if size, err := triple(positive(maxMetres))(v); err == nil {
		half := size.Mul(0.5)
		return func(at mgl64.Vec3) scene.Box { return scene.Box{Min: at.Sub(half), Max: at.Add(half)} }, nil
	}
	box, err := twoCorners(v)
	if size := box.Size(); err == nil && min(size[0], size[1], size[2]) > 0 {
		return func(mgl64.Vec3) scene.Box { return box }, nil
	}
	return nil, refusal{"a size above 0, [x, y, z], or two opposite corners, [[x, y, z], [x, y, z]]",
		shape{"type": "array", "minItems": 2, "maxItems": 3}, v}
}

// placeBox gives a reflection probe its box, which is empty unless one was written.
func (m *mark) placeBox(marker *scene.Marker) error {
	marker.Box = scene.EmptyBox()
	if m.box == nil {
		return nil
	}
	marker.Box = m.box(marker.Position)
	if marker.Box.With(marker.Position) != marker.Box {
		return errors.New("does not hold its probe; move the probe into it, or mend the corners")
	}
	return nil
}

// Markers returns the probes that kiln.toml places. One with no name is called after its kind and its
// place in the file, as "reflection 2".
func (c *Config) Markers() []scene.Marker {
	var markers []scene.Marker
	for i, p := range c.probePoints {
		name := fmt.Sprint("probe ", i+1)
		markers = append(markers, scene.Marker{Name: name, File: FileName, Position: p, Box: scene.EmptyBox()})
	}
	for i, r := range c.reflectionProbes {
		r.Name = cmp.Or(r.Name, fmt.Sprint("reflection ", i+1))
		markers = append(markers, r)
	}
	ids := settingsIDs{}
	for i := range markers {
		markers[i].ID = ids.next(markers[i].Name)
	}
	return markers
}

// Marked returns the probes that the extras of one of a scene's points ask for: none, or one of each
// kind. A box is in metres, so scale the point first.
func Marked(point *scene.Object) (markers []scene.Marker, warnings []scene.Warning, err error) {
	var m mark
	warnings, err = readExtras(point.Extras, m.keys(), point.File, point.Name, true)
	if err != nil {
		return nil, warnings, err
	}
	position := point.Transform.Col(3).Vec3()
	marker := scene.Marker{ID: point.ID, Name: point.Name, File: point.File, Position: position, Box: scene.EmptyBox()}
	if m.light {
		markers = append(markers, marker)
	}
	if m.reflection {
		marker.Reflection = true
		if err := m.placeBox(&marker); err != nil {
			return nil, warnings, fmt.Errorf("%s: the box in its extras %w", subject(point.File, point.Name), err)
		}
		markers = append(markers, marker)
	}
	return markers, warnings, nil
}
