package gltf

import (
	"fmt"
	"maps"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/limit"
	"kiln/scene"
)

// place is what a node takes from the hierarchy.
type place struct {
	world     mgl64.Mat4
	extras    map[string]any // its own over its ancestors'
	id, path  string         // its ID, and the one that its path would give it
	hasParent bool
	listed    bool // by the scene that is loaded
	reached   bool
	shown     bool // in that scene, and not hidden

	hiddenName, underHidden bool // whether engines hide it by its own name, or by an ancestor's
}

func (l *loader) placeNodes() error {
	l.places = make([]place, len(l.doc.Nodes))
	for i := range l.doc.Nodes {
		for _, child := range l.doc.Nodes[i].Children {
			p, err := element(l.places, "node", child)
			if err != nil {
				return fmt.Errorf("node %d: %w", i, err)
			}
			if p.hasParent {
				return damaged("node %d has more than one parent", child)
			}
			p.hasParent = true
		}
	}
	if err := l.listRoots(); err != nil {
		return err
	}
	for i := range l.places {
		if !l.places[i].hasParent {
			if err := l.descend(i, &place{world: mgl64.Ident4()}, 1); err != nil {
				return err
			}
		}
	}
	for i := range l.places {
		if !l.places[i].reached {
			return damaged("node %d lies in or under a cycle of nodes", i)
		}
	}
	return nil
}

func (l *loader) listRoots() error {
	if len(l.doc.Scenes) == 0 {
		for i := range l.places {
			l.places[i].listed = !l.places[i].hasParent
		}
		return nil
	}
	roots, err := element(l.doc.Scenes, "scene", l.doc.Scene)
	if err != nil {
		return err
	}
	if len(l.doc.Scenes) > 1 {
		l.out.Warn("the file has %d scenes, and only its default, scene %d, is baked", len(l.doc.Scenes), l.doc.Scene)
	}
	l.out.Extras, _ = roots.Extras.(map[string]any)
	for _, root := range roots.Nodes {
		p, err := element(l.places, "node", root)
		if err != nil {
			return fmt.Errorf("scene %d: %w", l.doc.Scene, err)
		}
		p.listed = true
	}
	return nil
}

func (l *loader) descend(i int, parent *place, depth int) (err error) {
	if depth > limit.NodeDepth {
		return fmt.Errorf("node %d is nested deeper than the limit of %d; flatten the hierarchy", i, limit.NodeDepth)
	}
	n, p := &l.doc.Nodes[i], &l.places[i]
	p.reached = true
	p.shown = (parent.shown || p.listed) && or(n.Extensions.Visibility.Visible, true)
	p.hiddenName, p.underHidden = scene.IsHiddenName(n.Name), parent.hiddenName || parent.underHidden
	p.world = scene.Compose(&parent.world, new(n.transform()))
	if err := l.identify(i, parent); err != nil {
		return err
	}
	if p.extras, err = l.overlay(parent.extras, n.Extras); err != nil {
		return err
	}
	for _, child := range n.Children {
		if err := l.descend(child, p, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// overlay merges two sets of extras. Extras that are not JSON objects count as none.
func (l *loader) overlay(below, above any) (map[string]any, error) {
	under, _ := below.(map[string]any)
	over, _ := above.(map[string]any)
	switch {
	case len(over) == 0:
		return under, nil
	case len(under) == 0:
		return over, nil
	}
	const bytesPerKey = 256 // generous, since a map's memory is slow to fill
	if err := l.allocate(bytesPerKey * (len(under) + len(over))); err != nil {
		return nil, fmt.Errorf("extras: %w", err)
	}
	merged := maps.Clone(under)
	maps.Copy(merged, over)
	return merged, nil
}

// meshOf returns a node's mesh, or an empty one.
func (l *loader) meshOf(n *node) *mesh {
	if n.Mesh == nil || uint(*n.Mesh) >= uint(len(l.doc.Meshes)) {
		return &mesh{}
	}
	return &l.doc.Meshes[*n.Mesh]
}

func (n *node) transform() mgl64.Mat4 {
	if n.Matrix == nil {
		return compose(n.Translation, or(n.Rotation, noRotation), or(n.Scale, noScale))
	}
	m := mgl64.Mat4(*n.Matrix)
	m.SetRow(3, mgl64.Vec4{0, 0, 0, 1})
	return m
}

// checkReach refuses a transform that is not finite, or takes a point within reach of the origin
// too far for later arithmetic.
func checkReach(node int, m *mgl64.Mat4, reach float64) error {
	reach = max(reach, 1)
	for row := range 3 {
		far := (math.Abs(m[row])+math.Abs(m[4+row])+math.Abs(m[8+row]))*reach + math.Abs(m[12+row])
		if !(far <= limit.Coordinate) {
			return fmt.Errorf("node %d is not finite, or lies over %g units from the origin; "+
				"mend its position and scale", node, limit.Coordinate)
		}
	}
	return nil
}
