package baked

import (
	"encoding/binary"
	"math"
	"slices"

	"kiln/scene"
)

// origin says where a renderer's lists are in the file of UVs, and what mesh they are for.
type origin struct {
	Fingerprint string `json:"fingerprint"`
	Offset      int    `json:"offset"`
	Vertices    int    `json:"vertices"`
	Triangles   int    `json:"triangles"`
	Piece       bool   `json:"piece,omitempty"`
}

type placedProbe struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	File  string `json:"source"`
	Probe int    `json:"probe"`
}

// addOrigin appends a renderer's lists to the file of UVs, unless an instance has written them.
func (e *Encoded) addOrigin(r *scene.Renderer, written map[*scene.Origin]*origin) *origin {
	if r.Origin == nil || written[r.Origin] != nil {
		return written[r.Origin]
	}
	data := slices.Grow(e.files[uvsName], 12*(len(r.Origin.Vertices)+len(r.Mesh.Triangles))+28*len(r.Origin.Triangles))
	written[r.Origin] = &origin{
		r.Origin.Fingerprint, len(data), len(r.Origin.Vertices), len(r.Mesh.Triangles), r.Origin.Triangles != nil,
	}
	word := binary.LittleEndian.AppendUint32
	pair := func(data []byte, v scene.Vec2) []byte {
		return word(word(data, math.Float32bits(v.X)), math.Float32bits(v.Y))
	}
	for v, source := range r.Origin.Vertices {
		data = pair(word(data, source), r.Mesh.Lightmap[v])
	}
	for _, t := range r.Mesh.Triangles {
		data = word(word(word(data, t[0]), t[1]), t[2])
	}
	for _, t := range r.Origin.Triangles {
		data = pair(pair(pair(word(data, t.Triangle), t.Weights[0]), t.Weights[1]), t.Weights[2])
	}
	e.record.UVs, e.files[uvsName] = uvsName, data
	return written[r.Origin]
}

// moveOrigin appends a copy of some lists in the file of UVs, with other coordinates. It returns nil if the file does
// not hold them.
func (e *Encoded) moveOrigin(from *origin, uvs []scene.Vec2) *origin {
	data, size := e.files[uvsName], 12*(from.Vertices+from.Triangles)
	if from.Piece {
		size += 28 * from.Triangles
	}
	if from.Vertices != len(uvs) || from.Triangles < 0 || from.Offset < 0 || size < 0 || size > len(data)-from.Offset {
		return nil
	}
	moved := new(*from)
	moved.Offset, data = len(data), append(data, data[from.Offset:][:size]...)
	for v, uv := range uvs {
		row := data[moved.Offset+12*v:]
		binary.LittleEndian.PutUint32(row[4:], math.Float32bits(uv.X))
		binary.LittleEndian.PutUint32(row[8:], math.Float32bits(uv.Y))
	}
	e.files[uvsName] = data
	return moved
}
