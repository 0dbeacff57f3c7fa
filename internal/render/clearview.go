package render

import (
	"context"
	"image"

	"kiln/formats/baked"
	"kiln/scene/quality"
)

// SpaceOf returns the View.Only that shows a chunk where its figures place things: a prefab has a space of its own.
func SpaceOf(chunk string) string {
	if baked.IsPrefab(chunk) {
		return chunk
	}
	return ""
}

// ViewOfSeam returns a camera with a clear view of a seam, and whether there is none. A zoom of 1 is close up.
func (v *Viewer) ViewOfSeam(ctx context.Context, seam *quality.Seam, zoom float64) (camera Camera, hidden bool) {
	swings := [][2]float64{{0, 0}, {0.9, 0}, {-0.9, 0}, {0, 0.9}, {0, -0.9}}
	return v.clearView(ctx, Camera{}.AtSeam(*seam).Zoom(zoom), seam.Sides[0].Chunk, swings, func(s *Spot) bool {
		return s.Position.Sub(seam.Position).Len() < seam.Sides[0].TexelSize/4
	})
}

// ViewOfPlace returns a camera that has some metres round a place of a chunk in view, with nothing in the way.
func (v *Viewer) ViewOfPlace(ctx context.Context, chunk string, place quality.Place, radius float64) Camera {
	swings := [][2]float64{{0, 0}, {1.6, 0}, {-1.6, 0}, {3.1, 0}, {0, -0.9}, {1.6, -0.9}, {-1.6, -0.9}, {3.1, -0.9}}
	camera, _ := v.clearView(ctx, Camera{}.At(place.Position, radius), chunk, swings, func(s *Spot) bool {
		return s.Position.Sub(place.Position).Len() < radius/20 || s.Object.Name == place.Object.Name
	})
	return camera
}

// clearView tries a camera from closer and from the sides, until what is in the middle of its picture will do.
func (v *Viewer) clearView(
	ctx context.Context, first Camera, chunk string, swings [][2]float64, wanted func(*Spot) bool,
) (camera Camera, hidden bool) {
	for _, zoom := range []float64{1, 2, 5, 15} {
		for _, swing := range swings {
			camera = first.Zoom(zoom).Orbit(swing[0], swing[1])
			// A smaller picture would be drawn from thumbnails.
			view := View{Film: Film{Width: 255, Height: 255}, Camera: camera, Only: SpaceOf(chunk)}
			spot, err := v.Pick(ctx, view, image.Pt(127, 127))
			if err != nil {
				return first, false // drawing it will tell of the fault
			}
			if spot != nil && wanted(spot) {
				return camera, false
			}
		}
	}
	return first, true
}
