package baked

import (
	"fmt"

	"kiln/scene"
)

// nodeEmission is a node that emits less in the record's scenario than in another.
type nodeEmission struct {
	Node  int     `json:"node"`
	Scale float32 `json:"scale"`
}

func emissionOf(renderers []scene.Renderer) (listed []nodeEmission) {
	for i := range renderers {
		if dimmed := renderers[i].Dimmed; dimmed > 0 {
			listed = append(listed, nodeEmission{i, 1 - dimmed})
		}
	}
	return listed
}

func (r *record) dim(renderers []scene.Renderer) error {
	for _, e := range r.Emission {
		if e.Node < 0 || e.Node >= len(renderers) || e.Scale < 0 || e.Scale > 1 {
			return fmt.Errorf("the mesh has no node %d, or its emission is not scaled by 0 to 1", e.Node)
		}
		renderers[e.Node].Dimmed = 1 - e.Scale
	}
	return nil
}
