package gltf

import (
	"fmt"

	"kiln/scene"
)

const prefabKey = "kiln_prefab"

// prefabIn returns what extras give as a prefab's name, in the flat form or the nested one. An empty name is none.
func prefabIn(extras any) any {
	own, _ := extras.(map[string]any)
	name, flat := own[prefabKey]
	if nested, _ := own["kiln"].(map[string]any); !flat {
		name = nested["prefab"]
	}
	if name == "" {
		return nil
	}
	return name
}

// addCopies lists the outermost nodes that name a prefab.
func (l *loader) addCopies() error {
	for i := range l.places {
		if !l.places[i].hasParent {
			if err := l.findCopies(i, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// findCopies searches a node and its descendants. Mark names the prefab that an ancestor places, if one does.
func (l *loader) findCopies(i int, mark map[string]any) (err error) {
	n, at := &l.doc.Nodes[i], &l.places[i]
	if mark == nil && at.shown {
		name := prefabIn(n.Extras)
		if name == nil {
			name = prefabIn(l.meshOf(n).Extras)
		}
		if name != nil {
			mark = map[string]any{prefabKey: name}
			if err := l.addCopy(i, mark); err != nil {
				return err
			}
		}
	}
	if at.extras, err = l.overlay(at.extras, mark); err != nil {
		return err
	}
	for _, child := range n.Children {
		if err := l.findCopies(child, mark); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) addCopy(i int, mark map[string]any) error {
	const bytesPerCopy = 4096 // so that a small file cannot ask for millions
	copies, err := l.instances(&l.doc.Nodes[i])
	if err != nil {
		return fmt.Errorf("node %d: %w", i, err)
	}
	if err := l.spend(bytesPerCopy * copies.count); err != nil {
		return err
	}
	at := &l.places[i]
	placed := scene.Object{ID: at.id, Name: l.nodeName(i, ""), Transform: at.world, Extras: mark}
	return copies.place(&l.out.Copies, placed, i, 0)
}
