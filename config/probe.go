package config

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// Reflection is one [[reflection]].
type Reflection struct {
	Name     string
	Position mgl64.Vec3
	Box      scene.Box // empty unless it was written
}

// A mark is what a [[reflection]] or a node's extras say of a probe.
type mark struct {
	name              string
	position          mgl64.Vec3
	light, reflection bool
	box               func(position mgl64.Vec3) scene.Box // nil unless it was written
}

var (
	boxKey = newKey("box", projectionBox, func(m *mark) *func(mgl64.Vec3) scene.Box { return &m.box })

	reflectionKeys = keys[mark]{
		newKey("name", text, func(m *mark) *string { return &m.name }),
		newKey("position", vector, func(m *mark) *mgl64.Vec3 { return &m.position }),
		boxKey,
	}

	// markerKeys are what extras can set on a node that holds nothing.
	markerKeys = keys[mark]{
		newKey("probe", flag, func(m *mark) *bool { return &m.light }),
		newKey("reflection_probe", flag, func(m *mark) *bool { return &m.reflection }),
		boxKey,
	}
)

// projectionBox reads two opposite corners, or the size of a box centred on its probe.
func projectionBox(v any) (func(mgl64.Vec3) scene.Box, error) {
	if size, err := tuple(v, 3, "", positive(maxMetres)); err == nil {
		half := mgl64.Vec3(size).Mul(0.5)
		return func(at mgl64.Vec3) scene.Box { return scene.Box{Min: at.Sub(half), Max: at.Add(half)} }, nil
	}
	if corners, err := tuple(v, 2, "", vector); err == nil {
		box := scene.EmptyBox().With(corners[0]).With(corners[1])
		if size := box.Size(); min(size[0], size[1], size[2]) > 0 {
			return func(mgl64.Vec3) scene.Box { return box }, nil
		}
	}
	return nil, refusal{"a size above 0, [x, y, z], or two opposite corners, [[x, y, z], [x, y, z]]", shape{"type": "array", "minItems": 2, "maxItems": 3}, v}
}

func (m *mark) placedBox() (scene.Box, error) {
	if m.box == nil {
		return scene.EmptyBox(), nil
	}
	box := m.box(m.position)
	if box.With(m.position) != box {
		return box, errors.New("does not hold its probe; move the probe into it, or mend the corners")
	}
	return box, nil
}

func readReflection(s section) (Reflection, error) {
	var m mark
	if err := read(s, reflectionKeys, &m); err != nil {
		return Reflection{}, err
	}
	if !s.has("position") {
		return Reflection{}, s.errorf("", "[[reflection]] needs a position; add position = [x, y, z]")
	}
	box, err := m.placedBox()
	if err != nil {
		err = s.errorf("box", "reflection.box %w", err)
	}
	return Reflection{m.name, m.position, box}, err
}

// Markers returns the probes that kiln.toml places. One with no name is called after its kind and its
// place in the file, as "reflection 2".
func (c *Config) Markers() []scene.Marker {
	var markers []scene.Marker
	for i, p := range c.Probes.Points {
		markers = append(markers, scene.Marker{Name: fmt.Sprint("probe ", i+1), File: FileName, Position: p, Box: scene.EmptyBox()})
	}
	for i, r := range c.Reflections.Placed {
		if r.Name == "" {
			r.Name = fmt.Sprint("reflection ", i+1)
		}
		markers = append(markers, scene.Marker{Name: r.Name, File: FileName, Position: r.Position, Reflection: true, Box: r.Box})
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
	controls, warnings, err := readExtras(point.Extras, markerKeys, point.File, point.Name, true)
	if err != nil {
		return nil, warnings, err
	}
	m := mark{position: point.Transform.Col(3).Vec3()}
	for _, set := range controls {
		markerKeys.find(set.name).store(&m, set.value)
	}
	marker := scene.Marker{ID: point.ID, Name: point.Name, File: point.File, Position: m.position, Box: scene.EmptyBox()}
	if m.light {
		markers = append(markers, marker)
	}
	marker.Reflection = m.reflection
	if m.reflection {
		if marker.Box, err = m.placedBox(); err != nil {
			return nil, warnings, fmt.Errorf("%s: the box in its extras %w", subject(point.File, point.Name), err)
		}
		markers = append(markers, marker)
	}
	return markers, warnings, nil
}

// spacing reads the metres between probes, of which 0 means no probes.
func spacing(v any) (float64, error) {
	if n, ok := number(v); ok && (n == 0 || n >= 0.1 && n <= maxMultiplier) {
		return n, nil
	}
	return 0, refusal{"0 for none, or a number from 0.1 to 1000000", shape{"type": "number", "minimum": 0, "maximum": maxMultiplier}, v}
}

func faceSize(v any) (int, error) {
	if n, err := whole(8, 512)(v); err == nil && bits.OnesCount(uint(n)) == 1 {
		return n, nil
	}
	return 0, refusal{"8, 16, 32, 64, 128, 256 or 512", shape{"enum": []int{8, 16, 32, 64, 128, 256, 512}}, v}
}
