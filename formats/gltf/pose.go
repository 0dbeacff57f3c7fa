package gltf

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// joints returns the matrices of a shape's skin, if it has one. They lead to the space of the first
// joint, which becomes the shape's pose, so that vertices keep their precision far from the origin.
func (l *loader) joints(s *shape) ([]mgl64.Mat4, error) {
	if s.skin == -1 {
		return nil, nil
	}
	skin, err := element(l.doc.Skins, "skin", s.skin)
	if err != nil {
		return nil, err
	}
	if _, weighted := s.parts[0].Attributes["WEIGHTS_0"]; !weighted || len(skin.Joints) == 0 {
		return nil, nil
	}
	var binds *table
	if i := skin.InverseBindMatrices; i != nil {
		const name = "inverse bind matrices"
		if binds, err = l.attribute(map[string]int{name: *i}, name, len(skin.Joints), "MAT4"); err != nil {
			return nil, err
		}
	}
	if err := l.spend(128 * len(skin.Joints)); err != nil {
		return nil, err
	}
	joints := make([]mgl64.Mat4, len(skin.Joints))
	for j, node := range skin.Joints {
		p, err := element(l.places, "node", node)
		if err != nil {
			return nil, fmt.Errorf("skin %d: %w", s.skin, err)
		}
		bind := mgl64.Ident4()
		binds.read(j, bind[:])
		bind.SetRow(3, mgl64.Vec4{0, 0, 0, 1})
		joints[j] = scene.Compose(&p.world, &bind)
	}
	pose, back := joints[0], joints[0].Inv()
	if back == (mgl64.Mat4{}) {
		pose, back = mgl64.Ident4(), mgl64.Ident4()
	}
	for j := range joints {
		joints[j] = scene.Compose(&back, &joints[j])
	}
	s.pose = &pose
	return joints, nil
}

// poser moves vertices by morph targets and then by a skin.
type poser struct {
	targets    []morphTarget
	influences []influence
	joints     []mgl64.Mat4
}

type morphTarget struct {
	weight             float64
	positions, normals *table
}

// influence is four joints a vertex, and their weights.
type influence struct{ joints, weights *table }

// poser returns nil for a part that is neither morphed nor skinned.
func (l *loader) poser(p *part, morph []float64, joints []mgl64.Mat4, vertices int) (_ *poser, err error) {
	pose, count := poser{joints: joints}, p.positions.count
	for i, set := range p.Targets[:min(len(p.Targets), len(morph))] {
		t := morphTarget{weight: morph[i]}
		if t.weight == 0 {
			continue
		}
		if t.positions, err = l.attribute(set, "POSITION", count, "VEC3"); err != nil {
			return nil, err
		}
		if _, shaded := p.Attributes["NORMAL"]; shaded {
			if t.normals, err = l.attribute(set, "NORMAL", count, "VEC3"); err != nil {
				return nil, err
			}
		}
		pose.targets = append(pose.targets, t)
	}
	for set := 0; joints != nil; set++ {
		var in influence
		if in.joints, err = l.attribute(p.Attributes, fmt.Sprint("JOINTS_", set), count, "VEC4"); err != nil {
			return nil, err
		}
		if in.weights, err = l.attribute(p.Attributes, fmt.Sprint("WEIGHTS_", set), count, "VEC4"); err != nil {
			return nil, err
		}
		if in.joints == nil || in.weights == nil {
			break
		}
		pose.influences = append(pose.influences, in)
	}
	layers := len(pose.targets) + len(pose.influences)
	if layers == 0 {
		return nil, nil
	}
	return &pose, l.spend(32*vertices*layers + len(morph))
}

func (p *poser) apply(v int, position, normal mgl64.Vec3) (_, _ mgl64.Vec3, err error) {
	for _, t := range p.targets {
		if t.positions != nil {
			addScaled(position[:], t.positions.vec3(v), t.weight)
		}
		if t.normals != nil {
			addScaled(normal[:], t.normals.vec3(v), t.weight)
		}
	}
	var blend mgl64.Mat4
	for _, in := range p.influences {
		var joints, weights [4]float64
		in.joints.read(v, joints[:])
		in.weights.read(v, weights[:])
		for k, weight := range weights {
			if !(weight > 0) {
				continue
			}
			if !(joints[k] >= 0 && joints[k] < float64(len(p.joints))) {
				return position, normal, damaged("accessor %d names joint %g, but the skin has only %d",
					in.joints.index, joints[k], len(p.joints))
			}
			for i, value := range &p.joints[int(joints[k])] {
				blend[i] += float64(value * weight)
			}
		}
	}
	if total := blend[15]; total > 0 { // weights do not always add up to one
		blend = blend.Mul(1 / total)
		return scene.Narrow(position).Transformed(&blend), scene.NormalMatrix(&blend).Mul3x1(normal), nil
	}
	return position, normal, nil
}

func addScaled(sum []float64, v mgl64.Vec3, scale float64) {
	for i := range v {
		sum[i] += float64(v[i] * scale)
	}
}
