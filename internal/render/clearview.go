package render

import (
	"context"
	"image"

	"github.com/go-gl/mathgl/mgl64"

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
	first := Camera{}.AtSeam(*seam).Zoom(zoom)
	return v.clearView(ctx, first, seam.Sides[0].Chunk, swings, func(_ Camera, s *Spot) bool {
		return s != nil && s.Position.Sub(seam.Position).Len() < seam.Sides[0].TexelSize/4
	})
}

// ViewOfPlace returns a camera that has some metres round a place of a chunk in view, with nothing in the way.
func (v *Viewer) ViewOfPlace(ctx context.Context, chunk string, place quality.Place, radius float64) Camera {
	camera, _ := v.clearView(ctx, Camera{}.At(place.Position, radius), chunk, allRound, func(_ Camera, s *Spot) bool {
		return s != nil && (s.Position.Sub(place.Position).Len() < radius/20 || s.Object.Name == place.Object.Name)
	})
	return camera
}

// ViewOfLamp returns a camera that sees a point in the air, or the shade round it. It tries from's way first.
func (v *Viewer) ViewOfLamp(ctx context.Context, from Camera, lamp mgl64.Vec3, radius float64) Camera {
	const shade = 0.4 // metres
	camera, _ := v.clearView(ctx, from.At(lamp, radius), "", allRound, func(c Camera, s *Spot) bool {
		return s == nil || s.Position.Sub(c.Eye).Len() > c.distance()-shade
	})
	return camera
}

var allRound = [][2]float64{{0, 0}, {1.6, 0}, {-1.6, 0}, {3.1, 0}, {0, -0.9}, {1.6, -0.9}, {-1.6, -0.9}, {3.1, -0.9}}

// clearView tries a camera from closer and from the sides, until what is in the middle of its picture will do.
func (v *Viewer) clearView(
	ctx context.Context, first Camera, chunk string, swings [][2]float64, wanted func(Camera, *Spot) bool,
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
			if wanted(camera, spot) {
				return camera, false
			}
		}
	}
	return first, true
}
