package baked

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"

	"kiln/scene"
)

// VertexLightName is the file of a chunk's vertex light.
const VertexLightName = "vertex-light.bin"

const vertexRowBytes = 12

// vertexRows says where a node's rows are in the file of vertex light.
type vertexRows struct {
	Offset   int `json:"offset"`
	Vertices int `json:"vertices"`
}

// addVertexLight writes the light of the unmapped nodes that have any. Each primitive in the mesh's file has all of
// its mesh's vertices, so each has all the rows.
func (e *Encoded) addVertexLight(renderers []scene.Renderer) {
	var data []byte
	e.record.Unmapped, e.record.VertexLight = slices.Clone(e.record.Unmapped), ""
	for i := range e.record.Unmapped {
		u := &e.record.Unmapped[i]
		r, start := &renderers[u.Node], len(data)
		u.VertexLight = nil
		for part := range r.Mesh.PartEnds {
			if first, end := r.Mesh.Part(part); first < end {
				data, _ = binary.Append(data, binary.LittleEndian, r.VertexLight) // colours have a fixed size
			}
		}
		if len(data) > start {
			u.VertexLight = &vertexRows{start, (len(data) - start) / vertexRowBytes}
		}
	}
	if len(data) > 0 {
		e.record.VertexLight = e.add(VertexLightName, data)
	}
}

// addVertexLight gives the renderers of a chunk, which is bound, the light at their vertices.
func (f *Folder) addVertexLight(chunk *scene.Chunk, r *record) error {
	if r.VertexLight == "" {
		return nil
	}
	path := f.path(chunk.ID, r.VertexLight)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for _, u := range r.Unmapped {
		if u.VertexLight == nil {
			continue
		}
		to := &chunk.Renderers[u.Node]
		to.Receive, to.VertexLight = scene.ReceiveVertices, u.VertexLight.read(data, to.Mesh)
		if to.VertexLight == nil {
			return fmt.Errorf("%s is damaged: it lacks the light of node %d", path, u.Node)
		}
	}
	return nil
}

// read returns the light at each of a mesh's vertices, or nil if the data does not hold that.
func (v *vertexRows) read(data []byte, mesh *scene.Mesh) []scene.RGB {
	if v.Offset < 0 || v.Offset > len(data) || v.Vertices > (len(data)-v.Offset)/vertexRowBytes {
		return nil
	}
	light := make([]scene.RGB, len(mesh.Positions))
	for i := range light {
		row := i
		if mesh.SourceVertices != nil { // loading leaves out the vertices that no triangle has
			row = int(mesh.SourceVertices[i])
		}
		if row >= v.Vertices {
			return nil
		}
		var channels [3]float32
		for k := range channels {
			channels[k] = math.Float32frombits(binary.LittleEndian.Uint32(data[v.Offset+row*vertexRowBytes+4*k:]))
			if !(channels[k] >= 0 && channels[k] <= math.MaxFloat32) {
				return nil
			}
		}
		light[i] = scene.RGB{R: channels[0], G: channels[1], B: channels[2]}
	}
	return light
}
