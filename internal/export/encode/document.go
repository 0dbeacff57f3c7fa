package encode

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"kiln/formats/gltf"
)

// Document is a GLB that Kiln wrote, open for editing.
type Document struct {
	Root Object
	Blob []byte
}

// ParseDocument reads a GLB.
func ParseDocument(file []byte) (*Document, error) {
	text, blob, err := gltf.SplitGLB(file)
	if err != nil {
		return nil, err
	}
	root, err := ParseObject(text)
	return &Document{root, blob}, err
}

// Encode writes the GLB.
func (d *Document) Encode() ([]byte, error) {
	if len(d.Blob) > 0 {
		d.Root["buffers"] = []Object{{"byteLength": len(d.Blob)}}
	}
	text, err := json.Marshal(d.Root)
	if err != nil {
		return nil, err
	}
	return gltf.JoinGLB(text, d.Blob)
}

// List returns one of the lists, such as "nodes".
func (d *Document) List(key string) []Object { return Objects(d.Root, key) }

// Count returns the length of one of the lists.
func (d *Document) Count(key string) int {
	list, _ := d.Root[key].([]any)
	return len(list)
}

// Add appends to one of the lists, and returns the item's index.
func (d *Document) Add(key string, item any) int {
	list, _ := d.Root[key].([]any)
	d.Root[key] = append(list, item)
	return len(list)
}

// Use lists an extension as used.
func (d *Document) Use(extension any) {
	if used, _ := d.Root["extensionsUsed"].([]any); !slices.Contains(used, extension) {
		d.Add("extensionsUsed", extension)
	}
}

// AddBytes appends to the buffer, which stays a multiple of four long, and returns where the data starts.
func (d *Document) AddBytes(data []byte) (offset int) {
	offset = len(d.Blob)
	d.Blob = append(append(d.Blob, data...), make([]byte, -len(data)&3)...)
	return offset
}

// IndexOf returns a parsed whole number, or −1 if there is none.
func IndexOf(value any) int {
	number, _ := value.(json.Number)
	if index, err := number.Int64(); err == nil {
		return int(index)
	}
	return -1
}

// Rows reads an accessor of floats, which Kiln writes tightly packed in a view of its own.
func (d *Document) Rows(index int) [][4]float32 {
	item := func(key string, index int) Object { return d.Root[key].([]any)[index].(Object) }
	accessor := item("accessors", index)
	data := d.Blob[max(IndexOf(item("bufferViews", IndexOf(accessor["bufferView"]))["byteOffset"]), 0):]
	width := map[any]int{"VEC2": 2, "VEC3": 3, "VEC4": 4}[accessor["type"]]
	rows := make([][4]float32, IndexOf(accessor["count"]))
	for i := range rows {
		for k := range width {
			rows[i][k] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*(width*i+k):]))
		}
	}
	return rows
}

// AddRows adds an attribute with the first floats of each row, and returns its accessor's index.
func (d *Document) AddRows(rows [][4]float32, width int) int {
	const float, vertices = 5126, 34962
	var data []byte
	for _, row := range rows {
		for _, v := range row[:width] {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
		}
	}
	view := d.Add("bufferViews", Object{
		"buffer": 0, "byteOffset": d.AddBytes(data), "byteLength": len(data), "target": vertices,
	})
	return d.Add("accessors", Object{
		"bufferView": view, "componentType": float, "count": len(rows), "type": fmt.Sprint("VEC", width),
	})
}
