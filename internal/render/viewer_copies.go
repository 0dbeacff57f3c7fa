package render

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/scene"
)

// appearance is a chunk, or one copy of a prefab, where a picture has it.
type appearance struct {
	edition *edition
	bounds  scene.Box
	copy    *baked.Placement // nil if it is drawn in its own space
}

// appearances returns all that a view may show. A prefab is in its own space if it is shown alone.
func (s *shelf) appearances(view View) (all []appearance) {
	for _, e := range s.editions(view.Before) {
		if view.Only == e.id || view.Only == "" && !baked.IsPrefab(e.id) {
			all = append(all, appearance{edition: e, bounds: e.bounds})
		}
	}
	copies := s.copies
	if view.Before {
		copies = s.copiesBefore
	}
	for i := range copies {
		if e := s.edition(copies[i].Prefab, view.Before); e != nil && view.Only == "" {
			all = append(all, appearance{e, e.bounds.Transformed(&copies[i].Matrix), &copies[i]})
		}
	}
	return all
}

// move changes where the copies are, as part of the current round.
func (s *shelf) move(copies []baked.Placement) {
	if !sameSites(s.copies, copies) {
		s.openRound()
	}
	s.copies = copies
}

func sameSites(a, b []baked.Placement) bool {
	return slices.EqualFunc(a, b, func(a, b baked.Placement) bool { return a.Prefab == b.Prefab && a.Matrix == b.Matrix })
}

// placedPiece returns a prefab's piece where a copy stands. Its thumbnail is from above, and cannot be turned.
func placedPiece(piece Piece, at *baked.Placement) (moved Piece) {
	if piece.Model != nil {
		moved.Model = piece.Model.Placed(at.Name, &at.Matrix)
	}
	for _, seam := range piece.Seams {
		seam.From, seam.To = mgl64.TransformCoordinate(seam.From, at.Matrix), mgl64.TransformCoordinate(seam.To, at.Matrix)
		moved.Seams = append(moved.Seams, seam)
	}
	return moved
}

// lightsOn returns the live lights in the space that a chunk or prefab is baked in. A prefab has its own, and the suns.
func (v *Viewer) lightsOn(id string) []scene.Light {
	lights := v.setting().Lights
	if !baked.IsPrefab(id) {
		return lights
	}
	suns := slices.DeleteFunc(slices.Clone(lights), func(l scene.Light) bool { return l.Type != scene.Directional })
	v.mu.Lock()
	defer v.mu.Unlock()
	if i := slices.IndexFunc(v.prefabs, func(p baked.Prefab) bool { return p.ID == id }); i >= 0 {
		return append(suns, v.prefabs[i].Lights...)
	}
	return suns
}
