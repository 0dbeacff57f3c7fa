package gltf

import (
	"cmp"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/limit"
	"kiln/formats/internal/surface"
	"kiln/scene"
)

var lightTypes = map[string]scene.LightType{"directional": scene.Directional, "point": scene.Point, "spot": scene.Spot}

// addEmpties adds what nodes hold other than meshes: lights, cameras, and points. A point is a node with nothing but
// extras, be they its own or its ancestors'.
func (l *loader) addEmpties() error {
	for i := range l.doc.Nodes {
		n, at := &l.doc.Nodes[i], &l.places[i]
		shines := n.Extensions.Punctual.Light != nil || n.Extensions.IES != nil
		aimed := shines || n.Camera != nil
		isPoint := !aimed && len(at.extras) > 0 && n.Mesh == nil && len(n.Children) == 0
		if !at.shown || !aimed && !isPoint {
			continue
		}
		err := checkReach(i, &at.world, 0)
		if err != nil {
			return err
		}
		if isPoint {
			point := scene.Object{ID: at.id, Name: l.nodeName(i, ""), Transform: at.world, Extras: at.extras}
			l.out.Points = append(l.out.Points, point)
		}
		if shines {
			err = l.addLight(i)
		}
		if err == nil && n.Camera != nil {
			err = l.addCamera(i, *n.Camera)
		}
		if err != nil {
			return fmt.Errorf("node %d: %w", i, err)
		}
	}
	return nil
}

// aim returns where a light or camera stands, the way it looks and the way that is up for it.
func aim(m *mgl64.Mat4) (position mgl64.Vec3, forward, up scene.Vec3) {
	forward = cmp.Or(surface.Unit(m.Col(2).Vec3().Mul(-1)), scene.Vec3{Z: -1})
	f := forward.Wide()
	side := surface.Unit(f.Cross(m.Col(1).Vec3()))
	if side == (scene.Vec3{}) {
		side, _ = forward.Basis()
	}
	return m.Col(3).Vec3(), forward, surface.Unit(side.Wide().Cross(f))
}

// addLight adds a node's light. If it has a punctual one beside a profile, that gives only its cone and range.
func (l *loader) addLight(node int) (err error) {
	own, source := &l.doc.Nodes[node].Extensions, &light{Type: "point"}
	index := or(own.Punctual.Light, -1)
	if own.Punctual.Light != nil {
		if source, err = element(l.doc.Extensions.Punctual.Lights, "light", index); err != nil {
			return err
		}
	}
	kind, known := lightTypes[source.Type]
	if !known {
		l.out.Warn("light %d is skipped, since glTF has no light of type %.40q", index, source.Type)
		return nil
	}
	out := scene.Light{
		ID: l.places[node].id, Name: l.nodeName(node, source.Name), Type: kind, Indirect: 1,
		Color:     surface.Radiance(or(source.Color, [3]float64{1, 1, 1})),
		Intensity: surface.Clamp(or(source.Intensity, 1), 0, limit.Brightness),
	}
	out.Position, out.Direction, out.Up = aim(&l.places[node].world)
	out.Mirrored = l.places[node].world.Det() < 0
	if own.IES != nil && kind != scene.Directional {
		if err := l.addProfile(&out, own.IES); err != nil {
			return err
		}
	}
	if kind != scene.Directional {
		out.Range = surface.Clamp(source.Range, 0, limit.Coordinate)
	}
	if kind == scene.Spot {
		out.OuterCone = surface.Clamp(or(source.Spot.Outer, math.Pi/4), 0, math.Pi/2)
		out.InnerCone = surface.Clamp(source.Spot.Inner, 0, float64(out.OuterCone))
	}
	takeID(source.Extras)
	out.Extras, err = l.overlay(source.Extras, l.places[node].extras)
	l.out.Lights = append(l.out.Lights, out)
	return err
}

func (l *loader) addCamera(node, index int) error {
	source, err := element(l.doc.Cameras, "camera", index)
	if err != nil {
		return err
	}
	if fov := source.Perspective.YFov; source.Type == "perspective" && fov > 1e-6 && fov < math.Pi {
		out := scene.Camera{Name: l.nodeName(node, source.Name), FieldOfView: float32(fov)}
		out.Position, out.Forward, out.Up = aim(&l.places[node].world)
		l.out.Cameras = append(l.out.Cameras, out)
	}
	return nil
}
