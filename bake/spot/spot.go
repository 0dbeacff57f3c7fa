// Package spot is the spot check. It path traces some points that can be seen, with no regard to the atlas, and
// compares them with what a chunk's mesh and pages give there.
package spot

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// Reference is the true light at some points of a chunk's lightmapped objects.
type Reference struct {
	Origin mgl64.Vec3
	Points []Point
}

// Point is a place on one side of a surface. It names no triangle, so any mesh of that surface can be held to it.
type Point struct {
	Renderer uint32
	Position scene.Vec3 // from the origin
	Side     scene.Vec3 // the face's normal, on the side that is seen
	Light    float32    // luminance, as a texel holds it
	// A lightmap is wrong here if it is below Min or above Max. They allow for blur, and for the noise of Light.
	Min, Max float32
	Contact  bool // whether something stands on the surface, or just over it, within the reach of its texels
}

// signature starts the file, which then has the origin and the points, little-endian.
const signature = "kiln spots 1\n"

// Encode returns the reference as a file.
func (r *Reference) Encode() []byte {
	data, _ := binary.Append([]byte(signature), binary.LittleEndian, r.Origin) // these have fixed sizes
	data, _ = binary.Append(data, binary.LittleEndian, r.Points)
	return data
}

// Decode reads what Encode wrote.
func Decode(data []byte) (*Reference, error) {
	r, size := &Reference{}, binary.Size(Point{})
	data, signed := bytes.CutPrefix(data, []byte(signature))
	read, err := binary.Decode(data, binary.LittleEndian, &r.Origin)
	if !signed || err != nil || (len(data)-read)%size != 0 {
		return nil, errors.New("the points of its spot check are damaged")
	}
	r.Points = make([]Point, (len(data)-read)/size)
	_, err = binary.Decode(data[read:], binary.LittleEndian, r.Points)
	return r, err
}
