package bake

import (
	"kiln/bake/seam"
	"kiln/scene"
)

// These are what an export needs to keep seams closed, and to measure them as an engine decodes them.
type (
	// ShippedSeams are those of a chunk that has been written.
	ShippedSeams = seam.Shipped
	// SeamBorder is the part of a chunk's border that a neighbour is stitched to.
	SeamBorder = seam.Sheet
	// SeamPoint is a place on a seam.
	SeamPoint = seam.Point
	// SeamRead is a bilinear read of a page.
	SeamRead = seam.Read
	// SeamSpace is a form of light that a GPU blends before it is decoded.
	SeamSpace = seam.Space
	// DecodedSeams are seams after a lossy encoding.
	DecodedSeams = seam.Decoded
)

// FindShippedSeams finds a chunk's seams from its meshes and pages, and from the border that it shipped.
func FindShippedSeams(chunk *scene.Chunk, border []byte) (*ShippedSeams, error) {
	return seam.NewShipped(chunk, border)
}

// BordersNear returns the part of a chunk's border that has a pull on each of some neighbours, given their bounds.
// Its light is that of the pages.
func BordersNear(border []byte, pages []*scene.Page, neighbours ...scene.Box) (parts []*SeamBorder, err error) {
	whole, err := seam.Reread(border, pages)
	if err != nil {
		return nil, err
	}
	for _, bounds := range neighbours {
		parts = append(parts, whole.Near(bounds, stitchReach, pages))
	}
	return parts, nil
}

// MeasureDecodedBorder measures the seams between a chunk and its neighbours, from the borders that
// ShippedSeams.Measure returned.
func MeasureDecodedBorder(own []byte, neighbours [][]byte, decode seam.Decoder) (DecodedSeams, error) {
	sheets, err := decodeBorders(own, neighbours)
	if err != nil {
		return DecodedSeams{}, err
	}
	return seam.MeasureDecodedBorder(sheets[0], sheets[1:], decode), nil
}
