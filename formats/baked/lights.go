package baked

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// Lights are lights as the manifest lists them, without their extras.
type Lights []scene.Light

// listedLight has only the keys that suit its type.
type listedLight struct {
	ID        string      `json:"id,omitempty"`
	Name      string      `json:"name"`
	Source    string      `json:"source"`
	Placement string      `json:"placement,omitempty"`
	Type      string      `json:"type"`
	Mode      string      `json:"mode"`
	Channel   *int        `json:"channel,omitempty"` // from 0
	Important bool        `json:"important"`
	Group     string      `json:"group,omitempty"`
	Position  *mgl64.Vec3 `json:"position,omitempty"`
	Direction [3]float32  `json:"direction,omitzero"`
	Up        [3]float32  `json:"up,omitzero"`
	Size      [2]float32  `json:"size,omitzero"`
	Shape     string      `json:"shape,omitempty"`
	Color     [3]float32  `json:"color"`
	Intensity float32     `json:"intensity"`
	Range     float32     `json:"range,omitzero"`
	Falloff   string      `json:"falloff,omitempty"`
	Cone      [2]float32  `json:"cone,omitzero"`
	Radius    float32     `json:"radius,omitzero"`
}

var (
	falloffNames = []string{scene.FalloffGLTF: "gltf", scene.FalloffURP: "urp", scene.FalloffLegacy: "legacy"}
	modeNames    = []string{
		scene.Baked: "baked", scene.Realtime: "realtime",
		scene.Indirect: "indirect", scene.Shadowmask: "shadowmask", scene.Subtractive: "subtractive",
	}
)

func triple(v scene.Vec3) [3]float32 { return [3]float32{v.X, v.Y, v.Z} }
func vector(v [3]float32) scene.Vec3 { return scene.Vec3{X: v[0], Y: v[1], Z: v[2]} }

// MarshalJSON writes the form that docs/reference/output.md describes.
func (lights Lights) MarshalJSON() ([]byte, error) {
	listed := make([]listedLight, len(lights))
	for i, l := range lights {
		to := listedLight{
			ID: l.ID, Name: l.Name, Source: l.File, Placement: l.Placement,
			Type: scene.LightTypeNames[l.Type], Mode: modeNames[l.Mode], Important: l.Important, Group: l.Group,
			Color: [3]float32{l.Color.R, l.Color.G, l.Color.B}, Intensity: l.Intensity, Range: l.Range,
			Cone: [2]float32{l.InnerCone, l.OuterCone}, Radius: l.Radius,
		}
		if l.Channel > 0 {
			to.Channel = new(l.Channel - 1)
		}
		if l.Type != scene.Directional {
			to.Position, to.Falloff = &l.Position, falloffNames[l.Falloff]
		}
		if l.Type != scene.Point {
			to.Direction = triple(l.Direction)
		}
		if l.Type == scene.Area {
			to.Up, to.Size = triple(l.Up), [2]float32{l.Size.X, l.Size.Y}
		}
		if l.Shape != scene.Rectangle {
			to.Shape = scene.LightShapeNames[l.Shape]
		}
		listed[i] = to
	}
	return json.Marshal(listed)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (lights *Lights) UnmarshalJSON(text []byte) error {
	var listed []listedLight
	if err := json.Unmarshal(text, &listed); err != nil {
		return err
	}
	*lights = make(Lights, len(listed))
	for i, l := range listed {
		kind, mode := slices.Index(scene.LightTypeNames, l.Type), slices.Index(modeNames, l.Mode)
		falloff := slices.Index(falloffNames, cmp.Or(l.Falloff, falloffNames[0]))
		if kind < 0 || mode < 0 || falloff < 0 || l.Channel != nil && uint(*l.Channel) > 3 {
			return fmt.Errorf("light %.80q has an unknown type, mode, falloff or channel", l.Name)
		}
		to := scene.Light{
			ID: l.ID, Name: l.Name, File: l.Source, Placement: l.Placement,
			Type: scene.LightType(kind), Mode: scene.LightMode(mode), Important: l.Important, Group: l.Group,
			Direction: vector(l.Direction), Up: vector(l.Up), Size: scene.Vec2{X: l.Size[0], Y: l.Size[1]},
			Color: scene.RGB{R: l.Color[0], G: l.Color[1], B: l.Color[2]}, Intensity: l.Intensity, Range: l.Range,
			Falloff: scene.Falloff(falloff), InnerCone: l.Cone[0], OuterCone: l.Cone[1], Radius: l.Radius,
		}
		to.Shape = scene.LightShape(max(slices.Index(scene.LightShapeNames, l.Shape), 0))
		if l.Channel != nil {
			to.Channel = *l.Channel + 1
		}
		if l.Position != nil {
			to.Position = *l.Position
		}
		(*lights)[i] = to
	}
	return nil
}
