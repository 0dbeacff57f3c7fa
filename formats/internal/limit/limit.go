// Package limit holds the largest inputs that the readers accept. docs/reference/scenes.md lists them.
package limit

import (
	"errors"
	"fmt"
)

// The limits on one file.
const (
	FileBytes       = 4 << 30
	Triangles       = 50_000_000    // counting each mesh once
	PlacedTriangles = 2_000_000_000 // counting every instance
	Objects         = 2_000_000
	JSONObjects     = 4 * Objects
	NodeDepth       = 1000
	Coordinate      = 1e12 // its cube still fits a float32
	Brightness      = 1e12
	ImageSide       = 32768
	ImagePixels     = 16384 * 16384
)

// CheckImage refuses an image that is empty or too large.
func CheckImage(width, height int) error {
	if width <= 0 || height <= 0 {
		return errors.New("the image has no pixels")
	}
	if width > ImageSide || height > ImageSide || width*height > ImagePixels {
		return fmt.Errorf("the image is %d × %d, over the limit of %d a side and %d pixels in all; scale it down",
			width, height, ImageSide, ImagePixels)
	}
	return nil
}

// The refusals of a file that holds too much.
var (
	ErrTriangles       = tooMany(Triangles, "triangles")
	ErrPlacedTriangles = fmt.Errorf("with its instances, %w", tooMany(PlacedTriangles, "triangles"))
	ErrObjects         = tooMany(Objects, "objects")
	ErrJSONObjects     = tooMany(JSONObjects, "JSON objects")
)

func tooMany(count int, things string) error {
	return fmt.Errorf("the file is over the limit of %d %s; split it into several files", count, things)
}
