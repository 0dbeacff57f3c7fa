package gltf

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/limit"
	"kiln/scene"
)

// shapeKey tells apart the meshes that come of one glTF mesh.
type shapeKey struct {
	mesh, skin int
	weights    string
}

// shape is a glTF mesh in one pose.
type shape struct {
	shapeKey
	morph     []float64
	parts     []part
	triangles int

	// Set by build.
	built     *scene.Mesh
	materials []*scene.Material
	reach     float64     // the largest coordinate
	pose      *mgl64.Mat4 // of a skinned mesh: stands in for the node's transform
}

// placement is a node that shows a shape.
type placement struct {
	node      int
	shape     *shape
	instances instances
}

func (l *loader) addObjects() error {
	placements, objects, err := l.findPlacements()
	if err != nil {
		return err
	}
	if err := l.out.Reserve(perObject * objects); err != nil {
		return err
	}
	l.out.Objects = slices.Grow(l.out.Objects, objects)
	for _, p := range placements {
		if p.shape.built == nil {
			if err := l.build(p.shape); err != nil {
				return fmt.Errorf("%s: %w", labelOf("mesh", p.shape.mesh, l.doc.Meshes[p.shape.mesh].Name), err)
			}
		}
		if err := l.addPlacement(p); err != nil {
			return err
		}
	}
	return nil
}

// findPlacements finds what the nodes show, and holds it to the limits before any mesh is built.
func (l *loader) findPlacements() (placements []placement, objects int, err error) {
	shapes := map[shapeKey]*shape{}
	var triangles, placed, parts int
	for i := range l.doc.Nodes {
		n := &l.doc.Nodes[i]
		if n.Mesh == nil || !l.places[i].shown {
			continue
		}
		m, err := element(l.doc.Meshes, "mesh", *n.Mesh)
		if err != nil {
			return nil, 0, fmt.Errorf("node %d: %w", i, err)
		}
		key, morph := shapeKey{mesh: *n.Mesh, skin: or(n.Skin, -1)}, m.Weights
		if len(n.Weights) > 0 && !slices.Equal(n.Weights, morph) {
			key.weights, morph = fmt.Sprint(n.Weights), n.Weights
		}
		s := shapes[key]
		if s == nil {
			s = &shape{shapeKey: key, morph: morph}
			if err := l.findParts(s); err != nil {
				return nil, 0, fmt.Errorf("%s: %w", labelOf("mesh", key.mesh, m.Name), err)
			}
			shapes[key] = s
			triangles += s.triangles
			parts += len(m.Primitives)
		}
		if triangles > limit.Triangles {
			return nil, 0, limit.ErrTriangles
		}
		copies, err := l.instances(n)
		if err != nil {
			return nil, 0, fmt.Errorf("node %d: %w", i, err)
		}
		objects += copies.count
		placed += copies.count * s.triangles
		if objects > limit.Objects || parts > limit.Objects {
			return nil, 0, limit.ErrObjects
		}
		if placed > limit.PlacedTriangles {
			return nil, 0, limit.ErrPlacedTriangles
		}
		if s.triangles > 0 {
			placements = append(placements, placement{i, s, copies})
		}
	}
	return placements, objects, nil
}

// labelOf names an element of the file in a message.
func labelOf(kind string, i int, name string) string {
	if name == "" {
		return fmt.Sprint(kind, " ", i)
	}
	return fmt.Sprintf("%s %d (%.100q)", kind, i, name)
}

func (l *loader) addPlacement(p placement) error {
	m, at := &l.doc.Meshes[p.shape.mesh], &l.places[p.node]
	takeID(m.Extras) // instances share a mesh, so its ID is none of theirs
	extras, err := l.overlay(m.Extras, at.extras)
	if err != nil {
		return err
	}
	object := scene.Object{
		ID: at.id, Name: l.nodeName(p.node, m.Name), Transform: or(p.shape.pose, at.world),
		Mesh: p.shape.built, Materials: p.shape.materials, Extras: extras, UnderHidden: at.underHidden,
	}
	return p.instances.place(&l.out.Objects, object, p.node, p.shape.reach)
}

// nodeName returns the name of a node, or else of what it holds, or else its number.
func (l *loader) nodeName(i int, held string) string {
	return cmp.Or(l.doc.Nodes[i].Name, held, "node "+strconv.Itoa(i))
}

// instances are the copies of EXT_mesh_gpu_instancing. A plain node has one, and no tables.
type instances struct {
	count                        int
	translation, rotation, scale *table
}

func (l *loader) instances(n *node) (in instances, err error) {
	set := n.Extensions.Instancing.Attributes
	if len(set) == 0 {
		return instances{count: 1}, nil
	}
	for _, i := range set {
		if i >= 0 && i < len(l.doc.Accessors) {
			in.count = max(in.count, int(l.doc.Accessors[i].Count))
		}
	}
	if in.translation, err = l.attribute(set, "TRANSLATION", in.count, "VEC3"); err != nil {
		return in, err
	}
	if in.rotation, err = l.attribute(set, "ROTATION", in.count, "VEC4"); err != nil {
		return in, err
	}
	in.scale, err = l.attribute(set, "SCALE", in.count, "VEC3")
	return in, err
}

// place appends a copy of a node's object for each instance. Reach is the largest coordinate of its mesh.
func (in instances) place(list *[]scene.Object, object scene.Object, node int, reach float64) error {
	id, world := object.ID, object.Transform
	for i := range in.count {
		t, r, s := [3]float64{}, noRotation, noScale
		in.translation.read(i, t[:])
		in.rotation.read(i, r[:])
		in.scale.read(i, s[:])
		object.Transform = scene.Compose(&world, new(compose(t, r, s)))
		if err := checkReach(node, &object.Transform, reach); err != nil {
			return err
		}
		if in.count > 1 {
			object.ID = fmt.Sprint(id, "~", i)
		}
		*list = append(*list, object)
	}
	return nil
}
